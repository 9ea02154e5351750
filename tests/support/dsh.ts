/**
 * The real `dsh` command of fixtures/host, in a scratch home, against a scripted model on loopback.
 *
 *   await using dsh = await startDsh('headless')           // or 'web'
 *   await dsh.addPlugin()                                  // this checkout, packed
 *   await dsh.addServers([servers(dsh.workspace).memory])
 *   const answer = await dsh.headless('task', [call('a'), ({ results }) => results[0]])
 *   const timeline = await dsh.quartermaster('replay')
 *
 * `await dsh.web()` returns the UI's address; `dsh.model.follow(script)` scripts it and `dsh.stop()` ends it.
 * `dsh.model.requests` holds what the model was sent. Scripts are those of host.ts.
 */
/// <reference lib="esnext.disposable" />
import { exec, execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { promisify } from 'node:util'
import { lock } from 'proper-lockfile'
import { ChatServer } from './chat-server.ts'
import type { ChatRequest } from './chat-server.ts'
import { binOf, dshScript, ROOT, skipWithout } from './packages.ts'
import type { Script } from './script.ts'
import { clientConfig } from './servers.ts'
import type { Server } from './servers.ts'

const TIMEOUT_MS = 120_000

async function pack() {
  const folder = mkdtempSync(join(tmpdir(), 'quartermaster-pack-'))
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }))
  // Packing rebuilds lib/, and test files run in parallel processes.
  const unlock = await lock(join(ROOT, 'node_modules/.pack'), {
    realpath: false,
    retries: { retries: TIMEOUT_MS / 250, factor: 1, minTimeout: 250 },
  })
  const env = { ...process.env, npm_config_pack_destination: folder, npm_config_update_notifier: 'false' }
  await promisify(exec)('npm pack', { cwd: ROOT, env }).finally(unlock)
  return join(folder, readdirSync(folder)[0]!)
}

let tarball: Promise<string> | undefined

/** Builds and packs this checkout, once per process. */
export const packPlugin = () => (tarball ??= pack())

export class Dsh {
  readonly model = new ChatServer()
  readonly home: string
  readonly workspace: string
  readonly profile: string
  /** Added to the environment of later commands, for example `DSH_TOOLS_MODE`. */
  readonly env: Record<string, string> = {}
  #scratch: string
  #stopWeb?: () => Promise<unknown>

  constructor(scratch: string, profile: string) {
    this.#scratch = scratch
    this.home = join(scratch, 'dsh')
    this.workspace = join(scratch, 'workspace')
    this.profile = profile
  }

  get profileFolder() {
    return join(this.home, 'profiles', this.profile)
  }

  /** Offline, so a tarball with a dependency to fetch is an error. */
  async addPlugin(path?: string) {
    await this.run('plugin', '--profile', this.profile, 'add', '--offline', path ?? (await packPlugin()))
  }

  /** Replaces the profile's own patch file. */
  async addServers(servers: Server[]) {
    const insert = servers.map((server) => ({
      id: `mcp-${server.serverName}`,
      name: '@deepseek-ai/dsh-mcp-client',
      config: clientConfig(server),
    }))
    await mkdir(this.profileFolder, { recursive: true })
    await writeFile(join(this.profileFolder, 'cordis.patch.yml'), JSON.stringify([{ insert }]))
  }

  /** Runs `dsh` and returns its output. */
  run(...args: string[]) {
    return this.#node(dshScript(), args)
  }

  /** Runs one task and returns the model's last words. */
  headless(task: string, script: Script<ChatRequest> = []) {
    this.model.follow(script)
    return this.run('--profile', this.profile, task)
  }

  /** Runs the command that `addPlugin` installed, on this home. */
  quartermaster(...args: string[]) {
    const script = binOf(this.profileFolder, 'dsh-quartermaster', 'quartermaster')
    return this.#node(script, [...args, '--home', this.home])
  }

  async web() {
    const args = [dshScript(), '--profile', this.profile, '--no-open', '--port', '0']
    const child = spawn(process.execPath, args, { ...this.#site, stdio: ['ignore', 'pipe', 'pipe'] })
    const exit = once(child, 'exit')
    this.#stopWeb = () => (child.kill(), exit)
    return new Promise<string>((resolve, reject) => {
      let output = ''
      for (const stream of [child.stdout, child.stderr])
        stream.setEncoding('utf8').on('data', (text) => {
          output += text
          const url = /^dsh web: (http\S+)\s/m.exec(output)?.[1]
          if (url) resolve(url)
        })
      exit.then(() => reject(new Error(`dsh web ended before it was ready:\n${output}`)), reject)
    })
  }

  /** Ends the web server and keeps the home. */
  async stop() {
    await this.#stopWeb?.()
  }

  async [Symbol.asyncDispose]() {
    await this.stop()
    this.model.close()
    await rm(this.#scratch, { recursive: true, force: true, maxRetries: 3 })
  }

  /** Nothing of the user's own DSH set-up gets in: no key, no endpoint, no file under their home. */
  get #site() {
    const foreign = /^(DSH_|DEEPSEEK_|XDG_|PATH$)|_PROXY$/i
    const env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !foreign.test(name))),
      PATH: join(ROOT, 'node_modules/.bin') + delimiter + process.env.PATH,
      HOME: this.#scratch,
      USERPROFILE: this.#scratch,
      DSH_HOME: this.home,
      DSH_TELEMETRY_DISABLED: '1',
      DEEPSEEK_API_KEY: 'scripted',
      DEEPSEEK_BASE_URL: this.model.url,
      DEEPSEEK_SEARCH_BASE_URL: this.model.url,
      PNPM_CONFIG_UPDATE_NOTIFIER: 'false',
      ...this.env,
    }
    return { cwd: this.workspace, env }
  }

  async #node(script: string, args: string[]) {
    const options = { ...this.#site, timeout: TIMEOUT_MS, maxBuffer: Infinity }
    const { stdout } = await promisify(execFile)(process.execPath, [script, ...args], options)
    return stdout
  }
}

export async function startDsh(profile: 'headless' | 'web') {
  await skipWithout('dsh')
  const dsh = new Dsh(await realpath(await mkdtemp(join(tmpdir(), 'quartermaster-dsh-'))), profile)
  await mkdir(dsh.workspace)
  await dsh.model.listen()
  return dsh
}
