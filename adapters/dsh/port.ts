/** Every call whose shape differs between DSH versions. Each picks its form by feature detection. */
import type { Context } from '@deepseek-ai/cordis'
import type { Agent } from '@deepseek-ai/dsh-agent'
import type { Session, SessionEvent } from '@deepseek-ai/dsh-session'
import type { ToolDefinition, ToolExecutionInput, ToolExecutionResult } from '@deepseek-ai/dsh-tools'
import type { ToolSpec } from '../../machines/tool.ts'

interface OtherTools {
  getAll?(scope?: object): readonly ToolDefinition[]
  definitions?(scope?: object): readonly ToolDefinition[]
  view?(scope?: object): { visible?: ReadonlyMap<string, ToolDefinition> }
}

/** A scope's tools. `schemas` is the last resort because it deep-copies every one. */
export function definitionsOf(ctx: Context, scope: object | undefined): ToolSpec[] {
  const tools = ctx.tools as unknown as OtherTools
  return [
    ...(tools.getAll?.(scope) ??
      tools.definitions?.(scope) ??
      tools.view?.(scope).visible?.values() ??
      ctx.tools.schemas(scope)),
  ]
}

export function executeNested(ctx: Context, input: ToolExecutionInput): Promise<ToolExecutionResult> {
  return ctx.tools.execute(input)
}

export function eventsOf(session: Session): readonly SessionEvent[] {
  return (session as { snapshotEvents?: () => SessionEvent[] }).snapshotEvents?.() ?? session.events
}

/** How many events a fork took over from its parent. */
export function seedLengthOf(session: Session): number {
  return (session as { inheritedEventCount?: number }).inheritedEventCount ?? session.header.seedLength ?? 0
}

export function currentRoute(agent: Agent): { provider: string; model: string } | undefined {
  return (
    agent as { model?: { current?: () => { provider: string; model: string } | undefined } }
  ).model?.current?.()
}
