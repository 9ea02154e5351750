import type { ContentBlock } from '@deepseek-ai/dsh-llm'
import type { ToolDefinition, ToolRunContext } from '@deepseek-ai/dsh-tools'

type Args = Record<string, unknown>
type Output = string | ContentBlock[] | void

/** Any other field of the host's definition, such as `timeoutMs`, is passed on. */
export interface TestTool extends Partial<ToolDefinition> {
  name: string
  /** May run beside other calls of its batch. */
  parallel?: boolean
  /** The body. Without a return value, the result is "<name> ran". */
  run?(this: void, args: Args, exec: ToolRunContext): Output | Promise<Output>
}

export interface ToolRun {
  name: string
  args: Args
  sessionId?: string
}

/** A PNG of one pixel. */
export const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC',
  'base64',
)

/** Like an MCP tool, it does not check its arguments. It notes each run of its body in `runs`. */
export function defineTestTool(tool: string | TestTool, runs: ToolRun[]): ToolDefinition {
  const { name, parallel = false, run, ...rest }: TestTool = typeof tool === 'string' ? { name: tool } : tool
  return {
    name,
    description: `The ${name} tool.`,
    parameters: { type: 'object', properties: {} },
    output: {
      schema: {},
      render: (_args, value) =>
        typeof value === 'string' ? [{ type: 'text', text: value }] : (value as unknown as ContentBlock[]),
    },
    isConcurrencySafe: () => parallel,
    async execute(args, exec) {
      runs.push({ name, args: args as Args, sessionId: exec.agent?.id })
      return (await run?.(args as Args, exec)) ?? `${name} ran`
    },
    ...rest,
  }
}
