import { killHosts } from './kills.ts'

const result = await killHosts(Number(process.argv[2] ?? 200))
console.log(result)
process.exitCode = result.lost + result.unreadable > 0 ? 1 : 0
