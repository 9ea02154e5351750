/** A host with the built plugin and a catalog of any size. */
import Invariants from '@deepseek-ai/dsh-invariants'
import { type HostOptions, startHost } from '../../support/host.ts'
import type { Catalog } from '../catalog.ts'

export const LIB = new URL('../../../lib/index.js', import.meta.url).href

/** The catalog's servers, copied under new names until there are `count` tools. */
export function servedTools({ served }: Catalog, count: number, prefix = '') {
  return Array.from({ length: count }, (_, at) => {
    const tool = structuredClone(served[at % served.length]!)
    const copy = Math.floor(at / served.length) || ''
    return { ...tool, name: tool.name.replace(/^mcp__(.+?)__/, `mcp__${prefix}$1${copy}__`) }
  })
}

export async function hostWith(
  catalog: Catalog,
  count: number,
  plugged: boolean,
  parts: HostOptions['with'] = [],
) {
  const { builtIns } = catalog
  const host = await startHost({
    tools: [...builtIns, ...servedTools(catalog, count - builtIns.length)],
    config: { neverHide: builtIns.map(({ name }) => name) },
    plugin: plugged && (await import(LIB)),
    with: parts,
  })
  // The invariants, the meter and the record of requests are the test rig's own work, and grow with the request.
  host.ctx.registry.delete(Invariants)
  host.model.cache.bill = () => ({ inputTokens: 100, cacheReadTokens: 10_000 })
  host.model.requests.push = () => 0
  return host
}

/** The main thread's CPU time in ms. Other processes hardly change it, but it is too coarse for a single call. */
export async function timed(work: () => unknown) {
  const start = process.threadCpuUsage()
  await work()
  const { user, system } = process.threadCpuUsage(start)
  return (user + system) / 1000
}

export const ms = (value: number) => value.toFixed(value < 10 ? 2 : 0)
