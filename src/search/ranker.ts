import { namespace, type SearchEntry, shortName } from './entry.ts'
import { asList, asObject, asText, isObject } from './schema.ts'
import { terms } from './words.ts'

/** One way to say a concept: terms that count in full only when they occur together. */
export interface Wording {
  readonly terms: readonly string[]
  readonly weight: number
}

/** One thing that the query says. A tool scores only its best wording, so synonyms do not pile up. */
export type Concept = readonly Wording[]

export const FIELD_WEIGHTS = { name: 3, group: 2, lead: 1.2, detail: 0.6, parameters: 0.5, notes: 0.3 }
const SATURATION = 1.2
const LENGTH_PENALTY = 0.6
/** How much a tool gains when the query accounts for every word of its name. */
const NAME_COVERAGE = 0.4
const MAX_FIELD_LENGTH = 4000
const MAX_SCHEMA_DEPTH = 6

type Field = keyof typeof FIELD_WEIGHTS
const FIELDS = Object.keys(FIELD_WEIGHTS) as Field[]

function parameterTexts(schema: unknown, depth: number, names: string[], notes: string[]): void {
  if (!isObject(schema) || depth > MAX_SCHEMA_DEPTH) return
  const properties = asObject(schema.properties)
  names.push(Object.keys(properties).join(' '), asList(schema.enum).map(asText).join(' '))
  notes.push(asText(schema.description))
  const members = [Object.values(properties), schema.items, schema.anyOf, schema.oneOf, schema.allOf].flat()
  for (const member of members) parameterTexts(member, depth + 1, names, notes)
}

export function fieldTexts({ name, group, description, parameters }: SearchEntry): Record<Field, string> {
  const names: string[] = []
  const notes: string[] = []
  parameterTexts(parameters, 0, names, notes)
  const leadEnd = description.search(/\S[.!?]\s|\S[。\n]|$/) + 1
  return {
    name: shortName(name),
    group: [...new Set([group, namespace(name)])].join(' '),
    lead: description.slice(0, leadEnd),
    detail: description.slice(leadEnd),
    parameters: names.join(' '),
    notes: notes.join(' '),
  }
}

const analysed = new WeakMap<SearchEntry, string[][]>()

function fieldTerms(entry: SearchEntry): string[][] {
  let fields = analysed.get(entry)
  if (!fields) {
    const texts = fieldTexts(entry)
    fields = FIELDS.map((field) => terms(texts[field].slice(0, MAX_FIELD_LENGTH)))
    analysed.set(entry, fields)
  }
  return fields
}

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
  readonly #postings = new Map<string, Posting[]>()

  constructor(entries: readonly SearchEntry[]) {
    this.#size = entries.length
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
  }

  #posting(term: string, tool: number): Posting {
    let postings = this.#postings.get(term)
    if (!postings) this.#postings.set(term, (postings = []))
    if (postings.at(-1)?.tool !== tool) postings.push({ tool, frequency: 0, nameShare: 0 })
    return postings.at(-1)!
  }

  /** One score for each tool, in the order given; 0 where nothing matches. */
  score(concepts: readonly Concept[]): Float64Array {
    const buffer = () => new Float64Array(this.#size)
    const [total, best, sum, matched, coverage] = [buffer(), buffer(), buffer(), buffer(), buffer()]
    const credit = new Map<string, number>()
    for (const concept of concepts) {
      best.fill(0)
      for (const { terms, weight } of concept) {
        const lists = terms.map((term) => this.#postings.get(term) ?? [])
        for (const postings of lists) {
          const rarity = Math.log(1 + (this.#size - postings.length + 0.5) / (postings.length + 0.5))
          for (const { tool, frequency } of postings) {
            sum[tool]! += (rarity * frequency) / (SATURATION + frequency)
            matched[tool]!++
          }
        }
        for (const postings of lists)
          for (const { tool } of postings) {
            const score = (weight * sum[tool]! * (matched[tool]! / terms.length)) / Math.sqrt(terms.length)
            if (score > best[tool]!) {
              total[tool]! += score - best[tool]!
              best[tool] = score
            }
            sum[tool] = matched[tool] = 0
          }
        for (const term of terms) credit.set(term, Math.max(credit.get(term) ?? 0, Math.min(weight, 1)))
      }
    }
    for (const [term, weight] of credit)
      for (const { tool, nameShare } of this.#postings.get(term) ?? []) coverage[tool]! += weight * nameShare
    return total.map((score, tool) => score * (1 + NAME_COVERAGE * coverage[tool]! ** 2))
  }
}
