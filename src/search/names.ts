import { namespace, type SearchEntry, shortName } from './entry.ts'
import { typos } from './words.ts'

/** Plain words that fit more tools than this describe a job; they do not name a tool. */
const MAX_PLAIN_CANDIDATES = 3
const MIN_TYPO_LENGTH = 6
const TWO_TYPOS_LENGTH = 14

const TOKEN = /[[\p{L}\p{N}_.:\/\-]--\p{Script=Han}]+/gv
const IDENTIFIER = /[\p{L}\p{N}][_.:/-]+[\p{L}\p{N}]|\p{Ll}\p{Lu}/u
/** Hyphens, dots and slashes also occur in prose and paths, where a near miss is a coincidence. */
const SURELY_IDENTIFIER = /_|\p{Ll}\p{Lu}/u

/** The same for every usual spelling: snake, kebab, camel, dotted or spaced. */
export const spelling = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')

type Allow = (entry: SearchEntry) => boolean

/** Finds the tools that a query asks for by name. */
export class Names {
  readonly #bySpelling = new Map<string, SearchEntry[]>()
  readonly #byLength: Map<number, string[]>

  constructor(entries: readonly SearchEntry[]) {
    for (const entry of entries) {
      const { name, group } = entry
      const short = shortName(name)
      for (const key of new Set([name, short, namespace(name) + short, group + short].map(spelling))) {
        const holders = this.#bySpelling.get(key)
        if (holders) holders.push(entry)
        else if (key) this.#bySpelling.set(key, [entry])
      }
    }
    this.#byLength = Map.groupBy(this.#bySpelling.keys(), (key) => key.length)
  }

  find(query: string, allow: Allow): Set<SearchEntry> {
    const tokens: string[] = query.match(TOKEN) ?? []
    const alone = tokens.length === 1
    const identified = tokens
      .filter((token) => IDENTIFIER.test(token))
      .flatMap((token) => this.#identified(token, alone || SURELY_IDENTIFIER.test(token), allow))
    const plain = (text: string) => {
      const found = IDENTIFIER.test(text) && !/\s/.test(text.trim()) ? [] : this.#exact(text, allow)
      return found.length <= MAX_PLAIN_CANDIDATES ? found : found.filter(({ name }) => name === text.trim())
    }
    // A plain word is a name only in a list of names, or every "read" in a sentence would be one.
    const list = (items: readonly string[]) =>
      items.every((item) => IDENTIFIER.test(item) || plain(item).length > 0) ? items.flatMap(plain) : []
    const spaced = plain(query)
    const listed =
      spaced.length > 0 ? spaced : list(query.split(/[,;，、；\n]/).filter((item) => item.trim()))
    const words =
      listed.length > 0 ? [] : list(query.trim().split(/\s+/)).filter(({ name }) => tokens.includes(name))
    return new Set([...identified, ...listed, ...words])
  }

  #exact(text: string, allow: Allow): SearchEntry[] {
    return this.#bySpelling.get(spelling(text))?.filter(allow) ?? []
  }

  #identified(token: string, forgiveTypos: boolean, allow: Allow): SearchEntry[] {
    const exact = this.#exact(token, allow)
    if (exact.length > 0) return exact
    const near = forgiveTypos ? this.#near(spelling(token), allow) : []
    if (near.length > 0) return near
    // A prefix that we do not know, as in `functions.read_file` or a misremembered server.
    const rest = token.replace(/^(?:mcp__)?.+?(?:__|[.:/])/, '')
    return rest !== token && SURELY_IDENTIFIER.test(rest) ? this.#identified(rest, false, allow) : []
  }

  #near(typed: string, allow: Allow): SearchEntry[] {
    if (typed.length < MIN_TYPO_LENGTH) return []
    const found: SearchEntry[][] = [[], []]
    const slack = typed.length < TWO_TYPOS_LENGTH ? 1 : 2
    for (let length = typed.length - slack; length <= typed.length + slack; length++)
      for (const key of this.#byLength.get(length) ?? []) {
        const slips = typos(typed, key, slack)
        if (slips <= slack) found[slips - 1]?.push(...this.#exact(key, allow))
      }
    return found.find((entries) => entries.length > 0) ?? []
  }
}
