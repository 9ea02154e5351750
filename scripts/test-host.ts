// Runs tests/host against another DSH: `npm run test:host -- <version or install path> [vitest arguments]`.
import { spawnSync } from 'node:child_process'
import {
  copyFileSync,
  existsSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { binOf, FIXTURE, hostVersion, ROOT } from '../tests/support/packages.ts'

const VERSION = /^\d+\.\d+\.\d+(-[\w.]+)?$/
/** The agent loop. No test runs without it. */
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

/** An empty project that is removed on exit. */
function scratchProject(version: string): string {
  const folder = mkdtempSync(join(tmpdir(), 'quartermaster-host-'))
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }))
  writeFileSync(join(folder, 'package.json'), '{ "private": true }')
  writeFileSync(join(folder, '.pnpmfile.cjs'), pinningHook(version))
  if (EARLY.test(version))
    copyFileSync(join(FIXTURE, 'pnpm-workspace.yaml'), join(folder, 'pnpm-workspace.yaml'))
  return folder
}

function install(version: string): string {
  const folder = scratchProject(version)
  /** Returns what pnpm said, if it failed. */
  const add = (...names: string[]) => {
    const command = `pnpm add --ignore-scripts ${names.map((name) => `${name}@${version}`).join(' ')}`
    const env = { ...process.env, PNPM_CONFIG_UPDATE_NOTIFIER: 'false' }
    const { status, stdout, stderr } = spawnSync(command, { cwd: folder, env, encoding: 'utf8', shell: true })
    return status === 0 ? undefined : (stderr || stdout).trim() || 'pnpm failed.'
  }
  console.log(`Installing DSH ${version} into a scratch folder.`)
  const failure = add('@deepseek-ai/dsh')
  if (!failure) return folder

  console.log(`${failure}\nThe whole of DSH did not install. Installing the packages that run in-process.`)
  const coreFailure = add(...CORE)
  if (coreFailure) fail(`${coreFailure}\nCould not install DSH ${version}.`)
  const { devDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
  const parts = Object.keys(devDependencies).filter(
    (name) => /^@deepseek-ai\/dsh-(?!client-)/.test(name) && !CORE.includes(name),
  )
  for (const name of parts) if (add(name)) console.log(`${name} did not install; its tests are skipped.`)
  return folder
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

const host = anchorOf(VERSION.test(target) ? install(target) : path)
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
