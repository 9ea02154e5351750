import type { SearchEntry } from './entry.ts'
import { Names } from './names.ts'
import { Ranker } from './ranker.ts'
import { terms } from './words.ts'

export type { SearchEntry }

export interface SearchOptions {
  readonly limit: number
  readonly allow?: (name: string) => boolean
  readonly synonyms?: Readonly<Record<string, readonly string[]>>
  readonly uses?: (name: string) => number
}

export interface SearchHit {
  readonly name: string
  readonly score: number
  readonly named: boolean
}

export class SearchIndex {
  #entries: readonly SearchEntry[] = []
  #built?: { names: Names; ranker: Ranker } | undefined

  sync(entries: readonly SearchEntry[]): void {
    if (entries.length === this.#entries.length && entries.every((entry, at) => entry === this.#entries[at]))
      return
    this.#entries = [...entries]
    this.#built = undefined
  }

  async search(query: string, { limit, allow = () => true }: SearchOptions): Promise<SearchHit[]> {
    const { names, ranker } = (this.#built ??= {
      names: new Names(this.#entries),
      ranker: new Ranker(this.#entries),
    })
    const named = names.find(query, ({ name }) => allow(name))
    const scores = ranker.score(terms(query).map((term) => [{ terms: [term], weight: 1 }]))
    return this.#entries
      .map((entry, at) => ({ name: entry.name, score: scores[at]!, named: named.has(entry) }))
      .filter((hit) => hit.named || (hit.score > 0 && allow(hit.name)))
      .sort((a, b) => Number(b.named) - Number(a.named) || b.score - a.score)
      .slice(0, Math.max(limit, named.size))
  }
}

/** How many of the leading hits are worth a full signature. */
export function confident(hits: readonly SearchHit[]): number {
  const named = hits.filter((hit) => hit.named).length
  return named || hits.slice(0, 3).filter((hit) => hit.score >= 0.75 * hits[0]!.score).length
}
