import { setTimeout as delay } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { prefixes, proxy } from '../support/cast.ts'
import { call, delegate, runCode, startHost } from '../support/host.ts'

const GATED = 'mcp__gmail__list_mail'
const OUTBOUND = 'mcp__chat__post_message'

const ROUTES = {
  direct: (name) => call(name),
  proxy: (name) => proxy(name),
  run_code: (name) => runCode(`return tools.${name}({})`),
  'proxy in run_code': (name) => runCode(`return tools.tools_call({ name: '${name}' })`),
  child: (name) => delegate([call(name)]),
  'forked child’s proxy': (name) => delegate([proxy(name)], { fork: true }),
  'no agent': (name) => call('relay', { name }),
}

const STATES = {
  open: { tool: 'mcp__chat__list_rooms', runs: true },
  gated: { tool: GATED, runs: false },
  sensitive: { tool: 'plugin_manager', runs: false },
  cut: { tool: OUTBOUND, first: call('web_search'), runs: false },
  forbidden: { tool: 'notes_write', command: '/loadout mode review', runs: false },
  skipped: { tool: 'mcp__old__list_things', runs: false },
  granted: { tool: GATED, command: '/loadout activate gmail', runs: true },
  'expired by time': { tool: GATED, command: '/loadout activate gmail ttl=0.001', runs: false },
  'expired by calls': {
    tool: GATED,
    command: '/loadout activate gmail calls=1',
    first: call(GATED),
    runs: false,
  },
}

describe.each(Object.entries(ROUTES))('by route %s', (route, step) => {
  test.each(
    Object.entries<{ tool: string; runs: boolean; command?: string; first?: ReturnType<typeof call> }>(
      STATES,
    ),
  )('a tool that is %s', async (state, { tool, runs, command, first }) => {
    await using host = await startHost({
      tools: [...new Set(Object.values(STATES).map(({ tool: name }) => name)), 'web_search'],
      config: { skip: ['mcp:old'], readOnly: { relay: true } },
      with: ['code', 'subagents', 'commands', 'approval'],
      toolMode: 'both',
    })
    // Stands for a plugin that calls tools without passing the agent on.
    const relay = ({ name }, { signal }) =>
      host.ctx.tools.execute({ callId: 'relayed' as never, name, arguments: {}, signal }).then(() => {})
    await host.addTools([{ name: 'relay', run: relay as never }])
    host.human.approves = false
    const session = await host.session()
    await session.turn()
    if (command) await session.command(command)
    await delay(5)
    let before = 0
    await session.turn('hi', [...(first ? [first] : []), () => ((before = host.ran.length), step(tool))])

    // A grant belongs to a session, which a call without an agent cannot name.
    const expected = runs && !(route === 'no agent' && state === 'granted')
    expect(host.ran.slice(before).includes(tool)).toBe(expected)
    expect(host.ran.includes('relay') || host.children.length > 0).toBe(/agent|child/.test(route))
    expect(prefixes(session).size).toBe(1)
  })
})
