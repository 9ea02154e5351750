import { join } from 'node:path'
import { defineConfig, type Plugin } from 'vitest/config'
import { OTHER_HOST } from './tests/support/packages.ts'

const MISSING = '\0missing:'

/** Takes every host package from the DSH under test, and never from this checkout. */
const otherHost = (folder: string): Plugin => ({
  name: 'other-host',
  enforce: 'pre',
  async resolveId(id, _importer, options) {
    if (!id.startsWith('@deepseek-ai/')) return undefined
    return (await this.resolve(id, join(folder, 'package.json'), options)) ?? MISSING + id
  },
  // It fails when it is imported, not before: the plugin imports some packages only on demand.
  load: (id) =>
    id.startsWith(MISSING)
      ? `throw new Error(${JSON.stringify(`This DSH has no ${id.slice(MISSING.length)}.`)})`
      : undefined,
})

export default defineConfig({
  plugins: OTHER_HOST ? [otherHost(OTHER_HOST)] : [],
  test: {
    // Cached modules hold resolved paths, which would mix in the packages of an earlier run's DSH.
    ...(OTHER_HOST && { fsModuleCache: false }),
    silent: 'passed-only',
    testTimeout: 60_000,
    hookTimeout: 120_000,
    projects: [
      {
        extends: true,
        test: {
          name: 'node',
          include: [`tests/${OTHER_HOST ? 'host/' : ''}**/*.test.ts`],
          exclude: ['tests/browser/**'],
        },
      },
      {
        extends: true,
        test: { name: 'browser', include: ['tests/browser/**/*.test.ts'], fileParallelism: false },
      },
    ],
  },
})
