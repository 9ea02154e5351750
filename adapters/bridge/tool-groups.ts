/**
 * Tool groups that other plugins hand over. They live on the process, not in this module,
 * so that they survive a reload and every copy of the package sees the same ones.
 */

export interface HandedTool {
  name: string
  description?: string
  parameters?: object
  /** Without it, the tool returns `{ text }` or a string. */
  output?: object
  execute?(args: never, exec: never): unknown
}

export interface ToolGroupInput {
  id: string
  summary?: string
  plugin?: string
  category?: string
  tools: HandedTool[]
}

export interface ToolGroup extends Required<ToolGroupInput> {
  addedAt: string
}

export const BRIDGE_KEY = Symbol.for('dsh-lazy-toolbox.bridge')
const OWN_KEY = Symbol.for('dsh-quartermaster.bridge')

const textOf = (value: unknown) => (typeof value === 'string' ? value.trim() : '')

const TEXT_OUTPUT = {
  schema: {},
  render(_args: unknown, value: unknown) {
    const text = (value as { text?: unknown } | null)?.text ?? value
    return [{ type: 'text', text: typeof text === 'string' ? text : JSON.stringify(text) }]
  },
}

function completed(tool: HandedTool): HandedTool {
  const name = textOf(tool.name)
  return {
    ...tool,
    name,
    description: textOf(tool.description),
    parameters: tool.parameters ?? { type: 'object', properties: {} },
    output: tool.output ?? TEXT_OUTPUT,
    async execute(args, exec) {
      if (typeof tool.execute !== 'function') throw new Error(`${name} was handed over without execute.`)
      const value = await tool.execute(args, exec)
      return value === undefined && !tool.output ? { text: '' } : value
    },
  }
}

function groupOf(given: ToolGroupInput | undefined): ToolGroup {
  const id = textOf(given?.id)
  if (!given || id === '') throw new TypeError('provideToolGroup needs an id.')
  const tools = Array.isArray(given.tools) ? given.tools.filter((tool) => textOf(tool?.name)) : []
  if (tools.length === 0) throw new TypeError(`The tool group ${id} has no named tool.`)
  return {
    id,
    summary: textOf(given.summary),
    plugin: textOf(given.plugin),
    category: textOf(given.category) || 'plugin',
    tools: tools.map(completed),
    addedAt: new Date().toISOString(),
  }
}

function createBridge() {
  const groups = new Map<string, ToolGroup>()
  const listeners = new Set<() => void>()

  function changed(): void {
    for (const listener of new Set(listeners)) {
      try {
        listener()
      } catch {
        // One plugin's listener must not fail another plugin's call.
      }
    }
  }

  function removeToolGroup(id: string): boolean {
    const removed = groups.delete(textOf(id))
    if (removed) changed()
    return removed
  }

  const getToolGroup = (id: string): ToolGroup | null => groups.get(textOf(id)) ?? null

  return {
    version: 1,
    removeToolGroup,
    getToolGroup,
    /** Replaces any group of the same id. The undo leaves a later replacement alone. */
    provideToolGroup: (given: ToolGroupInput): (() => boolean) => {
      const group = groupOf(given)
      groups.set(group.id, group)
      changed()
      return () => groups.get(group.id) === group && removeToolGroup(group.id)
    },
    clearToolGroups: (): void => {
      if (groups.size === 0) return
      groups.clear()
      changed()
    },
    listToolGroups: () =>
      [...groups.values()].map(({ tools, ...about }) => ({
        ...about,
        toolCount: tools.length,
        toolNames: tools.map(({ name }) => name),
      })),
    pickGroupTools: (id: string, names?: string[] | null): HandedTool[] | null =>
      getToolGroup(id)?.tools.filter(({ name }) => !names?.length || names.includes(name)) ?? null,
    onToolGroupsChange: (listener: () => void): (() => boolean) => {
      listeners.add(listener)
      return () => listeners.delete(listener)
    },
  }
}

const shared = globalThis as Record<symbol, ReturnType<typeof createBridge> | undefined>

export const bridge = (shared[OWN_KEY] ??= createBridge())

/** Offers the bridge under its well-known symbol. False if another was there first. */
export const installBridge = (): boolean => (shared[BRIDGE_KEY] ??= bridge) === bridge
