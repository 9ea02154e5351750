// Installs fixtures/host from its lockfile. pnpm does nothing, and needs no network, when it is current.
import { spawnSync } from 'node:child_process'

const { status, stdout, stderr } = spawnSync('pnpm install --frozen-lockfile', {
  cwd: new URL('../fixtures/host', import.meta.url),
  encoding: 'utf8',
  shell: true,
})

if (status !== 0) {
  console.error(
    `${stdout}${stderr}Could not install fixtures/host. The first install needs the npm registry.`,
  )
  process.exitCode = 1
}
