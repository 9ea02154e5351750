/** Plays one session in one arm on the real agent loop, and meters it. */
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { type Host, startHost, tokensOf } from '../../support/host.ts'
import { journalOf } from '../../support/journal.ts'
import { BYTES_PER_TOKEN } from '../../support/prefix-cache.ts'
import { type Catalog, exampleOf } from '../catalog.ts'
import { sum } from '../figures.ts'
import { type Desk, worker } from './model.ts'
import { peerPlugin } from './peer.ts'
import { flatJobs, type Turn } from './workload.ts'

export type Arm = 'floor' | 'no plugin' | 'immediate' | 'search-describe-invoke' | 'quartermaster'

export interface Setting {
  arm: Arm
  /** The price of a cached token, as the plugin is told it. */
  hit: number
  /** The model looks up a turn's tools together, and half of the messages say what they want. */
  foresight: boolean
}

export type Meter = Awaited<ReturnType<typeof play>>

const OUTPUT_PRICE = 4
const MESSAGE_BYTES = 200
const LOOKUPS = ['tools_search', 'loadout', 'search', 'describe']
/** The host mounts the real ones. */
const DELEGATION = ['subagent', 'subagent_fork']

export const billOf = ({ missed, cached, output }: Meter, hit: number) =>
  missed + cached * hit + output * OUTPUT_PRICE

async function equip({ builtIns, served }: Catalog, { arm, hit }: Setting, desk: Desk, home?: string) {
  const run = () => ''.padEnd(desk.resultTokens * BYTES_PER_TOKEN, 'some output ')
  const runnable = (specs: Catalog['served']) => specs.map((spec) => ({ ...spec, run }))
  const own = builtIns.filter(({ name }) => !DELEGATION.includes(name))
  const host = await startHost({
    home,
    plugin: false,
    with: ['compaction', 'subagents'],
    tools: runnable(arm === 'floor' || arm === 'search-describe-invoke' ? own : [...own, ...served]),
    config: {
      neverHide: builtIns.map(({ name }) => name),
      prices: { '*': { missToHit: 1 / hit, output: OUTPUT_PRICE } },
      tablePolicy: arm === 'immediate' ? 'immediate' : 'cache-aware',
      // Nobody is there to consent, and every arm has to run the same calls.
      gatedGroups: [],
      cut: false,
    },
  })
  if (arm === 'search-describe-invoke') await host.load(peerPlugin(runnable(served), host.runs))
  if (arm === 'immediate' || arm === 'quartermaster') await host.load()
  return host
}

function meterOf(host: Host, sessions: Host['children']) {
  const { requests } = host.model
  const replies = sessions
    .flatMap(({ agent }) => agent.session.events)
    .flatMap((event) => (event.type === 'assistant/message' ? [event.data] : []))
  const isLookup = (block) => LOOKUPS.includes(block.name)
  const journals = sessions.map((session) => journalOf(host, session))
  return {
    missed: sum(requests.map(({ usage }) => usage.inputTokens)),
    cached: sum(requests.map(({ usage }) => usage.cacheReadTokens)),
    output: sum(replies.map(({ usage }) => usage?.outputTokens ?? 0)),
    prefix: tokensOf(requests[0]!.system) + tokensOf(requests[0]!.tools),
    lookups: replies.filter(({ message }) => message.content.some(isLookup)).length,
    results: sessions.flatMap(({ results }) => results.filter(isLookup).map(({ text }) => tokensOf(text))),
    rebuilds: journals.flatMap((journal) => journal.of('rebuild').filter(({ ours }) => ours)),
    claimed: sum(journals.flatMap((journal) => journal.of('billed').map(({ saved }) => saved))),
  }
}

/** `home` keeps the plugin's journals between sessions. The provider's cache always starts empty. */
export async function play(catalog: Catalog, turns: Turn[], setting: Setting, home?: string) {
  const desk: Desk = {
    plansAhead: setting.foresight,
    argumentsOf: (tool) => exampleOf(catalog.served.find(({ name }) => name === tool)!.parameters),
    resultTokens: 0,
  }
  await using host = await equip(catalog, setting, desk, home)
  // A model without image input would lose a built-in in our arms only.
  const session = await host.session({ model: 'vision' })
  for (const { message, mention, jobs, compactsFirst } of turns) {
    if (compactsFirst) await session.compact()
    const said = message + (setting.foresight ? mention : '')
    // Padded, so that one floor serves with and without mentions.
    await session.turn(
      said + ' '.repeat(Math.max(0, MESSAGE_BYTES - Buffer.byteLength(said))),
      worker(jobs, desk),
    )
  }
  const sessions = [session, ...host.children]
  const failed = sessions.flatMap(({ results }) => results).find(({ isError }) => isError)
  const due = turns.flatMap(({ jobs }) => flatJobs(jobs)).length
  if (failed || host.runs.length !== due)
    throw new Error(`${setting.arm} ran ${host.runs.length} of ${due} calls. ${failed?.text ?? ''}`)
  return meterOf(host, sessions)
}

/** Plays a session of a user who has had the `earlier` ones in the same DSH home. */
export async function playAfter(catalog: Catalog, earlier: Turn[][], turns: Turn[], setting: Setting) {
  const home = await mkdtemp(join(tmpdir(), 'quartermaster-bench-'))
  // Only the calls to servers leave a habit, and results are not journalled.
  const brief = (turn: Turn) => {
    const jobs = flatJobs(turn.jobs).flatMap((job) => ('need' in job ? [{ ...job, tokens: 1 }] : []))
    return { ...turn, jobs, compactsFirst: false }
  }
  try {
    for (const past of earlier) await play(catalog, past.map(brief), setting, home)
    return await play(catalog, turns, setting, home)
  } finally {
    await rm(home, { recursive: true, force: true })
  }
}
