import { createInterface } from 'node:readline/promises'

/** Asks in a terminal. Elsewhere the option that called for the change is consent enough. */
export async function confirmed(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return true
  const terminal = createInterface({ input: process.stdin, output: process.stdout })
  try {
    return /^y(es)?$/i.test((await terminal.question(`${question} [y/N] `)).trim())
  } catch {
    // Ctrl-C and Ctrl-D both mean no.
    return false
  } finally {
    terminal.close()
  }
}
