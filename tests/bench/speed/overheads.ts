/** What the plugin costs the host outside a step: loading, registrations and memory. */
import { execFileSync } from 'node:child_process'
import { setTimeout as delay } from 'node:timers/promises'
import { type Host, startHost, type TestSession } from '../../support/host.ts'
import type { Catalog } from '../catalog.ts'
import { median, sum, whole } from '../figures.ts'
import { hostWith, LIB, ms, servedTools, timed } from './rig.ts'

const AGENTS = 50
const TOOLS = 2000

/** Runs an export of this file where no module is loaded yet and no earlier host's garbage is left. */
function inNewProcess<Args extends unknown[], Result>(
  probe: (...args: Args) => Promise<Result>,
  ...args: Args
): Result {
  const script = `
    import { json } from 'node:stream/consumers'
    import { ${probe.name} as probe } from ${JSON.stringify(import.meta.url)}
    console.log(JSON.stringify(await probe(...(await json(process.stdin)))))`
  const flags = ['--expose-gc', '--input-type=module', '--eval', script]
  return JSON.parse(execFileSync(process.execPath, flags, { input: JSON.stringify(args), encoding: 'utf8' }))
}

export async function loadOnce() {
  await using host = await startHost({ plugin: false })
  return [await timed(() => import(LIB)), await timed(async () => host.load(await import(LIB)))]
}

export function timeLoading() {
  const samples = Array.from({ length: 7 }, () => inNewProcess(loadOnce))
  const part = (at: number) => ms(median(samples.map((sample) => sample[at]!)))
  return [{ Import: part(0), Start: part(1), Both: ms(median(samples.map(sum))) }]
}

async function liveAgents(host: Host, count = AGENTS) {
  const sessions: TestSession[] = []
  while (sessions.length < count) sessions.push(await host.session({ model: 'vision' }))
  await turnAll(sessions)
  return sessions
}

async function turnAll(sessions: TestSession[]) {
  for (const session of sessions) await session.turn()
}

export async function timeRegistering(catalog: Catalog) {
  const rows: Record<string, string>[] = []
  for (const plugged of [false, true]) {
    await using host = await hostWith(catalog, TOOLS, plugged)
    const sessions = await liveAgents(host)
    const usual = await timed(() => turnAll(sessions))
    const late = servedTools(catalog, 100, 'late-')
    const registering = await timed(() => host.addTools(late))
    const next = await timed(() => turnAll(sessions))
    rows.push({
      '': plugged ? 'Ours' : 'No plugin',
      Registering: ms(registering),
      'A turn of all 50, before': whole(usual),
      'Their first turn afterwards': whole(next),
    })
  }
  return rows
}

async function heap(host: Host) {
  // The host holds its log's latest events until they are written.
  for (const { session } of host.ctx.agents.roots()) await host.ctx.sessions.flush(session)
  await delay(100)
  gc!()
  gc!()
  return process.memoryUsage().heapUsed / 1024
}

/** What unloading the plugin frees while the agents live on. */
export async function weighPlugin(catalog: Catalog, tools: number, agents: number) {
  await using host = await hostWith(catalog, tools, true)
  await liveAgents(host, agents)
  const before = await heap(host)
  await host.unload()
  return before - (await heap(host))
}

/** Two head counts, so that what all agents share drops out. */
export function weighAgents(catalog: Catalog) {
  return [335, TOOLS].map((tools) => {
    const [few, many] = [AGENTS, 5 * AGENTS].map((agents) =>
      inNewProcess(weighPlugin, catalog, tools, agents),
    )
    return { Tools: whole(tools), 'Ours, for each agent': whole((many! - few!) / (4 * AGENTS)) }
  })
}
