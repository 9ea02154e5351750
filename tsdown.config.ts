import { defineConfig } from 'tsdown'

// Libraries are bundled: the plugin then installs without a registry and loads from a few files.
export default defineConfig({
  entry: { index: 'src/index.ts', cli: 'src/cli.ts', 'tool-groups': 'src/tool-groups.ts' },
  outDir: 'lib',
  fixedExtension: false,
  dts: false,
  deps: { neverBundle: [/^@deepseek-ai\//], onlyBundle: false },
  inputOptions: { resolve: { mainFields: ['module', 'main'] } },
})
