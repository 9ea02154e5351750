import { readFileSync } from 'node:fs'
import { join } from 'node:path'

export const ROOT = join(import.meta.dirname, '../..')
export const FIXTURE = join(ROOT, 'fixtures/host')

/** The script behind a command of a package installed in `project`. Unlike a shim, node runs it anywhere. */
export function binOf(project: string, name: string, command: string): string {
  const folder = join(project, 'node_modules', name)
  return join(folder, JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')).bin[command])
}
