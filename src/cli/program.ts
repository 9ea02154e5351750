/** The commands and their options. Each command's code loads only when it runs. */
import { Command, CommanderError, InvalidArgumentError } from 'commander'
import manifest from '../../package.json' with { type: 'json' }
import { addToolboxCommands } from '../toolbox/cli.ts'
import { examples, EXIT, lazily } from './action.ts'

const SESSION = ['[session]', 'an id or any unique prefix of one (default: the latest)'] as const

function count(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 to 999999.')
  return Number(text)
}

function addSessionCommands(program: Command): void {
  program
    .command('sessions')
    .description('list recent sessions')
    .option('-n, --limit <count>', 'how many to list', count, 20)
    .option('--subagents', 'list subagents by themselves, not counted under their parents')
    .addHelpText('after', examples('sessions', 'sessions -n 100 --json'))
    .action(lazily(async () => (await import('./sessions.ts')).sessions))
  program
    .command('replay')
    .description('show a session by turn and step')
    .argument(...SESSION)
    .addHelpText('after', examples('replay', 'replay 3f2a'))
    .action(lazily(async () => (await import('./replay.ts')).replay))
}

function createProgram(): Command {
  const program = new Command('quartermaster')
    .description('See which tools each DSH session had, why, and what they cost.')
    .version(manifest.version)
    .option('--home <folder>', 'the DSH home (default: $DSH_HOME, else ~/.dsh)')
    .option('--json', 'print data instead of text')
    .configureHelp({ showGlobalOptions: true })
    .exitOverride()
    .addHelpText(
      'after',
      `${examples('audit', 'replay', 'why create_issue --at 3.2', 'report')}\n\nExit codes: 0 done, 1 a check found a problem, 2 the command could not run.`,
    )
  addSessionCommands(program)
  addToolboxCommands(program)
  return program
}

async function fail(error: unknown, json: boolean): Promise<void> {
  const { plain } = await import('../../machines/text.ts')
  const message = plain(error instanceof Error ? error.message : String(error), 2000)
  console.error(json ? JSON.stringify({ error: message }) : `error: ${message}`)
  process.exitCode = EXIT.failed
}

export async function main(argv: string[]): Promise<void> {
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` has seen enough. Windows calls that EOF.
    if (error.code === 'EPIPE' || error.code === 'EOF') process.exit()
    console.error(`error: ${error.message}`)
    process.exit(EXIT.failed)
  })
  const program = createProgram()
  try {
    await program.parseAsync(argv)
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.failed
    else await fail(error, program.opts()['json'] === true)
  }
}
