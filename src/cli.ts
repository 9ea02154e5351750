#!/usr/bin/env node
const [major = 0, minor = 0] = process.versions.node.split('.').map(Number)

// An older Node would fail on an import, with no word of the cause.
if (major < 22 || (major === 22 && minor < 19)) {
  console.error(`quartermaster needs Node 22.19 or later, and this is ${process.versions.node}.`)
  process.exitCode = 2
} else {
  const { main } = await import('./cli/program.ts')
  await main(process.argv)
}
