import { CHINESE_STOP_WORDS } from './glossary/nouns.ts'
import type { Concept, Wording } from './ranker.ts'
import { glossary, type Synonyms, userThesaurus } from './thesaurus.ts'
import { HAN, pairs, runs, terms } from './words.ts'

type Dictionary = typeof import('./dictionary.ts')
type Mention = [key: string, wordings: readonly Wording[]]
type Lookup = (key: string) => readonly Wording[]

const MAX_PHRASE_TERMS = 3
const MAX_WORD_LENGTH = 8
/** A pair that straddles two Chinese words is weak evidence, but covers a wrong division. */
const STRADDLING_PAIR = 0.5
const STOP_WORDS = new Set(CHINESE_STOP_WORDS)

const literal = (words: readonly string[], weight = 1): Wording => ({ terms: words, weight })

function englishConcepts(text: string, lookup: Lookup): Mention[] {
  const words = terms(text)
  return words.flatMap((word, at) => {
    const concepts: Mention[] = [[word, [literal([word]), ...lookup(word)]]]
    for (let end = at + 2; end <= Math.min(at + MAX_PHRASE_TERMS, words.length); end++) {
      const phrase = words.slice(at, end).join(' ')
      const wordings = lookup(phrase)
      if (wordings.length > 0) concepts.push([phrase, wordings])
    }
    return concepts
  })
}

/** The cheapest division of `run` into words. */
function divide(run: string, cost: (word: string) => number): string[] {
  const best = [{ cost: 0, words: [] as string[] }]
  for (let end = 1; end <= run.length; end++)
    for (let start = Math.max(0, end - MAX_WORD_LENGTH); start < end; start++) {
      const word = run.slice(start, end)
      const total = best[start]!.cost + cost(word)
      if (total < (best[end]?.cost ?? Infinity))
        best[end] = { cost: total, words: [...best[start]!.words, word] }
    }
  return best.at(-1)!.words
}

function chineseConcepts(written: string, lookup: Lookup, dictionary: Dictionary): Mention[] {
  const run = dictionary.simplified(written)
  // Two software words beat one dictionary compound, whose translation is seldom what a tool says.
  const cost = (word: string) => {
    if (STOP_WORDS.has(word) || lookup(word).length > 0) return word.length === 1 ? 1.2 : 1
    if (word.length === 1) return 2
    return dictionary.translations(word).length > 0 ? 0.6 * word.length : Infinity
  }
  const concepts: Mention[] = []
  let at = 0
  for (const word of divide(run, cost)) {
    const asWritten = written.slice(at, at + word.length)
    const straddling = written.slice(Math.max(0, at - 1), at + 1)
    if (at > 0) concepts.push([`+${straddling}`, [literal([straddling], STRADDLING_PAIR)]])
    at += word.length
    const known = [...lookup(word), ...(asWritten === word ? [] : lookup(asWritten))]
    if (STOP_WORDS.has(word) && known.length === 0) continue
    const spellings = [...new Set([word, asWritten])].map((spelling) => literal(pairs(spelling)))
    concepts.push([word, [...spellings, ...(known.length > 0 ? known : dictionary.translations(word))]])
  }
  return concepts
}

/** What a query says, each thing once, with the other ways in which a tool might say it. */
export async function concepts(query: string, synonyms: Synonyms = {}): Promise<Concept[]> {
  const user = userThesaurus(synonyms)
  const lookup: Lookup = (key) => [...user.get(key), ...glossary().get(key)]
  const { chinese = [], other = [] } = Object.groupBy(runs(query), (run) =>
    HAN.test(run) ? 'chinese' : 'other',
  )
  const found = englishConcepts(other.join(' '), lookup)
  if (chinese.length > 0) {
    const dictionary = await import('./dictionary.ts')
    found.push(...chinese.flatMap((run) => chineseConcepts(run, lookup, dictionary)))
  }
  return [...Map.groupBy(found, ([key]) => key).values()].map((same) => ({
    wordings: same[0]![1],
    mentions: same.length,
  }))
}
