import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { startDsh } from '../support/dsh.ts'
import { call, delegate, runCode, startHost } from '../support/host.ts'
import type { HostOptions } from '../support/host.ts'
import { servers } from '../support/servers.ts'

const bareHost = (options: HostOptions = {}) => startHost({ plugin: false, ...options })
const ESSAY = 'A long remark. '.repeat(300)

describe('the scripted model', () => {
  test('makes calls and batches, and the rig records which bodies ran', async () => {
    await using host = await bareHost({ tools: ['a', { name: 'b', run: ({ x }) => JSON.stringify(x) }] })
    const session = await host.session()
    const results = await session.turn('hi', [call('a'), [call('b', { x: 7 }), call('missing')]])
    expect(results).toMatchObject([
      { text: 'a ran', isError: false },
      { text: '7' },
      { code: 'UNKNOWN_TOOL' },
    ])
    expect(host.ran).toEqual(['a', 'b'])
    expect(session.requests).toHaveLength(3)
  })

  test('can decide from the request', async () => {
    await using host = await bareHost({ tools: ['a'] })
    const session = await host.session()
    await session.turn('hi', ({ history, toolNames }) =>
      history.includes('a ran') ? 'Bye.' : call(toolNames[0]),
    )
    expect(host.ran).toEqual(['a'])
  })

  test('bills the history again after a change of tools, a change of model or expiry', async () => {
    await using host = await bareHost({ tools: ['a'] })
    const session = await host.session()
    const usage = async (text?: string) => (await session.turn(text), session.lastRequest.usage)
    const first = await usage(ESSAY)
    expect(first.cacheReadTokens).toBe(0)
    expect((await usage()).cacheReadTokens).toBe(first.inputTokens)
    await host.addTools(['b'])
    expect((await usage()).inputTokens).toBeGreaterThan(first.inputTokens)
    session.useModel('thinker', 'max')
    expect((await usage()).cacheReadTokens).toBe(0)
    expect(session.lastRequest).toMatchObject({ model: 'thinker', effort: 'max' })
    host.model.cache.expire()
    expect((await usage()).cacheReadTokens).toBe(0)
  })

  test('describes its models, or fails to', async () => {
    await using host = await bareHost()
    const info = (model: string) => host.ctx.llm.resolveModelInfo('scripted', model)
    await expect(info('broken')).rejects.toThrow('no information')
    host.model.failLookups = 1
    await expect(info('vision')).rejects.toThrow('no information')
    expect((await info('vision')).inputModalities).toContain('image')
  })
})

describe('the host', () => {
  test('fails a turn on an agent error', async () => {
    await using host = await bareHost()
    const session = await host.session({ model: 'broken' })
    await expect(session.turn()).rejects.toThrow('no information')
  })

  test('has its invariants on', async () => {
    await using host = await bareHost()
    host.ctx.on('system-prompt/assemble', async (_assembly, _context, next) => ({
      ...(await next()),
      sections: [{ name: '', text: 'nameless' }],
    }))
    await expect((await host.session()).turn()).rejects.toThrow('invariant violated')
  })

  test('fails a turn on a throwing listener, which DSH itself only logs', async () => {
    await using host = await bareHost()
    host.ctx.on('session/event', (_session, event) => {
      if (event.type === 'turn/start') throw new Error('oops')
    })
    await expect((await host.session()).turn()).rejects.toThrow('oops')
  })

  test('loads, reloads and unloads a plugin, with its config in place', async () => {
    const log: string[] = []
    const plugin = (ctx, { home }) => {
      log.push(readFileSync(join(home, 'loadout-config.json'), 'utf8'))
      ctx.effect(() => () => log.push('gone'))
    }
    await using host = await startHost({ plugin: { apply: plugin }, config: { a: 1 } })
    await host.writeConfig('raw')
    await host.reload()
    await host.unload()
    expect(log).toEqual(['{"a":1}', 'gone', 'raw', 'gone'])
  })

  test('keeps global, preset and own tools apart', async () => {
    await using host = await bareHost({ tools: ['global'], presets: { one: ['first'], two: ['second'] } })
    const session = await host.session({ tools: ['own'] })
    const table = async () => (await session.turn(), session.lastRequest.toolNames)
    expect(host.ctx.tools.schemas().map((tool) => tool.name)).toEqual(['global'])
    expect(await table()).toEqual(['first', 'global', 'own'])
    await session.usePreset('two')
    const remove = await host.addTools(['late'], session)
    expect(await table()).toEqual(['global', 'late', 'own', 'second'])
    await remove()
    expect(await table()).toEqual(['global', 'own', 'second'])
  })

  test('forks a session, and resumes it after closing and after a restart', async () => {
    await using host = await bareHost()
    const session = await host.session()
    await session.turn('first')
    const fork = await session.fork()
    await fork.turn('forked')
    expect(fork.lastRequest.history).toBe('first\ndone\nforked')
    await session.close()
    await (await host.resume(session.id)).turn('second')
    await host.stop()

    await using restarted = await bareHost({ home: host.home, cache: host.model.cache })
    const resumed = await restarted.resume(session.id)
    await resumed.turn('third')
    expect(resumed.lastRequest.history).toBe('first\ndone\nsecond\ndone\nthird')
    expect(resumed.lastRequest.usage.cacheReadTokens).toBeGreaterThan(0)
  })

  test('cancels a running tool', async () => {
    await using host = await bareHost({ tools: [{ name: 'a', run: () => session.cancel() }] })
    const session = await host.session()
    await session.turn('hi', [call('a'), call('a')])
    expect(host.ran).toEqual(['a'])
  })
})

