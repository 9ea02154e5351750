/**
 * Runs the example tests for Stryker. Vitest starts a worker for each mutant, which for thousands of mutants
 * takes far longer than the tests. Here they are bundled once, and the bundle is evaluated afresh for each
 * mutant, so module-level constants are mutated too and no cache outlives a run.
 * `npm run test:mutation -- --testRunner vitest` is the slow way to the same verdicts.
 */
import { globSync } from 'node:fs'
import { createRequire } from 'node:module'
import { basename, resolve } from 'node:path'
import { format } from 'node:util'
import { compileFunction } from 'node:vm'
import { Rolldown } from 'tsdown'
import { expect } from 'vitest'
import config from '../../../vitest.mutation.config.ts'

const FILE_MARK = 'globalThis.__testFile'

async function bundle() {
  const files = globSync(config.test.include).sort()
  const { output } = await Rolldown.build({
    input: 'suite',
    write: false,
    treeshake: false,
    external: /^(?!suite$|[./]|[A-Z]:)/,
    output: { format: 'cjs', strict: true },
    plugins: {
      name: 'suite',
      resolveId: (id) => (id === 'suite' ? id : null),
      load: (id) =>
        id === 'suite' ? files.map((file) => `import ${JSON.stringify(resolve(file))}`).join('\n') : null,
      transform: (code, id) =>
        id.endsWith('.test.ts')
          ? `${FILE_MARK} = ${JSON.stringify(basename(id, '.test.ts'))}\n${code}`
          : null,
    },
  })
  return compileFunction(output[0].code, ['require'])
}

/** Evaluates the bundle with the part of vitest that these tests use: `describe`, `it`, `it.each` and `expect`. */
function collect(suite) {
  const tests = []
  const it = (name, body) => tests.push({ id: String(tests.length), name, body, file: globalThis.__testFile })
  it.each = (rows) => (name, body) => {
    for (const row of rows.map((one) => (Array.isArray(one) ? one : [one])))
      it(format(name, ...row.slice(0, name.split('%').length - 1)), () => body(...row))
  }
  const vitest = { expect, it, describe: (_name, body) => body() }
  const require = createRequire(resolve('package.json'))
  suite((id) => (id === 'vitest' ? vitest : require(id)))
  return tests
}

async function failureOf({ body }) {
  try {
    await body()
    return undefined
  } catch (error) {
    return String(error)
  }
}

class Runner {
  #suite
  #stryker = (globalThis.__stryker__ ??= {})

  capabilities = () => ({ reloadEnvironment: true })

  async init() {
    this.#suite = await bundle()
  }

  async dryRun() {
    const tests = []
    for (const test of collect(this.#suite)) {
      const start = performance.now()
      this.#stryker.currentTestId = test.id
      const failureMessage = await failureOf(test)
      this.#stryker.currentTestId = undefined
      const [name, timeSpentMs] = [`${test.file}: ${test.name}`, performance.now() - start]
      tests.push({ id: test.id, name, timeSpentMs, status: failureMessage ? 1 : 0, failureMessage })
    }
    return { status: 'complete', tests, mutantCoverage: this.#stryker.mutantCoverage }
  }

  async mutantRun({ activeMutant, testFilter, hitLimit }) {
    Object.assign(this.#stryker, { activeMutant: activeMutant.id, hitCount: 0, hitLimit })
    let tests
    try {
      tests = collect(this.#suite).filter(({ id }) => testFilter?.includes(id) ?? true)
    } catch (error) {
      return { status: 'error', errorMessage: String(error) }
    }
    // A module's own tests are the likeliest to fail, and the first failure ends the run.
    const own = ({ file }) => Number(file === basename(activeMutant.fileName, '.ts'))
    for (const [index, test] of tests.sort((a, b) => own(b) - own(a)).entries()) {
      const failureMessage = await failureOf(test)
      if (this.#stryker.hitCount > hitLimit) return { status: 'timeout', reason: 'Hit limit reached' }
      if (failureMessage)
        return { status: 'killed', failureMessage, killedBy: [test.id], nrOfTests: index + 1 }
    }
    return { status: 'survived', nrOfTests: tests.length }
  }
}

export const strykerPlugins = [{ kind: 'TestRunner', name: 'bundled', injectableClass: Runner }]
