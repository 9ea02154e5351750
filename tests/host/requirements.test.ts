import { expect, test, vi } from 'vitest'
import { loadout, proxy, TRACKER } from '../support/cast.ts'
import { call, startHost } from '../support/host.ts'
import { journalOf } from '../support/journal.ts'

const EFFORT = 'set_reasoning_effort'
const tools = [EFFORT, 'read_image']
const efforts = (...ids) => ({ reasoning: { efforts: ids.map((id) => ({ id, name: id })) } })

test.each([
  ['plain', [EFFORT]],
  ['vision', ['read_image', EFFORT]],
  ['thinker', [EFFORT]],
  ['bare', ['read_image', EFFORT]],
  ['single', ['read_image']],
])('on the model %s the first request has %j', async (model, expected) => {
  await using host = await startHost({ tools })
  host.model.models.set('single', efforts('Default', '默认', 'high'))
  const session = await host.session({ model })
  await session.turn()
  expect(session.lastRequest.toolNames.filter((name) => tools.includes(name))).toEqual(expected)
})

test('failing capability data means available', async () => {
  await using host = await startHost({ tools })
  host.model.failLookups = 1
  const session = await host.session()
  await session.turn()
  expect(session.lastRequest.toolNames).toContain('read_image')
})

test('an unavailable tool is gone everywhere, and back in the request after a switch, in a task too', async () => {
  await using host = await startHost({
    tools: [...tools, ...TRACKER],
    config: { requires: { mcp__tracker__create_issue: 'image-input' } },
  })
  host.ctx.systemPrompt.section({ name: 'tool:read_image', order: 100, text: 'Look at images.' })
  const session = await host.session()
  const [, found, called, why] = await session.turn('hi', [
    proxy('task_start', { groups: ['set'], force: true }),
    call('tools_search', { query: 'read_image; create_issue' }),
    proxy('read_image'),
    loadout('why', { tool: 'read_image' }),
  ])
  expect(session.lastRequest.system).not.toMatch(/Look at images|create_issue/)
  expect(found.text).not.toMatch(/^(read_image|mcp__tracker__create_issue)/m)
  expect(called.isError).toBe(true)
  expect(why.text).toContain('requires image-input (scripted/plain reports text)')

  session.useModel('vision')
  const sent = session.requests.length
  await session.turn()
  expect(session.requests[sent].toolNames).toContain('read_image')
  expect(session.requests[sent].system).toMatch(/Look at images.*create_issue/s)
  const verdicts = journalOf(host, session)
    .of('availability')
    .filter(({ tool }) => tool === 'read_image')
  expect(verdicts).toMatchObject([
    { available: false },
    { available: true, inputs: 'scripted/vision reports text, image' },
  ])
})

test('an unchanged route is not looked up again', async () => {
  await using host = await startHost({ tools })
  using lookups = vi.spyOn(Object.getPrototypeOf(host.ctx.llm), 'resolveModelInfo')
  const session = await host.session()
  await session.turn('hi', [call(EFFORT), call(EFFORT)])
  await session.turn()
  expect(lookups).toHaveBeenCalledTimes(1)
})

test('another plugin asks the same predicate and adds a requirement of its own', async () => {
  await using host = await startHost({ tools: [...tools, 'compact_context'] })
  const { quartermaster } = host.ctx
  let on = true
  const undo = quartermaster.require({
    tool: 'compact_context',
    name: 'the compaction switch',
    test: () => on,
  })
  const session = await host.session({ tools: ['own_gadget'] })
  quartermaster.require({ tool: 'own_gadget', name: 'the gadget switch', test: () => on })
  const available = async () => {
    await session.turn()
    return ['compact_context', 'own_gadget', 'read_image', 'missing'].map((name) => {
      expect(quartermaster.isAvailable(name, session.agent)).toBe(
        session.lastRequest.toolNames.includes(name),
      )
      return session.lastRequest.toolNames.includes(name)
    })
  }
  expect(await available()).toEqual([true, true, false, false])
  on = false
  expect(await available()).toEqual([false, false, false, false])
  undo()
  expect(await available()).toEqual([true, false, false, false])
})
