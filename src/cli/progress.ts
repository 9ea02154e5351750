import { SingleBar } from 'cli-progress'

export type Progress = (done: number, all: number) => void

const PATIENCE_MS = 300

/** Runs `work` with a bar on stderr, which appears only in a terminal and only once the work has proved slow. */
export function withProgress<T>(label: string, work: (progress: Progress) => T): T {
  const started = performance.now()
  let bar: SingleBar | undefined
  try {
    return work((done, all) => {
      if (!process.stderr.isTTY || performance.now() - started < PATIENCE_MS) return
      if (!bar) {
        // Leaves line wrapping alone, or Ctrl-C would leave it off.
        bar = new SingleBar({
          format: `${label} {bar} {value}/{total}`,
          clearOnComplete: true,
          linewrap: true,
        })
        bar.start(all, done)
      }
      bar.update(done)
    })
  } finally {
    bar?.stop()
  }
}
