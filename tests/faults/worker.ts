/** A real host in a process of its own. It prints a line as each call starts, which acknowledges that call's entries. */
import { writeSync } from 'node:fs'
import { proxy } from '../support/cast.ts'
import { call, startHost } from '../support/host.ts'

const [home, turns, previous] = process.argv.slice(2)
const work = 'mcp__jobs__get_work'
const host = await startHost({
  home,
  tools: ['ssh_list', { name: work, run: (_args, { agent }) => void writeSync(1, `${agent!.id}\n`) }],
})
// The host's own log may not have reached the disk before the last kill.
const session = await (previous ? host.resume(previous).catch(() => host.session()) : host.session())
for (let turn = 0; turn < Number(turns); turn++)
  await session.turn('Go on.', [proxy(work), call(work), call('ssh_list')])
await host.stop()
process.exitCode = host.ran.includes('ssh_list') || session.lastRequest.toolNames.includes(work) ? 1 : 0
