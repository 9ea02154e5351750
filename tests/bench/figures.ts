export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0)

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN

export const whole = (value: number) => Math.round(value).toLocaleString('en')

/** Prints rows with the same keys as a Markdown table. */
export function printTable(title: string, rows: Record<string, string | number>[]) {
  const heads = Object.keys(rows[0] ?? {})
  const line = (cells: (string | number)[]) => `| ${cells.join(' | ')} |`
  const body = rows.map((row) => line(Object.values(row)))
  console.log([`${title}\n`, line(heads), `|${'---|'.repeat(heads.length)}`, ...body, ''].join('\n'))
}
