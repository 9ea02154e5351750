/** A plugin for the real DSH that registers the test tools in its config. */
import type { Context } from '@deepseek-ai/cordis'
import { defineTestTool, type TestTool } from './tools.ts'

export const inject = ['tools']

export function apply(ctx: Context, { tools }: { tools: (string | TestTool)[] }) {
  for (const tool of tools) ctx.tools.register(defineTestTool(tool, []))
}
