import { NOUNS } from './glossary/nouns.ts'
import { VERBS } from './glossary/verbs.ts'
import type { Wording } from './ranker.ts'
import { HAN, terms } from './words.ts'

export type Synonyms = Readonly<Record<string, readonly string[]>>

const WEIGHT = { user: 1, translation: 1, otherTranslation: 0.7, synonym: 0.75, chineseSynonym: 0.55 }

/** Other wordings of a word or phrase. Keys are Chinese words, or terms joined by spaces. */
export class Thesaurus {
  readonly #wordings = new Map<string, Wording[]>()

  add(phrase: string, other: string, weight: number): void {
    const key = HAN.test(phrase) ? phrase.trim() : terms(phrase).join(' ')
    const wording = { terms: terms(other), weight }
    if (key && wording.terms.length > 0) this.#wordings.set(key, [...this.get(key), wording])
  }

  get(key: string): readonly Wording[] {
    return this.#wordings.get(key) ?? []
  }
}

function readGlossary(): Thesaurus {
  const thesaurus = new Thesaurus()
  for (const row of (VERBS + NOUNS).split('\n').filter(Boolean)) {
    const [left = '', right = ''] = row.split('|')
    const english = left.split(',')
    const chinese = right.split(' ').filter(Boolean)
    english.forEach((word, at) => {
      for (const other of english) if (other !== word) thesaurus.add(word, other, WEIGHT.synonym)
      for (const other of chinese) {
        thesaurus.add(other, word, at === 0 ? WEIGHT.translation : WEIGHT.otherTranslation)
        if (other.length > 1) thesaurus.add(word, other, WEIGHT.chineseSynonym)
      }
    })
    for (const word of chinese)
      for (const other of chinese)
        if (other !== word && other.length > 1) thesaurus.add(word, other, WEIGHT.chineseSynonym)
  }
  return thesaurus
}

let general: Thesaurus | undefined
export const glossary = () => (general ??= readGlossary())

/** Users' synonyms work both ways, since nobody should have to remember which side is the key. */
export function userThesaurus(synonyms: Synonyms): Thesaurus {
  const thesaurus = new Thesaurus()
  for (const [word, others] of Object.entries(synonyms))
    for (const other of others) {
      thesaurus.add(word, other, WEIGHT.user)
      thesaurus.add(other, word, WEIGHT.user)
    }
  return thesaurus
}
