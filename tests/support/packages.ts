import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'

export const ROOT = join(import.meta.dirname, '../..')
export const FIXTURE = join(ROOT, 'fixtures/host')

/** Set by `npm run test:host`: the folder from which another DSH's packages resolve. */
export const OTHER_HOST = process.env.QUARTERMASTER_TEST_HOST

const manifestIn = (folder: string) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))

/** Where one of the host's packages is, if the DSH under test has it. */
export function hostPackage(name: string, host = OTHER_HOST ?? ROOT) {
  return createRequire(join(host, 'package.json'))
    .resolve.paths(name)
    ?.map((modules) => join(modules, '@deepseek-ai', name))
    .find((folder) => existsSync(folder))
}

/** Skips the running test if the DSH under test lacks a package. */
export async function skipWithout(name: string) {
  if (OTHER_HOST && !hostPackage(name))
    (await import('vitest')).TestRunner.getCurrentTest()?.context.skip(`this DSH has no ${name}`)
}

export function hostVersion(host?: string): string | undefined {
  const folder = hostPackage('dsh-tools', host)
  return folder && manifestIn(folder).version
}

export function dshScript() {
  const folder = hostPackage('dsh', OTHER_HOST ?? FIXTURE)!
  return join(folder, manifestIn(folder).bin.dsh)
}

/** The script behind a command of a package installed in `project`. Unlike a shim, node runs it anywhere. */
export function binOf(project: string, name: string, command: string): string {
  const folder = join(project, 'node_modules', name)
  return join(folder, manifestIn(folder).bin[command])
}
