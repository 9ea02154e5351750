/** From a server's entry in the config to what the MCP client is given. */
import { homedir } from 'node:os'
import { unescape } from 'node:querystring'
import type { Server } from '../../adapters/config/schema.ts'
import type { Launch } from '../../adapters/dsh/lazy-server.ts'
import type { Redact } from '../../adapters/dsh/lazy-server-stand-in.ts'
import { redactor, type Setting, settingsOfArguments } from './secrets.ts'

export interface Prepared {
  launch: Launch
  /** For tool lists and results, which need the settings that are no secret. */
  redact: Redact
  /** For a failed start, which reaches the log and needs none of them. */
  redactAll: Redact
}

const PLACEHOLDER = /\$\{(?:env:)?([^{}]+?)(?::-([^{}]*))?\}/g

/** Fetch refuses a URL with credentials, so they move to the header that they stand for. */
function httpLaunch(address: string, headers: Record<string, string>): Launch {
  const url = new URL(address)
  const hasHeader = Object.keys(headers).some((name) => name.toLowerCase() === 'authorization')
  const credentials = Buffer.from(unescape(`${url.username}:${url.password}`)).toString('base64')
  const basic = (url.username || url.password) && !hasHeader ? { Authorization: `Basic ${credentials}` } : {}
  url.username = url.password = ''
  return { transport: 'streamable-http', url: url.href, headers: { ...basic, ...headers } as typeof headers }
}

/** Fills in `${NAME}`, `${env:NAME}` and `${NAME:-default}`, as other readers of mcp.json do. */
export function launchOf(server: Server, environment = process.env): Prepared {
  const variables: Setting[] = []
  const fill = (text: string) =>
    text.replace(PLACEHOLDER, (whole, name: string, fallback?: string) => {
      const found = name === 'userHome' ? homedir() : environment[name]
      const value = (typeof found === 'string' && found) || fallback
      if (value !== undefined) {
        variables.push([name, value])
        return value
      }
      // A shell in the server's command line will fill this one in.
      if (server.env?.[name] !== undefined && !server.env[name].includes(whole)) return whole
      throw new Error(`its config uses \${${name}}, which is not set in DSH's environment`)
    })
  const fillAll = (values: Record<string, string> = {}) =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, fill(value)]))

  const { command = '', args = [], cwd, toolCallTimeoutMs } = server
  const url = server.url && fill(server.url)
  const launch: Launch = url
    ? httpLaunch(url, fillAll(server.headers))
    : {
        transport: 'stdio',
        command: fill(command),
        args: args.map(fill),
        env: fillAll(server.env),
        cwd: cwd && fill(cwd),
      }
  const settings: Setting[] =
    launch.transport === 'stdio'
      ? [...Object.entries(launch.env), ...settingsOfArguments(launch.args)]
      : [...Object.entries(launch.headers), ['url', url ?? '']]
  const open = server.notSecret ?? []
  const closed = [...settings, ...variables].filter(([name]) => !open.includes(name))
  const values = [...closed.map(([, value]) => value), ...(launch.transport === 'stdio' ? launch.args : [])]
  return {
    launch: { ...launch, toolCallTimeoutMs },
    redact: redactor(closed),
    redactAll: redactor(closed, values),
  }
}
