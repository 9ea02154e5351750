import { execFileSync, spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { packPlugin } from '../support/dsh.ts'
import { binOf, ROOT } from '../support/packages.ts'

const project = mkdtempSync(join(tmpdir(), 'quartermaster-consumer-'))
const installed = join(project, 'node_modules/dsh-quartermaster')

beforeAll(async () => {
  mkdirSync(installed, { recursive: true })
  execFileSync('tar', ['-xzf', '-', '--strip-components=1'], {
    cwd: installed,
    input: readFileSync(await packPlugin()),
  })
  symlinkSync(join(ROOT, 'node_modules/@deepseek-ai'), join(project, 'node_modules/@deepseek-ai'), 'junction')
})
afterAll(() => rmSync(project, { recursive: true, force: true }))

/** The compiler's errors for a plugin that has only the packed package and the host's. */
function errorsIn(source: string): string[] {
  const compilerOptions = { strict: true, noEmit: true, module: 'nodenext', types: [] }
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['plugin.mts'] }))
  writeFileSync(join(project, 'plugin.mts'), source)
  const tsc = binOf(ROOT, 'typescript', 'tsc')
  const { stdout, stderr } = spawnSync(process.execPath, [tsc], { cwd: project, encoding: 'utf8' })
  // Our declarations are checked too, so `skipLibCheck` is off; the host's are not ours to judge.
  return `${stdout}${stderr}`.split('\n').filter((line) => /^\S/.test(line) && !/^\S*@deepseek-ai/.test(line))
}

test('the example for plugin authors compiles', () => {
  const page = readFileSync(join(ROOT, 'docs/plugin-authors.md'), 'utf8')
  expect(errorsIn(/```ts\n(.*?)```/s.exec(page)![1]!)).toEqual([])
})

test('right uses compile and wrong ones do not', () => {
  const source = `
    import type { Context } from '@deepseek-ai/cordis'
    import type { Agent } from '@deepseek-ai/dsh-agent'
    import type {} from 'dsh-quartermaster'
    import { listToolGroups, provideToolGroup, type ToolGroupInput } from 'dsh-quartermaster/tool-groups'
    declare const ctx: Context, agent: Agent

    const execute = ({ text }: { text: string }) => text
    const group: ToolGroupInput = { id: 'notes', tools: [{ name: 'notes_add', execute }] }
    const undo: () => boolean = provideToolGroup(group)
    const names: string[] = listToolGroups().flatMap(({ toolNames }) => toolNames)
    const available: boolean = ctx.quartermaster.isAvailable('notes_add', agent)

    provideToolGroup({ tools: [] })
    ctx.quartermaster.isAvailable('notes_add', 'agent')
    ctx.quartermaster.require({ tool: 'notes_add', name: 'a model', test: ({ route }) => route.model === '' })
  `
  expect(errorsIn(source)).toEqual([
    expect.stringContaining("Property 'id' is missing"),
    expect.stringContaining("not assignable to parameter of type 'Agent'"),
    expect.stringContaining("'route' is possibly 'undefined'"),
  ])
})

test.each([
  ['index', ['@deepseek-ai/cordis', '@deepseek-ai/dsh-agent']],
  ['tool-groups', []],
])('%s.d.ts is small and imports nothing but the host', (entry, imports) => {
  const text = readFileSync(join(installed, `lib/${entry}.d.ts`), 'utf8')
  expect([...text.matchAll(/(?:from |import[ (])"(.*?)"/g)].map(([, name]) => name)).toEqual(imports)
  expect(text.length).toBeLessThan(5000)
})
