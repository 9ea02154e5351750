import { distance } from 'fastest-levenshtein'
import { stem } from 'porter2'

const STOP_WORDS = new Set(
  `a about also am an and any are as at be been being but by can could did do does for from had has have he her
  his how i if in into is it its just let like may might need needs of on onto or our please s shall she should
  so some something such t than that the their them then there these they this those to tool tools us use used
  using very via want was we were what when where whether which while who whose why will with would you your
  sb sth etc e g`.split(/\s+/),
)

export const HAN = /\p{Script=Han}/u
const RUN = /\p{Script=Han}+|[[\p{L}\p{M}\p{N}]--\p{Script=Han}]+/gv
const CAMEL_HUMP = /(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u
/** The stemmer leaves the s on a word with no vowel, such as PRs. */
const ACRONYM_PLURAL = /(?<=\p{Lu}{2})s$/u

/** Stretches of Chinese, and unbroken words of any other script, as written. */
export function runs(text: string): string[] {
  return text.normalize('NFKC').match(RUN) ?? []
}

/** `getHTTPStatus` is get, http and status. A brand such as `GitHub` also counts whole, as people type it. */
function humps(run: string): string[] {
  const lower = run.toLowerCase()
  if (lower === run) return [run]
  const parts = run
    .replace(ACRONYM_PLURAL, '')
    .split(CAMEL_HUMP)
    .map((part) => part.toLowerCase())
  return parts.length === 2 && run[0] !== lower[0] ? [...parts, lower] : parts
}

/** Overlapping pairs of characters: they match Chinese however its words are divided. */
export function pairs(run: string): string[] {
  if (run.length < 3) return [run]
  return Array.from({ length: run.length - 1 }, (_, at) => run.slice(at, at + 2))
}

/** The index terms of a text: stems without stop words, and pairs for Chinese. */
export function terms(text: string): string[] {
  return runs(text).flatMap((run) =>
    HAN.test(run)
      ? pairs(run)
      : humps(run)
          .filter((word) => !STOP_WORDS.has(word))
          .map((word) => stem(word)),
  )
}

const letters = (text: string) => text.split('').sort().join('')

/** Slips between two spellings, or Infinity past `most`. Two swapped letters are one slip. */
export function typos(typed: string, meant: string, most: number): number {
  if (Math.abs(typed.length - meant.length) > most) return Infinity
  const edits = distance(typed, meant)
  const slips = edits === 2 && letters(typed) === letters(meant) ? 1 : edits
  return slips > most ? Infinity : slips
}
