import {
  appendFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import stringWidth from 'string-width'
import { afterEach, beforeEach, describe, expect, it } from 'vitest'
import { HomeJournal } from '../../adapters/journal/home-journal.ts'
import { cli, cliJson, startCli, turns, writeJournal } from '../support/cli.ts'

const DAY = 86_400_000
let home: string
beforeEach(() => void (home = mkdtempSync(join(tmpdir(), 'quartermaster-家-'))))
afterEach(() => rmSync(home, { recursive: true, force: true }))

function put(path: string, content: object | string) {
  mkdirSync(dirname(join(home, path)), { recursive: true })
  writeFileSync(join(home, path), typeof content === 'string' ? content : JSON.stringify(content))
  return join(home, path)
}

describe('conventions', () => {
  it('says where it looked in an empty home, and creates nothing there', async () => {
    for (const command of ['sessions', 'stats', 'tasks', 'audit']) {
      expect(await cli(home, command)).toMatchObject({ code: 0, stdout: expect.stringContaining(home) })
    }
    expect(await cli(home, 'replay')).toMatchObject({ code: 2, stderr: expect.stringContaining(home) })
    expect(readdirSync(home)).toEqual([])
  })

  it.each([
    [['replay', '--at', 'noon'], 'such as 3.2'],
    [['replay', '--at', '9.9'], 'It ends at step 2.1, entry 17'],
    [['replay', '--at', '1.1', '--follow'], 'cannot be used with'],
    [['replay', '--tool', 'bsh'], 'Nearest: bash'],
    [['replay', '--group', 'cor'], 'Nearest: core'],
    [['replay', '--config', 'missing.json'], 'missing.json: there is no such file'],
    [['why', '__proto__'], 'No tool is called __proto__'],
    [['sessions', '-n', '0'], 'whole number'],
    [['prune'], '--older-than'],
    [['repaly'], 'Did you mean replay?'],
  ])('refuses %j with a reason and exit code 2', async (args, reason) => {
    writeJournal(home, 'one', turns(2))
    expect(await cli(home, ...args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(reason) })
  })

  it('refuses a what-if config with a misspelt key', async () => {
    writeJournal(home, 'one', turns(1))
    const { stderr } = await cli(
      home,
      'replay',
      '--json',
      '--config',
      put('other.json', '{\n"neverHid": []}'),
    )
    expect(JSON.parse(stderr).error).toMatch(/line 2: neverHid.*neverHide/)
  })

  it('selects a session by any unique prefix, and by default the latest that is no subagent', async () => {
    writeJournal(home, 'session-abcdefgh-1', turns(1), { at: 1000 })
    writeJournal(home, 'session-abcdefgh-2', turns(1), { at: 2000 })
    writeJournal(home, 'child', turns(1), { at: 3000, parent: 'session-abcdefgh-1' })
    const chosen = async (...args: string[]) => (await cliJson(home, 'replay', ...args))[0].session
    expect(await chosen()).toBe('session-abcdefgh-2')
    expect(await chosen('ch')).toBe('child')
    expect((await cli(home, 'replay', 'abc')).stderr).toContain('fits 2 sessions')
    expect((await cli(home, 'sessions')).stdout).toMatch(/^abcdefgh-2 .*\nabcdefgh-1 /m)
    expect(await cliJson(home, 'sessions')).toMatchObject([
      { cost: 280 },
      { cost: 560, turns: 1, subagents: 1 },
    ])
  })

  it('aligns columns that hold Chinese text', async () => {
    const task = (id: string, groups: string[]) =>
      ({ type: 'task.started', id, groups, goal: 'GOAL' }) as const
    writeJournal(home, 'one', [
      task('a', ['数据库查询']),
      { type: 'task.ended', id: 'a' },
      task('b', ['git']),
    ])
    const rows = (await cli(home, 'tasks')).stdout.split('\n').filter((line) => line.endsWith('GOAL'))
    expect(rows).toHaveLength(2)
    expect(stringWidth(rows[0])).toBe(stringWidth(rows[1]))
  })

  it('keeps foreign text from driving the terminal', async () => {
    const hostile = 'a\u001b[2J\u009b\u202e\nb'
    writeJournal(
      home,
      hostile,
      [
        ...turns(1, hostile),
        { type: 'searched', query: hostile, hits: [hostile] },
        { type: 'task.started', id: hostile, groups: [hostile], goal: hostile },
      ],
      { tools: [hostile], cwd: hostile },
    )
    for (const args of [
      ['sessions'],
      ['replay'],
      ['replay', '--json'],
      ['replay', '--at', 'end'],
      ['why', hostile],
      ['stats'],
      ['tasks'],
    ]) {
      const { stdout, code } = await cli(home, ...args)
      expect([code, stdout.replaceAll('\n', '').match(/[\p{Cc}\p{Bidi_Control}]/u)], args.join(' ')).toEqual([
        0,
        null,
      ])
    }
  })

  it('colours only when asked or in a terminal', async () => {
    writeJournal(home, 'one', turns(1))
    expect((await startCli(home, ['replay'], { FORCE_COLOR: '1' }).ended).stdout).toContain('\u001b[1m')
    expect((await cli(home, 'replay')).stdout).not.toContain('\u001b')
  })

  it('ends quietly when its reader closes the pipe', async () => {
    writeJournal(home, 'long', turns(4000))
    const { child, ended } = startCli(home, ['replay', '--json'])
    child.stdout.once('data', () => child.stdout.destroy())
    expect(await ended).toMatchObject({ code: 0, stderr: '' })
  })
})

describe('replay', () => {
  it('follows a live session and the subagents that it starts', async () => {
    const { append } = writeJournal(home, 'live', turns(1))
    const { child, output, ended } = startCli(home, ['replay', '--follow'])
    const printed = (text: string) => expect.poll(() => output.stdout, { timeout: 20_000 }).toContain(text)
    try {
      await printed('call bash')
      append({ type: 'searched', query: 'later', hits: [] })
      writeJournal(home, 'helper', turns(1, 'grep'), { parent: 'live' })
      await printed('search "later"')
      await printed('call grep')
      expect(output.stdout.match(/call bash/g)).toHaveLength(1)
    } finally {
      child.kill()
      await ended
    }
  })

  it('shows damage where it is, and goes on', async () => {
    const { append, folder } = writeJournal(home, 'one', turns(1))
    appendFileSync(join(folder, '00000001.jsonl'), 'not JSON\n')
    append({ type: 'mode', mode: 'research' })
    expect((await cli(home, 'replay')).stdout).toMatch(/journal damaged: .*not JSON\n.*mode research/)
    expect((await cli(home, 'replay', '--verify')).code).toBe(1)
  })
})

describe('review', () => {
  it('writes only when told to, and keeps the rest of the file', async () => {
    writeJournal(home, 'one', turns(60), { tools: ['bash', 'tools_call', 'tools_search', 'weather_now'] })
    const text = '{\n  // mine\n  "idleCalls": 5\n}\n'
    const path = put('loadout-config.json', text)
    expect((await cli(home, 'review')).stdout).toMatch(/hide +weather/)
    expect(readFileSync(path, 'utf8')).toBe(text)
    expect((await cli(home, 'review', '--write')).stdout).toMatch(/hide +weather[^]*Written/)
    expect(readFileSync(path, 'utf8')).toMatch(/\/\/ mine[^]*"idleCalls": 5[^]*weather_/)
    expect((await cliJson(home, 'review')).suggestions).toEqual([])
  })
})

describe('prune', () => {
  function age(folder: string) {
    const then = new Date(Date.now() - 100 * DAY)
    for (const name of readdirSync(folder)) utimesSync(join(folder, name), then, then)
    return folder
  }
  const old = (session: string, options = {}) =>
    writeJournal(home, session, turns(3), { at: Date.now() - 100 * DAY, ...options }).folder
  const homeJournal = () => new HomeJournal(join(home, 'quartermaster'), () => {})

  it('removes old journals and their stored inventories, and keeps counts and promotions', async () => {
    const gone = age(old('gone', { tools: ['only_here'] }))
    const kept = [
      old('written-lately'),
      age(old('parent')),
      writeJournal(home, 'busy', turns(1), { parent: 'parent' }).folder,
    ]
    const blobs = age(join(home, 'quartermaster/blobs'))
    homeJournal().append({ type: 'promoted', tools: ['new_tool'] })
    const { sessions: _count, ...before } = await cliJson(home, 'stats')

    expect(await cliJson(home, 'prune', '--older-than', '30', '--dry-run')).toMatchObject({
      removed: false,
      sessions: ['gone'],
    })
    expect([existsSync(gone), readdirSync(blobs).length]).toEqual([true, 3])
    expect(await cliJson(home, 'prune', '--older-than', '30')).toMatchObject({
      removed: true,
      sessions: ['gone'],
    })
    expect([existsSync(gone), readdirSync(blobs).length, kept.every(existsSync)]).toEqual([false, 2, true])
    expect(await cliJson(home, 'stats')).toMatchObject({ ...before, sessions: 3 })
    expect(homeJournal().read().known).toContain('new_tool')
    expect((await cli(home, 'doctor')).stdout).toContain('3 journals, none damaged')
  })

  it('removes nothing if the counts cannot be kept', async () => {
    const folder = age(old('one'))
    put('quartermaster/home', 'a file where the folder belongs')
    expect(await cli(home, 'prune', '--older-than', '30')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('could not be kept'),
    })
    expect(existsSync(folder)).toBe(true)
  })
})

