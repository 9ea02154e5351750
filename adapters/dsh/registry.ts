/** The host's tool registry: reading it, adding to it, masking it and calling through it. */
import type { Context } from '@deepseek-ai/cordis'
import type { Agent } from '@deepseek-ai/dsh-agent'
import { scopeParentOf } from '@deepseek-ai/dsh-scope'
import type { ToolDefinition } from '@deepseek-ai/dsh-tools'
import { isReadOnly } from '../../machines/read-only.ts'
import { sameList } from '../../machines/text.ts'
import type { Inventory, ToolFacts, ToolSpec } from '../../machines/tool.ts'
import { definitionsOf } from './port.ts'

export type { ToolDefinition }

/** How a tool that this plugin registers came to it. */
export interface Origin extends Pick<ToolFacts, 'ours' | 'hosted' | 'lazy'> {
  /** A group's name and one-line summary. */
  summary?: [string, string]
}

export type Spec = ToolSpec & Pick<ToolDefinition, 'isConcurrencySafe'>

export interface ToolList {
  inventory: Inventory
  specs: ReadonlyMap<string, Spec>
}

/** Enough for the presets and kinds of subagent that are in use at one time. */
const RECENT_LISTS = 8

const sameFacts = (a: ToolFacts, b: ToolFacts | undefined) =>
  a === b ||
  (a.name === b?.name &&
    a.bytes === b.bytes &&
    a.readOnly === b.readOnly &&
    a.own === b.own &&
    a.hosted === b.hosted &&
    a.lazy === b.lazy &&
    a.ours === b.ours)

export const sameInventory = (a: Inventory, b: Inventory): boolean =>
  a === b ||
  (a.tools.length === b.tools.length &&
    a.tools.every((tool, index) => sameFacts(tool, b.tools[index])) &&
    sameList(a.summaries.flat(), b.summaries.flat()))

export class Registry {
  /** Rises whenever anyone but a mask of ours changes any agent's tools. */
  version = 0
  readonly #ctx: Context
  readonly #origins = new Map<string, Origin & { description: string }>()
  readonly #facts = new WeakMap<Spec, ToolFacts>()
  #recent: { specs: Spec[]; own: string[]; list: ToolList }[] = []
  #inherited = { version: -1, byScope: new Map<object | undefined, Set<string>>() }
  #masking = false

  constructor(ctx: Context) {
    this.#ctx = ctx
    // Remasking here would be quadratic; each agent catches up before its next step.
    ctx.on('tools/change', () => {
      if (!this.#masking) this.version += 1
    })
  }

  /** Registers a global tool until the returned function is called or the plugin unloads. */
  register(definition: ToolDefinition, origin: Origin): () => void {
    const dispose = this.#ctx.tools.register(definition)
    this.#origins.set(definition.name, { ...origin, description: definition.description })
    return () => {
      this.#origins.delete(definition.name)
      dispose()
    }
  }

  /** Global tools that others registered. Those of presets are not among them. */
  foreignGlobals(): string[] {
    return [...this.#namesIn(undefined)].filter((name) => !this.#origins.has(name))
  }

  /** The agent's tools. Its mask must be off. */
  read(agent: Agent | undefined): ToolList {
    const specs = definitionsOf(this.#ctx, agent)
    const inherited = this.#namesIn(agent && scopeParentOf(agent))
    const own = specs
      .filter(({ name }) => name === 'run_code' || !inherited.has(name))
      .map(({ name }) => name)
    const known = this.#recent.find((recent) => sameList(recent.specs, specs) && sameList(recent.own, own))
    if (known) return known.list

    const tools = specs
      .map((spec) => (own.includes(spec.name) ? { ...this.#factsOf(spec), own: true } : this.#factsOf(spec)))
      .sort((a, b) => (a.name < b.name ? -1 : 1))
    const summaries = new Map(
      tools.flatMap(({ name }) => [this.#origins.get(name)?.summary].filter((pair) => pair !== undefined)),
    )
    const fresh: Inventory = { tools, summaries: [...summaries] }
    const inventory =
      this.#recent.find(({ list }) => sameInventory(list.inventory, fresh))?.list.inventory ?? fresh
    const list = { inventory, specs: new Map(specs.map((spec) => [spec.name, spec])) }
    this.#recent = [{ specs, own, list }, ...this.#recent].slice(0, RECENT_LISTS)
    return list
  }

  /** What a call that has no agent can reach. */
  globals(): Inventory {
    return this.read(undefined).inventory
  }

  /** Runs a change to our own masks, which is no news to any other agent. */
  masking<T>(change: () => T): T {
    this.#masking = true
    try {
      return change()
    } finally {
      this.#masking = false
    }
  }

  #namesIn(scope: object | undefined): Set<string> {
    if (this.#inherited.version !== this.version)
      this.#inherited = { version: this.version, byScope: new Map() }
    const { byScope } = this.#inherited
    const names = byScope.get(scope) ?? new Set(definitionsOf(this.#ctx, scope).map(({ name }) => name))
    byScope.set(scope, names)
    return names
  }

  #factsOf(spec: Spec): ToolFacts {
    const known = this.#facts.get(spec)
    if (known) return known
    const { name, description, parameters } = spec
    const origin = this.#origins.get(name)
    // A preset may shadow one of our names with a tool of its own.
    const { ours, hosted, lazy } = origin?.description === description ? origin : ({} as Origin)
    const bytes = Buffer.byteLength(
      JSON.stringify({ type: 'function', function: { name, description, parameters } }),
    )
    const facts = { name, bytes, readOnly: isReadOnly(spec), ours, hosted, lazy }
    this.#facts.set(spec, facts)
    return facts
  }
}
