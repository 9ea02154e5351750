import { expect, test } from 'vitest'
import { findTarget, itemOf, withMode } from '../../src/toolbox/items.ts'
import { launchOf } from '../../src/toolbox/launch.ts'
import { sectionsOf } from '../../src/toolbox/outline.ts'

const stdio = (rest: object) => ({ command: 'server', ...rest })

test.each([
  [stdio({ env: { ANYTHING: 'topsecret' } }), 'topsecret'],
  [stdio({ env: { DB_PASS: 'horse' } }), 'horse'],
  [stdio({ env: { ANYTHING: 'Zx81-plus-more' } }), 'Zx81-plus-more'],
  [
    stdio({ env: { AWS_SECRET: '/abc/DEF+ghi123456789012345678901234567' } }),
    '/abc/DEF+ghi123456789012345678901234567',
  ],
  [
    stdio({ env: { SECRET: '/k3Jd9s/Qp81xZ0aLmNbVcXz7Tt5RrEe4Ww2' } }),
    '/k3Jd9s/Qp81xZ0aLmNbVcXz7Tt5RrEe4Ww2',
  ],
  [stdio({ env: { HEADERS: '{"Authorization": "Bearer ntn_12345678"}' } }), 'ntn_12345678'],
  [stdio({ env: { DATABASE: 'postgres://me:p%40ssword@db/shop' } }), 'p@ssword'],
  [stdio({ env: { HOOK: 'https://hooks.example/T0/a1b2c3d4e5f6g7h8i9j0k1l2' } }), 'a1b2c3d4e5f6g7h8i9j0k1l2'],
  [stdio({ env: { KEY: 'quo"te\\d' } }), 'quo\\"te\\\\d'],
  [stdio({ args: ['--token', 'horse'] }), 'horse'],
  [stdio({ args: ['--token=horse'] }), 'horse'],
  [stdio({ args: ['-e', 'API_KEY=horse'] }), 'horse'],
  [stdio({ args: ['--header', 'Authorization: Bearer horse'] }), 'horse'],
  [stdio({ args: ['-c', 'run --password horse --fast'] }), 'horse'],
  [stdio({ args: ['-c', 'run --port 80 --password horse'] }), 'horse'],
  [stdio({ args: ['Server=db;User Id=sa;Password=horse;'] }), 'horse'],
  [stdio({ args: ['ghp_16C7e42F292c6912E7710c83'] }), 'ghp_16C7e42F292c6912E7710c83'],
  [stdio({ args: ['--mode=${MY_TOKEN}'] }), 'horse'],
  [{ url: 'https://horse@a.example/mcp' }, 'horse'],
  [{ url: 'https://a.example/mcp?apiKey=a%2Bb%2Fc' }, 'a+b/c'],
  [{ url: 'https://a.example/mcp', headers: { Cookie: 'a=1; id=9f8e7d6c5b' } }, '9f8e7d6c5b'],
])('%j cannot say %s', (server, secret) => {
  const { redact } = launchOf(server, { MY_TOKEN: 'horse' })
  expect(redact({ said: [`it is ${secret}.`] })).toEqual({ said: ['it is [redacted].'] })
})

test('paths, packages, options and plain words stay, so that results are of use', () => {
  const args = [
    '-y',
    '@scope/server-s3@1.2.0',
    'mcp-server-git',
    '/srv/site2',
    'D:\\项目2',
    '--browser',
    'chromium',
    '--no-auth',
    'src/app2024',
    '--viewport=1280x720',
  ]
  const env = {
    NODE_ENV: 'production',
    KEY_FILE: '/etc/key.json',
    AUTH: 'false',
    API: 'https://api.example/v1',
    DEBUG: '1',
    MAX_TOKENS: '4096',
  }
  const said = [...args, ...Object.values(env)].join(' ')
  expect(launchOf(stdio({ args, env })).redact(said)).toBe(said)
})

test('placeholders are filled from the environment, and a shell’s own are left to it', () => {
  const server = stdio({ args: ['${A}', '${env:A}', '${B:-b}', '${OWN}', '$A'], env: { OWN: 'x' } })
  expect(launchOf(server, { A: 'a' }).launch).toMatchObject({ args: ['a', 'a', 'b', '${OWN}', '$A'] })
  expect(() => launchOf(stdio({ env: { KEY: '${KEY}' } }), {})).toThrow('${KEY}, which is not set')
  expect(() => launchOf(stdio({ args: ['${constructor}'] }), {})).toThrow('not set')
})

test('sections are numbered by nesting, and a comment in a code block is no heading', () => {
  const markdown = [
    '## A ##',
    '````sh',
    '```',
    '# comment',
    '````',
    '#### 深',
    '#hashtag',
    '### C',
    '# D',
    'end',
  ].join('\r\n')
  expect(sectionsOf(markdown)).toEqual([
    { number: '1', title: 'A', text: expect.stringMatching(/^## A.*### C$/s) },
    { number: '1.1', title: '深', text: '#### 深\n#hashtag' },
    { number: '1.2', title: 'C', text: '### C' },
    { number: '2', title: 'D', text: '# D\nend' },
  ])
})

const db = itemOf('server', { name: 'db', summary: '', tools: ['mcp__db__get'] }, [])

test.each([
  [[], 'mcp:db', 'skip', ['mcp:db']],
  [['mcp:*'], 'mcp:db', 'skip', ['mcp:*']],
  [['mcp:*', '!mcp:db'], 'mcp:db', 'skip', ['mcp:*']],
  [['MCP:DB', 'skill:a'], 'mcp:db', 'lazy', ['skill:a']],
  [['mcp:db'], 'mcp:db:get', 'lazy', ['mcp:db', '!mcp:db:get']],
  [['mcp:db:mcp__db__get'], 'mcp:db:get', 'lazy', []],
] as const)('skip %j with %s set to %s becomes %j', (skip, id, mode, expected) => {
  expect(withMode(skip, findTarget([db], id)!, mode)).toEqual(expected)
})

test('a skip that an exception would defeat is refused, as is a name that two items have', () => {
  expect(() => withMode(['!mcp:*'], findTarget([db], 'db')!, 'skip')).toThrow('excepts mcp:db')
  expect(findTarget([db, itemOf('skill', { name: 'db', summary: '', tools: [] }, [])], 'db')).toBeUndefined()
})

test('a password that is a short word goes only where it stands alone', () => {
  expect(launchOf(stdio({ env: { PASSWORD: 'root' } })).redact('chroot as root')).toBe('chroot as [redacted]')
})
