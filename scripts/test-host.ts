// Runs tests/host against another DSH: `npm run test:host -- <version or install path> [vitest arguments]`.
import { spawnSync } from 'node:child_process'
import { copyFileSync, existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { binOf, FIXTURE, hostVersion, ROOT } from '../tests/support/packages.ts'

const VERSION = /^\d+\.\d+\.\d+(-[\w.]+)?$/
/** The agent loop. With only these, a test that needs any other package is skipped. */
const CORE = ['invariants', 'scope', 'llm', 'session', 'system-prompt', 'tools', 'agent', 'agent-loop'].map(
  (name) => `@deepseek-ai/dsh-${name}`,
)
/** These need the older Cordis packages that the fixture pins. */
const EARLY = /^0\.(0\.|1\.0-)/

/** DSH's packages depend on each other by range, which would mix in later releases. */
const pinningHook = (version: string) => `exports.hooks = { readPackage(manifest) {
  for (const ranges of [manifest.dependencies, manifest.peerDependencies, manifest.optionalDependencies])
    for (const name in ranges) if (name.startsWith('@deepseek-ai/dsh')) ranges[name] = '${version}'
  return manifest
} }`

function fail(message: string): never {
  console.error(message)
  process.exit(2)
}

function install(version: string, packages: string[]): string | undefined {
  const folder = mkdtempSync(join(tmpdir(), 'quartermaster-host-'))
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }))
  const dependencies = Object.fromEntries(packages.map((name) => [name, version]))
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, dependencies }))
  writeFileSync(join(folder, '.pnpmfile.cjs'), pinningHook(version))
  if (EARLY.test(version))
    copyFileSync(join(FIXTURE, 'pnpm-workspace.yaml'), join(folder, 'pnpm-workspace.yaml'))
  const { status, stdout, stderr } = spawnSync('pnpm install --ignore-scripts', {
    cwd: folder,
    env: { ...process.env, PNPM_CONFIG_UPDATE_NOTIFIER: 'false' },
    encoding: 'utf8',
    shell: true,
  })
  if (status === 0) return folder
  console.error(`${stdout}${stderr}`.trim().split('\n').slice(-8).join('\n'))
  return undefined
}

function installVersion(version: string): string {
  console.log(`Installing DSH ${version} into a scratch folder.`)
  const whole = install(version, ['@deepseek-ai/dsh'])
  if (whole) return whole
  console.log('The whole of DSH did not install. Installing only its agent loop.')
  return install(version, CORE) ?? fail(`Could not install DSH ${version}.`)
}

/** The folder from which all of an install's packages resolve, whichever manager laid them out. */
function anchorOf(folder: string): string {
  const tops = ['dsh', 'dsh-agent-loop'].map((name) => join(folder, 'node_modules/@deepseek-ai', name))
  return realpathSync(tops.find(existsSync) ?? folder)
}

const [target, ...rest] = process.argv.slice(2)
if (!target) fail('Usage: npm run test:host -- <DSH version or install path> [vitest arguments]')
const path = resolve(process.env.INIT_CWD ?? '', target)
if (!VERSION.test(target) && !existsSync(path)) fail(`${target} is neither an exact version nor a folder.`)

const host = anchorOf(VERSION.test(target) ? installVersion(target) : path)
console.log(`Testing against DSH ${hostVersion(host) ?? fail(`No DSH is installed in ${path}.`)} in ${host}`)
const { status } = spawnSync(
  process.execPath,
  [binOf(ROOT, 'vitest', 'vitest'), 'run', '--project', 'node', ...rest],
  {
    cwd: ROOT,
    env: { ...process.env, QUARTERMASTER_TEST_HOST: host },
    stdio: 'inherit',
  },
)
process.exitCode = status ?? 1
