// npm run bench -- [catalog.corpus.json] [--seed N] [--size N]. docs/benchmarks.md gives the method.
import { parseArgs } from 'node:util'
import { SearchIndex } from '../../src/search/index.ts'
import { billOf, type Meter, play, playAfter, type Setting } from './bill/play.ts'
import { flatJobs, sessionOf } from './bill/workload.ts'
import { entryOf, loadCatalog } from './catalog.ts'
import { median, printTable, sum, whole } from './figures.ts'

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: 'string', default: '1' }, size: { type: 'string', default: '1' } },
})
const [firstSeed, size] = [Number(values.seed), Number(values.size)]
if (![firstSeed, size].every((value) => Number.isInteger(value) && value > 0))
  throw new Error('--seed and --size take a whole number above 0.')
const catalog = await loadCatalog(positionals[0])

const SESSIONS_BY_TURNS = { 3: 12, 20: 4, 60: 1 }
const EARLIER_VISITS = [1, 2, 3, 4]
const [PEER, OURS] = ['search-describe-invoke', 'quartermaster'] as const

const batches = Object.entries(SESSIONS_BY_TURNS).map(([turns, count]) => ({
  head: `${turns} turns`,
  sessions: Array.from({ length: count * size }, (_, at) => firstSeed + at).map((seed) => ({
    seed,
    turns: sessionOf(catalog, seed, Number(turns)),
  })),
}))
type Batch = (typeof batches)[number]
type Run = Setting & { returning?: boolean }

const played = new Map<string, Meter[]>()

async function meters({ head, sessions }: Batch, { arm, hit, foresight, returning }: Run) {
  // Only our default heeds the price, and only a model that has to look for tools gains from foresight.
  const setting = {
    arm,
    hit: arm === OURS ? hit : 0.02,
    foresight: foresight && arm !== 'floor' && arm !== 'no plugin',
  }
  const key = JSON.stringify([head, setting, returning])
  if (played.has(key)) return played.get(key)!
  const all: Meter[] = []
  for (const { seed, turns } of sessions) {
    const earlier = EARLIER_VISITS.map((visit) => sessionOf(catalog, seed, 10, visit))
    all.push(await (returning ? playAfter(catalog, earlier, turns, setting) : play(catalog, turns, setting)))
  }
  played.set(key, all)
  return all
}

const mean = async (batch: Batch, run: Run, of = (meter: Meter) => billOf(meter, run.hit)) =>
  sum((await meters(batch, run)).map(of)) / batch.sessions.length

/** One row, with a cell for each length of session. */
async function row(label: string, cell: (batch: Batch) => Promise<string | number>) {
  const cells: Record<string, string | number> = { '': label }
  for (const batch of batches) cells[batch.head] = await cell(batch)
  return cells
}

async function printBills(hit: number, foresight: boolean) {
  const bill = (batch: Batch, arm: Run['arm']) => mean(batch, { arm, hit, foresight })
  const excess = async (batch: Batch, arm: Run['arm']) =>
    (await bill(batch, arm)) - (await bill(batch, 'floor'))
  const rows = [await row('Floor, in uncached tokens', async (batch) => whole(await bill(batch, 'floor')))]
  for (const arm of ['no plugin', 'immediate', PEER, OURS] as const)
    rows.push(
      await row(arm, async (batch) => ((await bill(batch, arm)) / (await bill(batch, 'floor'))).toFixed(3)),
    )
  rows.push(
    await row(`Our excess over that of ${PEER}`, async (batch) =>
      ((await excess(batch, OURS)) / (await excess(batch, PEER))).toFixed(2),
    ),
    await row('Our bill over that of immediate', async (batch) =>
      ((await bill(batch, OURS)) / (await bill(batch, 'immediate'))).toFixed(2),
    ),
  )
  printTable(`Bill over the floor: a hit costs ${hit}, foresight ${foresight ? 'on' : 'off'}`, rows)
}

