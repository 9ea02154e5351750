import { z } from 'zod'
import type { OwnTool } from '../../adapters/dsh/calls.ts'
import { groupsOf } from '../../machines/groups.ts'
import { nearest, plain } from '../../machines/text.ts'
import type { Finder, Hit } from '../runtime/finder.ts'
import type { Runtime } from '../runtime/runtime.ts'
import type { Session } from '../runtime/session.ts'
import { show, toolLine } from '../runtime/showing.ts'
import { confident } from '../search/index.ts'
import { summary } from '../search/signature.ts'
import { defineTool } from './define.ts'

const MAX_QUERIES = 8

interface Line {
  text: string
  signed?: string
}

function lineOf(session: Session, { name, named, entry }: Hit, isConfident: boolean): Line {
  if (!session.tool(name)) return { text: summary(entry) }
  if (!session.isMasked(name)) return { text: `${name}: in your tool list` }
  if (session.state.shown.has(name) && !named) return { text: `${name}: signature shown above` }
  return isConfident
    ? { text: toolLine(session, name, 'signature'), signed: name }
    : { text: toolLine(session, name, 'summary') }
}

function noMatch({ state }: Session, query: string): Line {
  const names = groupsOf(state).map((group) => group.name)
  return {
    text: `No match for "${plain(query, 60)}". Nearest groups: ${plain(nearest(query, names, 5).join(', '))}.`,
  }
}

export function toolsSearch(runtime: Runtime, finder: Finder): OwnTool {
  return defineTool(runtime, {
    name: 'tools_search',
    description:
      'Find tools by purpose or name, with signatures. Ask for all you will need at once, separated by ";".',
    input: z.object({ query: z.string().trim().min(1).max(2000), limit: z.number().optional() }),
    parallel: true,
    async run({ query, limit = 5 }, session) {
      const parts = query
        .split(/[;；\n]/)
        .map((part) => part.trim())
        .filter(Boolean)
      const queries = parts.length > 0 && parts.length <= MAX_QUERIES ? parts : [query]
      const lines = new Map<string, Line>()
      for (const one of queries) {
        const hits = await finder.find(session, one, Math.min(10, Math.max(1, Math.round(limit))))
        session.observe({ type: 'searched', query: plain(one, 300), hits: hits.map((hit) => hit.name) })
        if (hits.length === 0) lines.set(one, noMatch(session, one))
        const sure = confident(hits)
        for (const [rank, hit] of hits.entries()) {
          if (!lines.get(hit.name)?.signed) lines.set(hit.name, lineOf(session, hit, rank < sure))
        }
      }
      const all = [...lines.values()]
      return show(
        session,
        all.map(({ text }) => text).join('\n'),
        all.flatMap(({ signed }) => signed ?? []),
      )
    },
  })
}
