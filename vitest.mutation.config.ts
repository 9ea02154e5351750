import { defineConfig } from 'vitest/config'

// Examples only: Stryker's runner crashes when a fast-check property fails.
export default defineConfig({
  test: { include: ['tests/unit/machines/**/*.test.ts', 'tests/unit/read-only.test.ts'] },
})