async function printDetails() {
  const run = (arm: Run['arm'], more = {}): Run => ({ arm, hit: 0.02, foresight: false, ...more })
  const ours = (batch: Batch, of: (meter: Meter) => number) => mean(batch, run(OURS), of)
  const overFloor = async (batch: Batch, of: Run, bill?: (meter: Meter) => number) =>
    ((await mean(batch, of, bill)) / (await mean(batch, run('floor'), bill))).toFixed(3)
  const warmStart = (meter: Meter) => billOf(meter, 0.02) - meter.prefix * (1 - 0.02)
  const lookups = (of: Run) => async (batch: Batch) =>
    (await mean(batch, of, (meter) => meter.lookups)).toFixed(1)
  const cells: Record<string, (batch: Batch) => Promise<string | number>> = {
    [`Requests spent on lookups, ${PEER}`]: lookups(run(PEER)),
    'Requests spent on lookups, ours': lookups(run(OURS)),
    'Median result of tools_search, tokens': async (batch) =>
      median((await meters(batch, run(OURS))).flatMap(({ results }) => results)),
    'The same with foresight': async (batch) =>
      median((await meters(batch, run(OURS, { foresight: true }))).flatMap(({ results }) => results)),
    'Our additions to the first request, tokens': async (batch) =>
      whole(
        (await ours(batch, ({ prefix }) => prefix)) -
          (await mean(batch, run('floor'), ({ prefix }) => prefix)),
      ),
    'Rebuilds caused by us, in all sessions': async (batch) =>
      (await meters(batch, run(OURS))).flatMap(({ rebuilds }) => rebuilds).length,
    'Saving against no plugin, measured': async (batch) =>
      whole((await mean(batch, run('no plugin'))) - (await mean(batch, run(OURS)))),
    'The plugin’s own estimate of it': async (batch) => whole(await ours(batch, ({ claimed }) => claimed)),
    'Our bill over the floor, returning user': (batch) => overFloor(batch, run(OURS, { returning: true })),
    'Tools already cached: no plugin over the floor': (batch) =>
      overFloor(batch, run('no plugin'), warmStart),
    'Tools already cached: ours over the floor': (batch) => overFloor(batch, run(OURS), warmStart),
  }
  const rows: Awaited<ReturnType<typeof row>>[] = []
  for (const [label, cell] of Object.entries(cells)) rows.push(await row(label, cell))
  printTable('For a mean session: a hit costs 0.02, foresight off', rows)
}

/** Shows how imperfect the model's first queries are. */
async function printQueries() {
  const index = new SearchIndex()
  index.sync(catalog.served.map(entryOf))
  const jobs = batches.flatMap(({ sessions }) =>
    sessions.flatMap(({ turns }) => turns.flatMap((turn) => turn.jobs)),
  )
  const needs = new Set(flatJobs(jobs).flatMap((job) => ('need' in job ? [job.need] : [])))
  const rows: Record<string, string | number>[] = []
  for (const [source, asked] of Map.groupBy(needs, ({ labelled }) => (labelled ? 'labelled' : 'by rule'))) {
    const ranks: number[] = []
    for (const { queries, tools } of asked)
      ranks.push(
        (await index.search(queries[0]!, { limit: 5 })).findIndex(({ name }) => tools.includes(name)),
      )
    const within = (top: number) =>
      `${whole((100 * ranks.filter((rank) => rank >= 0 && rank < top).length) / ranks.length)}%`
    rows.push({
      Queries: source,
      Count: asked.length,
      'Right tool first': within(1),
      'In the first five': within(5),
    })
  }
  printTable('The model’s first query for a tool', rows)
}

const counts = batches.map(({ head, sessions }) => `${sessions.length} of ${head}`).join(', ')
console.log(
  `${catalog.builtIns.length} built-ins, ${catalog.served.length} server tools. Sessions from seed ${firstSeed}: ${counts}.\n`,
)
await printQueries()
for (const hit of [0.02, 0.1]) for (const foresight of [false, true]) await printBills(hit, foresight)
await printDetails()
