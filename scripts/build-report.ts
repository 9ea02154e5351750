// Bundles the report page's script and styles into a module, so that a report is one file.
import { readFileSync, writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { Rolldown } from 'tsdown'

const pathOf = (name: string) => fileURLToPath(new URL(`../src/report/${name}`, import.meta.url))

const { output } = await Rolldown.build({
  input: pathOf('page.ts'),
  platform: 'browser',
  write: false,
  output: { format: 'iife', minify: true },
})
const styles = [fileURLToPath(import.meta.resolve('uplot/dist/uPlot.min.css')), pathOf('page.css')]

const assets = {
  SCRIPT: `/*! Includes uPlot, © Leon Sorokin, MIT licence. */${output[0].code}`,
  // Browsers read CRLF as LF, which would break the page's hash of its styles.
  STYLES: styles.map((path) => readFileSync(path, 'utf8').replace(/\s+/g, ' ')).join(''),
}
const lines = Object.entries(assets).map(
  ([name, text]) => `export const ${name}: string = ${JSON.stringify(text)}\n`,
)
writeFileSync(pathOf('assets.generated.ts'), lines.join(''))
