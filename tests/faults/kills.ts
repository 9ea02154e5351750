/** Kills working hosts at random moments, two at a time in one home, and counts what their journals lack. */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Journals } from '../../adapters/journal/journals.ts'

export const WORKER = join(import.meta.dirname, 'worker.ts')
const KILLS_PER_SESSION = 5

async function runAndKill(home: string, previous = ''): Promise<string[]> {
  const worker = spawn(process.execPath, [WORKER, home, '100000', previous], {
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  let printed = ''
  worker.stdout.on('data', (chunk) => (printed += chunk))
  worker.stdout.once('data', () => setTimeout(() => worker.kill('SIGKILL'), Math.random() * 300))
  const [code] = await once(worker, 'close')
  if (code !== null) throw new Error(`a worker ended by itself, with code ${code}`)
  return printed.split('\n').slice(0, -1)
}

export async function killHosts(kills: number) {
  const home = await mkdtemp(join(tmpdir(), 'quartermaster-'))
  const journals = new Journals(join(home, 'quartermaster'))
  const result = { kills: 0, acknowledged: 0, lost: 0, unreadable: 0 }
  const calls = (id: string) =>
    [...journals.read(id)].filter((entry) => entry.type === 'admitted' && entry.tool.endsWith('get_work'))
      .length

  async function lane() {
    let session: string | undefined
    for (let round = 0; round < kills / 2; round++) {
      const previous = round % KILLS_PER_SESSION === 0 ? undefined : session
      const before = previous ? calls(previous) : 0
      const acknowledged = await runAndKill(home, previous)
      session = acknowledged[0]
      result.kills += 1
      result.acknowledged += acknowledged.length
      result.lost += Math.max(0, acknowledged.length - (calls(session) - (session === previous ? before : 0)))
      result.unreadable += [...journals.read(session)].filter(
        (entry) => entry.type === 'damaged' && !entry.uncovered,
      ).length
    }
  }
  await Promise.all([lane(), lane()]).finally(() => rm(home, { recursive: true, force: true }))
  return result
}
