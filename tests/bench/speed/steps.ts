import { proxy } from '../../support/cast.ts'
import { call } from '../../support/host.ts'
import { type Catalog, exampleOf } from '../catalog.ts'
import { sum, whole } from '../figures.ts'
import { hostWith, ms, timed } from './rig.ts'

const STEPS = 8
const ROUNDS = 10
const WARM_UP_TURNS = 30

/** The hosts take turns, so that a busy machine slows both. */
export async function timeSteps(catalog: Catalog) {
  const { name, parameters } = catalog.served[0]!
  const plain = call('bash')
  const direct = call(name, exampleOf(parameters))
  const kinds = {
    'a visible tool': [plain, plain, plain],
    'a hidden tool, by name': [plain, direct, direct],
    'a hidden tool, through tools_call': [plain, direct, proxy(name, exampleOf(parameters))],
  }
  const rows: Record<string, string>[] = []
  for (const count of [335, 4100]) {
    await using floor = await hostWith(catalog, catalog.builtIns.length, false)
    await using bare = await hostWith(catalog, count, false)
    await using plugged = await hostWith(catalog, count, true)
    const warmUp = await plugged.session({ model: 'vision' })
    for (let turn = 0; turn < WARM_UP_TURNS; turn++) await warmUp.turn('Go.', Object.values(kinds).flat())
    for (const [kind, calls] of Object.entries(kinds)) {
      const sessions = await Promise.all(
        [floor, bare, plugged].map((host) => host.session({ model: 'vision' })),
      )
      const times: number[][] = [[], [], []]
      for (let round = 0; round <= ROUNDS; round++)
        for (const [side, session] of sessions.entries()) {
          const took = await timed(() => session.turn('Go.', Array(STEPS).fill(calls[side])))
          if (round > 0) times[side]!.push(took / (STEPS + 1))
        }
      const failed = sessions.flatMap(({ results }) => results).find(({ isError }) => isError)
      if (failed) throw new Error(failed.text)
      // A mean, because the CPU clock may tick only every few ms.
      const [least, without, ours] = times.map((all) => sum(all) / ROUNDS) as [number, number, number]
      const faster = `${(without / ours).toFixed(1)}×`
      rows.push({
        Tools: whole(count),
        'The step calls': kind,
        'Built-ins only': ms(least),
        'No plugin': ms(without),
        Ours: ms(ours),
        Faster: faster,
      })
    }
  }
  return rows
}
