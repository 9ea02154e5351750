// npm run bench:speed -- [catalog.corpus.json]. It times the built lib/; docs/benchmarks.md gives the method.
import { execSync } from 'node:child_process'
import { ROOT } from '../support/packages.ts'
import { loadCatalog } from './catalog.ts'
import { printTable } from './figures.ts'
import { timeFronts } from './speed/fronts.ts'
import { timeLoading, timeRegistering, weighAgents } from './speed/overheads.ts'
import { timeSteps } from './speed/steps.ts'

execSync('npm run build', { cwd: ROOT, stdio: ['ignore', 'ignore', 'inherit'] })
const catalog = await loadCatalog(process.argv[2])

printTable('Loading the plugin, CPU ms', timeLoading())
printTable('An agent step, CPU ms', await timeSteps(catalog))
printTable('100 registrations with 50 live agents and 2,000 tools, CPU ms', await timeRegistering(catalog))
printTable('Heap of an idle agent, KB', weighAgents(catalog))
printTable('Tools and commands, ms', await timeFronts(catalog))
