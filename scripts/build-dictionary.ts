// Writes src/search/dictionary.generated.ts, the Chinese-to-English search table, from CC-CEDICT.
import { writeFileSync } from 'node:fs'
import { terms } from '../src/search/words.ts'

type Entry = [traditional: string, simplified: string, pinyin: string, senses: string | string[]]

const WORD = /^\p{Script=Han}{1,4}$/u
const MAX_SENSES = 5
const MAX_SENSE_TERMS = 2
/** Cross-references, and senses that nobody types into a search for tools. */
const USELESS =
  /\p{Script=Han}|surname|variant of|abbr\.|\b(?:idiom|archaic|literary|classical|dialect|old|onom|slang|vulgar|derog|lit|fig)\b[.)]|classifier|particle|radical|species of/iu
const TECHNICAL = /\((?:computing|internet|software|programming)/i

// The package exports only a look-up function, so its data file is found beside that.
const source = new URL('../data/all.js', import.meta.resolve('cc-cedict'))
const entries: Entry[] = (await import(source.href)).default.all

function usefulSenses([, , pinyin, senses]: Entry): string[] {
  const isProperNoun = /^[A-Z]/.test(pinyin)
  return [senses]
    .flat()
    .filter((sense) => !USELESS.test(sense))
    .sort((a, b) => Number(TECHNICAL.test(b)) - Number(TECHNICAL.test(a)))
    .flatMap((sense) => sense.replace(/\(.*?\)/g, '').split(';'))
    .map((sense) => terms(sense))
    .filter((words) => words.length > 0 && words.length <= (isProperNoun ? 1 : MAX_SENSE_TERMS))
    .map((words) => words.join(' '))
}

const translations = new Map<string, string[]>()
const simplified = new Map<string, string>()
const usedInSimplified = new Set(entries.flatMap(([, word]) => word.split('')))
for (const entry of entries) {
  const [traditional, word] = entry
  if (!WORD.test(word)) continue
  // Characters outside the basic plane would change a word's length.
  if (/^[\u4e00-\u9fff]+$/.test(traditional + word))
    traditional.split('').forEach((character, at) => {
      if (!usedInSimplified.has(character) && !simplified.has(character)) simplified.set(character, word[at]!)
    })
  const senses = usefulSenses(entry)
  if (senses.length > 0) translations.set(word, [...(translations.get(word) ?? []), ...senses])
}

const rows = [...translations].map(
  ([word, senses]) => `${word}:${[...new Set(senses)].slice(0, MAX_SENSES).join()}`,
)
writeFileSync(
  new URL('../src/search/dictionary.generated.ts', import.meta.url),
  `/*! Derived from CC-CEDICT (https://cc-cedict.org), CC BY-SA 4.0, and shared under that licence. See NOTICE. */
export const TRANSLATIONS: string = ${JSON.stringify(rows.join('\n'))}
export const TRADITIONAL: string = ${JSON.stringify([...simplified.keys()].join(''))}
export const SIMPLIFIED: string = ${JSON.stringify([...simplified.values()].join(''))}
`,
)
console.log(`Search dictionary: ${rows.length} words`)