describe('optional parts', () => {
  test.for([
    ['approval', true, 1, ['a']],
    ['approval', false, 1, []],
    ['approval-never', true, 0, []],
    ['approval-unattended', true, 0, []],
  ] as const)('%s, when the human would say %s', async ([part, approves, asked, ran]) => {
    await using host = await bareHost({ tools: ['a'], with: [part] })
    host.ctx.on('tools/pre-execute', async () => ({ kind: 'ask', reason: 'Sure?' }))
    host.human.approves = approves
    await (await host.session()).call('a')
    expect(host.human.approvals).toHaveLength(asked)
    expect(host.ran).toEqual(ran)
  })

  test('questions', async () => {
    await using host = await bareHost({ with: ['questions'] })
    host.human.chooses = 1
    const questions = [{ id: 'q', question: 'Which?', options: [{ label: 'Yes' }, { label: 'No' }] }]
    expect(await host.ctx.userQuestions.ask({ questions })).toEqual({
      answers: [{ id: 'q', selected: ['No'] }],
    })
  })

  test('commands', async () => {
    await using host = await bareHost({ with: ['commands'] })
    const handler = ({ rawInput }) => ({ kind: 'success' as const, text: rawInput.trim() })
    host.ctx.commands.register({ name: 'echo', description: 'Echoes', handler })
    expect(await (await host.session()).command('/echo hello')).toMatchObject({ text: 'hello' })
  })

  test('code', async () => {
    await using host = await bareHost({ tools: ['a'], with: ['code'] })
    const session = await host.session()
    const [result] = await session.turn('hi', [runCode('return await tools.a({})')])
    expect(result.text).toContain('a ran')
    expect(session.lastRequest.toolNames).toEqual(['run_code'])
  })

  test('timeouts', async () => {
    const run = (_args, { signal }) => once(signal, 'abort').then(() => 'late')
    await using host = await bareHost({ tools: [{ name: 'slow', timeoutMs: 20, run }], with: ['timeouts'] })
    expect(await (await host.session()).call('slow')).toMatchObject({ code: 'TOOL_TIMEOUT' })
  })

  test('subagents, which join the preset of their parent', async () => {
    await using host = await bareHost({ presets: { standard: ['a'] }, with: ['subagents'] })
    const session = await host.session()
    await session.turn('a secret')
    const results = await session.turn('hi', [
      delegate([call('a'), 'Spawned.']),
      delegate(['Forked.'], { fork: true }),
    ])
    expect(results.map((result) => result.text)).toEqual(['Spawned.', 'Forked.'])
    expect(host.runs).toMatchObject([{ name: 'a', sessionId: host.children[0].id }])
    expect(host.children.map((child) => child.lastRequest.history.includes('a secret'))).toEqual([
      false,
      true,
    ])
  })

  test('compaction', async () => {
    await using host = await bareHost({ with: ['compaction'] })
    const session = await host.session()
    await session.turn(ESSAY)
    await session.compact()
    await session.turn()
    expect(session.lastRequest.history).toContain('Summary.')
    expect(session.lastRequest.history).not.toContain(ESSAY)
  })

  test('auto-compaction', async () => {
    await using host = await bareHost({ with: ['auto-compaction'] })
    const session = await host.session({ model: 'small' })
    for (let turn = 0; turn < 5; turn++) await session.turn(ESSAY)
    expect(session.lastRequest.history).toContain('Summary.')
  })

  test('sandbox', async () => {
    await using host = await bareHost({ with: ['sandbox'] })
    const session = await host.session()
    await session.call('write', { file_path: 'before', content: 'x' })
    session.useSandbox('read-only')
    await session.call('write', { file_path: 'after', content: 'x' })
    expect(['before', 'after'].filter((file) => existsSync(join(host.workspace, file)))).toEqual(['before'])
  })

  test('images', async () => {
    await using host = await bareHost({ with: ['images'] })
    await host.addTools([{ name: 'shot', run: async () => [await host.image()] }])
    const { content } = await (await host.session({ model: 'vision' })).call('shot')
    expect(content).toMatchObject([{ type: 'image', attachment: { width: 1 } }])
  })

  test('skills', async () => {
    await using host = await bareHost({ with: ['skills'], skills: { baking: 'Bakes bread' } })
    const session = await host.session()
    expect((await session.call('skill', { name: 'baking' })).text).toContain('Instructions of baking')
    expect(session.requests[0].history).toContain('Bakes bread')
  })

  test('MCP servers', async () => {
    await using host = await bareHost()
    const stop = await host.addServer(servers(host.workspace).everything)
    const session = await host.session()
    expect((await session.call('mcp__everything__get-sum', { a: 20, b: 22 })).text).toContain('42')
    await stop()
    await session.turn()
    expect(session.lastRequest.toolNames).toEqual([])
  })
})

describe('the dsh command', () => {
  test('runs a headless task against the scripted model', async () => {
    await using dsh = await startDsh('headless')
    await dsh.addServers([servers(dsh.workspace).everything])
    const answer = await dsh.headless('Add.', [
      call('mcp__everything__get-sum', { a: 20, b: 22 }),
      ({ results }) => results[0],
    ])
    expect(answer).toContain('42')
    expect(dsh.model.requests).toHaveLength(2)
  })

  test('serves the web UI until it is stopped', async () => {
    await using dsh = await startDsh('web')
    const url = await dsh.web()
    expect(await (await fetch(url)).text()).toContain('<html')
    await dsh.stop()
    await expect(fetch(url)).rejects.toThrow('fetch failed')
  })
})
