import type { SearchEntry } from './entry.ts'
import { FIELD_WEIGHTS, FIELDS, fieldTerms } from './fields.ts'
import { typos } from './words.ts'

/** One way to say a concept: terms that count in full only when they occur together. */
export interface Wording {
  readonly terms: readonly string[]
  readonly weight: number
}

/** One thing that the query says. A tool scores only its best wording, so synonyms do not pile up. */
export interface Concept {
  /** The query's own wording comes first. */
  readonly wordings: readonly Wording[]
  readonly mentions: number
}

const SATURATION = 1.2
const LENGTH_PENALTY = 0.75
const REPETITION = 0.7
/** Favours a tool that matches many of the query's concepts over one that matches a single rare word. */
const BREADTH = 0.3
const LOOKALIKE = 0.5
/** How much a tool gains when the query accounts for every word of its name. */
const NAME_COVERAGE = 0.5

interface Posting {
  readonly tool: number
  /** Occurrences, weighted by field and field length. */
  frequency: number
  /** The part of the tool's name that this term makes up. */
  nameShare: number
}

/** BM25F over a fixed list of tools. */
export class Ranker {
  readonly #size: number
  /** All zero between calls. */
  readonly #scratch: readonly [Float64Array, Float64Array]
  readonly #postings = new Map<string, Posting[]>()
  readonly #byInitial: Map<string, string[]>

  constructor(entries: readonly SearchEntry[]) {
    this.#size = entries.length
    this.#scratch = [this.#zeros(), this.#zeros()]
    const tools = entries.map(fieldTerms)
    const averages = FIELDS.map((_, field) => {
      const lengths = tools.map((fields) => fields[field]!.length).filter(Boolean)
      return lengths.reduce((sum, length) => sum + length, 0) / lengths.length
    })
    tools.forEach((fields, tool) =>
      fields.forEach((words, field) => {
        const weight =
          FIELD_WEIGHTS[FIELDS[field]!] /
          (1 - LENGTH_PENALTY + (LENGTH_PENALTY * words.length) / averages[field]!)
        for (const term of words) {
          const posting = this.#posting(term, tool)
          posting.frequency += weight
          if (FIELDS[field] === 'name') posting.nameShare += 1 / words.length
        }
      }),
    )
    this.#byInitial = Map.groupBy(this.#postings.keys(), (term) => term.charAt(0))
  }

  #posting(term: string, tool: number): Posting {
    let postings = this.#postings.get(term)
    if (!postings) this.#postings.set(term, (postings = []))
    if (postings.at(-1)?.tool !== tool) postings.push({ tool, frequency: 0, nameShare: 0 })
    return postings.at(-1)!
  }

  #holders(term: string): readonly Posting[] {
    return this.#postings.get(term) ?? []
  }

  #rarity(holders: number): number {
    return Math.log(1 + (this.#size - holders + 0.5) / (holders + 0.5))
  }

  /** Longer terms that begin with the query's word, and near spellings of a word that nothing else explains. */
  #lookalikes(wordings: readonly Wording[]): Wording[] {
    const [word = '', ...more] = wordings[0]?.terms ?? []
    if (word.length < 4 || more.length > 0) return []
    const isUnknown = word.length > 4 && wordings.length === 1 && !this.#postings.has(word)
    return (this.#byInitial.get(word.charAt(0)) ?? [])
      .filter((term) => term !== word && (term.startsWith(word) || (isUnknown && typos(word, term, 1) === 1)))
      .map((term) => ({ terms: [term], weight: LOOKALIKE }))
  }

  /** Raises each tool's entry in `best` to the score of its best wording. */
  #match(wordings: readonly Wording[], best: Float64Array): void {
    const [sum, matched] = this.#scratch
    const spread = ({ terms }: Wording) => Math.min(...terms.map((term) => this.#holders(term).length))
    const commonest = this.#rarity(Math.max(...wordings.map(spread)))
    for (const { terms, weight } of wordings) {
      const lists = terms.map((term) => this.#holders(term))
      for (const postings of lists) {
        // A rare way to say a common thing is less telling than its own rarity suggests.
        const own = this.#rarity(postings.length)
        const rarity = (own + Math.min(own, commonest)) / 2
        for (const { tool, frequency } of postings) {
          sum[tool]! += (rarity * frequency) / (SATURATION + frequency)
          matched[tool]!++
        }
      }
      const scale = weight / terms.length ** 1.5
      for (const postings of lists)
        for (const { tool } of postings) {
          best[tool] = Math.max(best[tool]!, scale * sum[tool]! * matched[tool]!)
          sum[tool] = matched[tool] = 0
        }
    }
  }

  /** For each tool, the part of its name that the wordings account for. */
  #nameCoverage(wordings: readonly Wording[]): Float64Array {
    const weights = new Map<string, number>()
    for (const { terms, weight } of wordings)
      for (const term of terms) weights.set(term, Math.max(weights.get(term) ?? 0, weight))
    const coverage = this.#zeros()
    for (const [term, weight] of weights)
      for (const { tool, nameShare } of this.#holders(term)) coverage[tool]! += weight * nameShare
    return coverage
  }

  #zeros(): Float64Array {
    return new Float64Array(this.#size)
  }

  /** One score for each tool, in the order given; 0 where nothing matches. */
  score(concepts: readonly Concept[]): Float64Array {
    const [total, best, breadth] = [this.#zeros(), this.#zeros(), this.#zeros()]
    for (const { wordings, mentions } of concepts) {
      this.#match([...wordings, ...this.#lookalikes(wordings)], best.fill(0))
      const stress = 1 + REPETITION * Math.log(mentions)
      for (let tool = 0; tool < best.length; tool++) {
        if (best[tool] === 0) continue
        total[tool]! += stress * best[tool]!
        breadth[tool]!++
      }
    }
    const coverage = this.#nameCoverage(concepts.flatMap(({ wordings }) => wordings))
    return total.map(
      (score, tool) =>
        score && score * breadth[tool]! ** BREADTH * (1 + NAME_COVERAGE * coverage[tool]! ** 2),
    )
  }
}
