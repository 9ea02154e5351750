import { createHash } from 'node:crypto'
import { SCRIPT, STYLES } from './assets.generated.ts'
import type { ReportData } from './data.ts'

const hash = (text: string) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`

/** One file that loads nothing. Foreign text is only in the JSON, where no `<` is left to end the element. */
export function reportHtml(data: ReportData): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${hash(SCRIPT)}; style-src ${hash(STYLES)}">
<title>quartermaster report</title>
<style>${STYLES}</style>
</head>
<body>
<noscript>This report needs JavaScript. "quartermaster replay" prints the same session as text.</noscript>
<script type="application/json" id="data">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>
<script>${SCRIPT}</script>
</body>
</html>
`
}
