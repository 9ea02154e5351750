import { SIMPLIFIED, TRADITIONAL, TRANSLATIONS } from './dictionary.generated.ts'
import type { Wording } from './ranker.ts'

const FIRST_SENSE = 0.8
const LATER_SENSE = 0.65
/** A lone character has many meanings and is often a piece of a word that we failed to find. */
const LONE_CHARACTER = 0.5

const senses = new Map(TRANSLATIONS.split('\n').map((row) => row.split(':') as [string, string]))

export function translations(word: string): Wording[] {
  return (senses.get(word)?.split(',') ?? []).map((sense, at) => ({
    terms: sense.split(' '),
    weight: (at === 0 ? FIRST_SENSE : LATER_SENSE) * (word.length === 1 ? LONE_CHARACTER : 1),
  }))
}

export function simplified(text: string): string {
  return text.replace(/./g, (character) => SIMPLIFIED[TRADITIONAL.indexOf(character)] ?? character)
}
