import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { CHROMIUM_ARGS, findChromium } from './chromium.ts'
import { binOf, FIXTURE } from './packages.ts'

export interface Server {
  serverName: string
  command: string
  args?: string[]
  env?: Record<string, string>
  cwd?: string
}

/** The config of DSH's MCP client for one server. */
export const clientConfig = (server: Server) => ({ transport: 'stdio', failOnStartupError: true, ...server })

export const memoryFile = (folder: string) => join(folder, 'memory.jsonl')

/**
 * How to launch the real MCP servers of fixtures/host. They keep their files in `folder`.
 * Without Chromium the browser servers still list their tools.
 */
export function servers(folder: string, chromium = findChromium()) {
  const launch = (serverName: string, script: string, args: string[], env = {}): Server => ({
    serverName,
    command: process.execPath,
    args: [script, ...args],
    env,
    cwd: folder,
  })
  const reference = (name: string, args: string[], env?: object) =>
    launch(name, binOf(FIXTURE, `@modelcontextprotocol/server-${name}`, `mcp-server-${name}`), args, env)
  const browser = ['--headless', '--isolated', ...(chromium ? [`--executable-path=${chromium}`] : [])]

  // Playwright takes browser arguments only from a file.
  const playwrightConfig = join(folder, 'playwright-mcp.json')
  writeFileSync(playwrightConfig, JSON.stringify({ browser: { launchOptions: { args: CHROMIUM_ARGS } } }))

  return {
    filesystem: reference('filesystem', [folder]),
    memory: reference('memory', [], { MEMORY_FILE_PATH: memoryFile(folder) }),
    everything: reference('everything', ['stdio']),
    playwright: launch('playwright', binOf(FIXTURE, '@playwright/mcp', 'playwright-mcp'), [
      ...browser,
      `--config=${playwrightConfig}`,
    ]),
    'chrome-devtools': launch(
      'chrome-devtools',
      binOf(FIXTURE, 'chrome-devtools-mcp', 'chrome-devtools-mcp'),
      [
        ...browser,
        '--no-usage-statistics',
        '--no-performance-crux',
        ...CHROMIUM_ARGS.map((arg) => `--chrome-arg=${arg}`),
      ],
      {
        CHROME_DEVTOOLS_MCP_NO_CONFIG_DISCOVERY: '1',
        CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1',
        CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: '1',
      },
    ),
  }
}