describe('doctor', () => {
  const findings = async () =>
    (await cliJson(home, 'doctor'))
      .map(({ level, check, text }: Record<string, string>) => `${level} ${check}: ${text}`)
      .join('\n')

  it('finds nothing wrong with a sound home', async () => {
    writeJournal(home, 'one', turns(1))
    put('quartermaster/host.json', { version: '0.1.0-rc.8', masks: true, proxies: true, problems: [], at: 0 })
    put('profiles/web/package.json', { dependencies: { 'dsh-quartermaster': '1' } })
    const text = await findings()
    expect(text).toContain('ok host: DSH 0.1.0-rc.8')
    expect(text).not.toMatch(/^(warning|problem)/m)
  })

  it('names each thing that is wrong', async () => {
    writeJournal(home, 'one', turns(1), { tools: ['mcp__github__search'] })
    appendFileSync(join(writeJournal(home, 'torn', []).folder, '00000001.jsonl'), '{]\n')
    put('quartermaster/host.json', { masks: false, proxies: true, problems: ['restrict threw'], at: 0 })
    put('profiles/web/package.json', { dependencies: { 'dsh-quartermaster': '1', 'dsh-loadout': '1' } })
    put('profiles/headless/package.json', { dependencies: { 'dsh-task-guard': '1' } })
    put('loadout-config.json', {
      gatedGroups: ['ssh', 'gitub', 'git*'],
      groups: [{ name: 'mine', prefixes: ['none_'] }],
      idleCals: 1,
    })
    const text = await findings()
    expect(text).toMatch(/problem host: .*hiding does not work.*\nwarning host: restrict threw/)
    expect(text).toContain('problem plugins: Profile web has dsh-loadout')
    expect(text).toContain('warning plugins: Profile headless has dsh-task-guard')
    expect(text).toMatch(/warning config: .*idleCals.*idleCalls/)
    expect(text.match(/(?<=warning rules: )\w+: "\w+"/g)).toEqual(['groups: "mine"', 'gatedGroups: "gitub"'])
    expect(text).toContain('problem journals: Session torn')

    put('loadout-config.json', '{\n"cut": 3}')
    put('quartermaster/host.json', '{')
    const { code, stdout } = await cli(home, 'doctor')
    expect(code).toBe(1)
    expect(stdout).toMatch(/host.json cannot be read[^]*problem +config +line 2: cut/)
  })
})
