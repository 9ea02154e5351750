import { defineConfig } from 'vitest/config'

// Examples only: Stryker's vitest runner crashes when a fast-check property fails.
// The machines are pure, so their test files can share one worker.
export default defineConfig({
  test: { include: ['tests/unit/machines/**/*.test.ts', 'tests/unit/read-only.test.ts'], isolate: false },
})
