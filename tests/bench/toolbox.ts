// Usage: node tests/bench/toolbox.ts [rounds]
// Boots the real `dsh` with the five servers of fixtures/host, eager and lazy, and stops it at its first request.
import { execFileSync } from 'node:child_process'
import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Dsh, startDsh } from '../support/dsh.ts'
import { call } from '../support/script.ts'
import { servers } from '../support/servers.ts'

const ROUNDS = Number(process.argv[2] ?? 5)
const READ = call('mcp__memory__read_graph')

/** The processes below this one, and their resident memory. Shared pages count once for each. */
function descendants() {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss=,comm='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , , command]) => command !== 'ps')
  const below = (parent: string) =>
    rows.filter((row) => row[1] === parent).flatMap((row) => [row, ...below(row[0])])
  const found = below(String(process.pid))
  return { processes: found.length, MB: found.reduce((sum, row) => sum + Number(row[2]), 0) / 1024 }
}

async function measure(dsh: Dsh, hasServers: boolean) {
  const row: Record<string, number> = {}
  let since = performance.now()
  const lap = (name: string) => {
    row[name] = performance.now() - since
    if (name === 'boot ms') Object.assign(row, descendants())
    since = performance.now()
  }
  await dsh.headless('task', [
    () => (lap('boot ms'), hasServers ? READ : undefined),
    () => (lap('first call ms'), READ),
    ({ results }) => {
      lap('next call ms')
      if (!results.every((text) => text.includes('entities'))) process.exitCode = 1
      return undefined
    },
  ])
  return row
}

async function prepare(kind: string) {
  const dsh = await startDsh('headless')
  await dsh.addPlugin()
  const five = servers(dsh.workspace)
  if (kind === 'eager') await dsh.addServers(Object.values(five))
  if (kind === 'lazy')
    writeFileSync(join(dsh.home, 'loadout-config.json'), JSON.stringify({ mcpServers: five }))
  // An unmeasured run warms the disk cache, and has the lazy servers listed.
  const ids = Object.keys(five).map((name) => `mcp:${name}`)
  await dsh.headless('task', [call('toolbox', { action: 'list', ids })])
  const isListed = (name: string) => existsSync(join(dsh.home, `quartermaster/toolbox/mcp-${name}.json`))
  if (kind === 'lazy' && !Object.keys(five).every(isListed)) throw new Error('a lazy server was not listed')
  return { kind, dsh, rows: [] as Record<string, number>[] }
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]

const setUps = [await prepare('no servers'), await prepare('eager'), await prepare('lazy')]
try {
  // In turn, so that a busy spell on the machine falls on all alike.
  for (let round = 0; round < ROUNDS; round++)
    for (const { kind, dsh, rows } of setUps) rows.push(await measure(dsh, kind !== 'no servers'))
} finally {
  for (const { dsh } of setUps) await dsh[Symbol.asyncDispose]()
}

const results = Object.fromEntries(
  setUps.map(({ kind, rows }) => [
    kind,
    Object.fromEntries(
      Object.keys(rows[0]).map((key) => [key, Math.round(median(rows.map((row) => row[key])))]),
    ),
  ]),
)
console.table(results)
const share = (key: string) => (results.lazy[key] / results.eager[key]).toFixed(2)
console.log(`Medians of ${ROUNDS}. Lazy over eager: boot ${share('boot ms')}, memory ${share('MB')}.`)
if (results.lazy.processes !== results['no servers'].processes) process.exitCode = 1
