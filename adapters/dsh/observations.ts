/** Turns the host's session events into ours. Reading a stored log and following a live one both use this. */
import type { Message } from '@deepseek-ai/dsh-llm'
import type { SessionEvent } from '@deepseek-ai/dsh-session'
import type { Observation } from '../../machines/events.ts'
import { digest } from '../files.ts'

export type { SessionEvent as HostEvent }

export interface NamedCall {
  name: string
  /** JSON, unless the model garbled it. */
  arguments: string
}

export function callsOf(event: SessionEvent): NamedCall[] {
  return event.type === 'assistant/message'
    ? event.data.message.content.filter((block) => block.type === 'tool-call')
    : []
}

export const isHuman = (message: Message): boolean => message.source.kind === 'user'

export function observationOf(event: SessionEvent): Observation | undefined {
  // Summaries and pruned results both replace history, and with it the signatures that it showed.
  if (
    'surfaceOp' in event &&
    typeof event.surfaceOp === 'object' &&
    (event.type === 'user/message' || event.type === 'tool/result')
  ) {
    return { type: 'compacted' }
  }
  switch (event.type) {
    case 'step/start':
      return { type: 'step', turn: event.data.turn, step: event.data.step }
    case 'request/header': {
      const { system, tools = [] } = event.data.header
      return {
        type: 'header',
        tools: tools.map((tool) => tool.name),
        digest: digest(JSON.stringify([system, tools])),
      }
    }
    case 'assistant/message': {
      const { usage } = event.data
      return {
        type: 'request',
        calls: callsOf(event).map((call) => call.name.slice(0, 256)),
        usage: usage && {
          input: usage.inputTokens || 0,
          cached: usage.cacheReadTokens || 0,
          written: usage.cacheWriteTokens || 0,
          output: usage.outputTokens || 0,
        },
      }
    }
    default:
      return undefined
  }
}
