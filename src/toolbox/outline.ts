/** A skill's Markdown as numbered sections, so that the model can read only the part that it needs. */

export interface Section {
  /** Such as `2.1`. What precedes the first heading is `0`. */
  number: string
  title: string
  /** From the heading to the next one that is not below it. */
  text: string
}

function* headings(lines: string[]): Generator<{ line: number; level: number; title: string }> {
  let fence = ''
  for (const [line, text] of lines.entries()) {
    const [, marks = '', rest = ''] = /^\s*(`{3,}(?!.*`)|~{3,})(.*)/.exec(text) ?? []
    if (fence) fence = marks.startsWith(fence) && rest.trim() === '' ? '' : fence
    else if (marks) fence = marks
    else {
      const [, hashes, title = ''] = /^ {0,3}(#{1,6})[ \t](.*)/.exec(text) ?? []
      if (hashes) yield { line, level: hashes.length, title: title.replace(/ #+ *$/, '').trim() }
    }
  }
}

export function sectionsOf(markdown: string): Section[] {
  const lines = markdown.split(/\r?\n/)
  const found = [...headings(lines)]
  // A lone title over everything is no section: it would put "1." before every number.
  const hasTitle = found.length > 1 && found.slice(1).every(({ level }) => level > found[0]!.level)
  const heads = found.slice(hasTitle ? 1 : 0)
  const textOf = (from: number, to?: number) => lines.slice(from, to).join('\n').trim()

  const open = [{ level: 0, number: '', children: 0, line: 0, section: { number: '', title: '', text: '' } }]
  const close = (level: number, line?: number) => {
    while (open.at(-1)!.level >= level) {
      const ended = open.pop()!
      ended.section.text = textOf(ended.line, line)
    }
  }
  const sections = heads.map(({ line, level, title }) => {
    close(level, line)
    const parent = open.at(-1)!
    const section = { number: `${parent.number}${++parent.children}`, title, text: '' }
    open.push({ level, number: `${section.number}.`, children: 0, line, section })
    return section
  })
  close(1)
  const opening = textOf(0, heads[0]?.line)
  return opening ? [{ number: '0', title: 'Opening', text: opening }, ...sections] : sections
}

/** By number, or else by title. */
export function findSection(sections: Section[], asked: string): Section | undefined {
  const wanted = asked.trim().toLowerCase()
  return (
    sections.find(({ number }) => number === wanted.replace(/\.$/, '')) ??
    sections.find(({ title }) => title.toLowerCase() === wanted)
  )
}
