import { z } from 'zod'
import type { OwnTool } from '../../adapters/dsh/calls.ts'
import type { Finder } from '../runtime/finder.ts'
import type { Runtime } from '../runtime/runtime.ts'
import { defineTool } from '../tools/define.ts'

/** A hosted group, lazy server or skill, whether or not it is skipped. It holds no secret. */
export interface ToolboxItem {
  /** `group:<id>`, `mcp:<server>` or `skill:<name>`, as the `skip` setting names it. */
  id: string
  kind: 'hosted' | 'server' | 'skill'
  name: string
  summary: string
  tools: string[]
  skipped: boolean
  /** Servers only. */
  running?: boolean
}

export interface Toolbox {
  tool: OwnTool
  items(): Promise<ToolboxItem[]>
}

export function startToolbox(runtime: Runtime, _finder: Finder): Toolbox {
  const run = () => Promise.reject(new Error('The toolbox is not built yet.'))
  return {
    tool: defineTool(runtime, { name: 'toolbox', description: 'Not built yet.', input: z.object({}), run }),
    items: async () => [],
  }
}
