/** What a subagent's acts mean for the agents above it. */
import { replay } from '../../machines/agent-chart.ts'
import { decideCut, hasGrant } from '../../machines/calls.ts'
import type { Runtime } from './runtime.ts'
import type { Session } from './session.ts'

function* ancestors(runtime: Runtime, session: Session): Generator<Session> {
  for (let next = runtime.parentOf(session); next; next = runtime.parentOf(next)) yield next
}

export function tellOfRead(session: Session, tool: string): void {
  const { state } = session
  if (state.childRead === undefined || decideCut(state, tool).length > 0)
    session.observe({ type: 'child.read', tool })
}

export function cutAncestors(runtime: Runtime, session: Session, tool: string): void {
  for (const ancestor of ancestors(runtime, session)) tellOfRead(ancestor, tool)
}

export function spendAncestorsGrants(runtime: Runtime, session: Session, group: string): void {
  for (const ancestor of ancestors(runtime, session)) {
    const lease = ancestor.state.groups.get(group)?.lease
    if (lease && hasGrant(lease)) ancestor.observe({ type: 'child.used', group })
  }
}

/**
 * A background subagent's words may arrive after the user has spoken, and so lifted the cut that its read armed.
 * Without `sender`, they could be those of any subagent so far.
 */
export function hearSubagent(runtime: Runtime, session: Session, sender?: string): void {
  const { childRead, cut } = session.state
  if (childRead === undefined || cut) return
  const agent = sender === undefined ? undefined : runtime.host.agent(sender)
  const child =
    sender === undefined
      ? undefined
      : ((agent && runtime.session(agent)?.state) ?? replay(runtime.journals.read(sender)))
  // A journal that never reached the disk vouches for nothing.
  if (child?.session && !child.cut && session.saved) return
  const tool = child?.cut?.tool || childRead
  tellOfRead(session, tool)
  cutAncestors(runtime, session, tool)
}
