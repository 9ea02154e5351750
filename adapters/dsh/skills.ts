/** The host's skills: looking them up, rewording their catalog, and guarding the `skill` tool. */
import type { Context } from '@deepseek-ai/cordis'
import { createUserMessage, type UserMessage } from '@deepseek-ai/dsh-llm'
import type { ToolExecution } from '@deepseek-ai/dsh-tools'
import type { SkillDefinition, SkillRegistry, SkillSummary } from '@deepseek-ai/dsh-skill'
import type { Agent } from './agent.ts'
import { textOf } from './calls.ts'

export type { SkillDefinition, SkillSummary }

export interface CatalogEntry {
  name: string
  description: string
}

export interface SkillHooks {
  /** The text to list instead of the host's, if any. Must not throw. */
  catalog(agent: Agent, entries: readonly CatalogEntry[]): string | undefined
  /** A string refuses the model's call of the `skill` tool. */
  refusal(name: string, agent: Agent | undefined): string | undefined
}

const LISTING = /(?<=<available_skills>\n).*(?=\n<\/available_skills>)/s

const serviceOf = (ctx: Context) => ctx.get('skills') as SkillRegistry | undefined
const viewOf = (agent?: Agent) => ({ scope: agent, cwd: agent?.session.header.cwd })

/** The skills that the host lets this agent's model load. */
export async function listSkills(ctx: Context, agent?: Agent): Promise<SkillSummary[]> {
  const skills = (await serviceOf(ctx)?.list(viewOf(agent))) ?? []
  return skills.filter(({ invocation }) => invocation.modelInvocable)
}

export async function readSkill(
  ctx: Context,
  agent: Agent,
  name: string,
  signal: AbortSignal,
): Promise<SkillDefinition | undefined> {
  const skill = await serviceOf(ctx)?.get(name, { ...viewOf(agent), signal })
  return skill?.invocation.modelInvocable ? skill : undefined
}

/** The source stays as it is: the host compares its entries, not the text, to decide on sending again. */
function reworded(message: UserMessage, agent: Agent, hooks: SkillHooks): UserMessage {
  const { kind, entries } = message.source as { kind: string; entries?: CatalogEntry[] }
  const listing =
    kind === 'skill-catalog' && Array.isArray(entries) ? hooks.catalog(agent, entries) : undefined
  if (listing === undefined) return message
  const escaped = listing.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
  const original = textOf(message.content)
  const text = LISTING.test(original)
    ? original.replace(LISTING, () => escaped)
    : `Load a skill with the \`skill\` tool before a task that it matches.\n<available_skills>\n${escaped}\n</available_skills>`
  return createUserMessage({ content: [{ type: 'text', text }], source: message.source })
}

export function listenToSkills(ctx: Context, hooks: SkillHooks): void {
  ctx.on(
    'agent/pre-step',
    async ({ agent }, next) => {
      const decision = await next()
      if (decision.kind === 'reject') return decision
      return { ...decision, messages: decision.messages.map((message) => reworded(message, agent, hooks)) }
    },
    { prepend: true },
  )
  const refusal = ({ name, arguments: args, agent }: Readonly<ToolExecution>) => {
    const skill = name === 'skill' ? (args as { name?: unknown } | null)?.name : undefined
    return typeof skill === 'string' ? hooks.refusal(skill, agent) : undefined
  }
  // In both, because a host's guard may be missing or unproven.
  ctx.on('tools/pre-execute', async (exec, next) => {
    const reason = refusal(exec)
    return reason === undefined ? next() : { kind: 'deny', reason }
  })
  ctx.tools.guard?.(refusal)
}
