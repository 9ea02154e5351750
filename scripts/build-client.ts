// Bundles the panel and the badge as DSH's module loader wants them: one CommonJS file inside a loader call.
import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { build } from 'tsdown'
import manifest from '../package.json' with { type: 'json' }

await build({
  config: false,
  entry: { client: 'src/panel/client/index.tsx' },
  outDir: 'lib',
  outExtensions: () => ({ js: '.js' }),
  format: 'cjs',
  inputOptions: { platform: 'browser' },
  target: 'es2023',
  clean: false,
  dts: false,
  logLevel: 'warn',
  // The page provides these.
  deps: { neverBundle: [/^react($|\/)/, '@deepseek-ai/dsh-client-ui-primitives'] },
  plugins: [
    {
      name: 'stylesheets as text',
      resolveId: {
        filter: { id: /\.css$/ },
        handler: (source, importer = '') => `${resolve(importer, '..', source)}.text`,
      },
      load: {
        filter: { id: /\.css\.text$/ },
        handler: (id) => ({ code: readFileSync(id.slice(0, -'.text'.length), 'utf8'), moduleType: 'text' }),
      },
    },
  ],
  // A throw that reaches DSH's loader replaces its whole UI with an error page.
  banner: `window.__ModuleLoader__.load({ id: ${JSON.stringify(manifest.name)}, factory(require) {
const exports = {}
try {`,
  footer: `} catch (error) {
console.error('quartermaster: the panel could not load', error)
return { apply() {} }
}
return exports
} })`,
})
