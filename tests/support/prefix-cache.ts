export const BYTES_PER_TOKEN = 4.2

const tokensIn = (bytes: number) => Math.round(bytes / BYTES_PER_TOKEN)

/** Estimated tokens of a text, or of anything else as compact JSON. */
export const tokensOf = (value: unknown) =>
  tokensIn(Buffer.byteLength(typeof value === 'string' ? value : JSON.stringify(value)))

function sharedPrefixLength(a: Buffer, b: Buffer) {
  let shared = 0
  let limit = Math.min(a.length, b.length)
  while (shared < limit) {
    const middle = Math.ceil((shared + limit) / 2)
    if (a.compare(b, shared, middle, shared, middle) === 0) shared = middle
    else limit = middle - 1
  }
  return shared
}

/** A provider's prompt cache: the longest prefix that the same route has seen before is a hit. */
export class PrefixCache {
  #prompts = new Map<string, Buffer[]>()

  /** As on the real host, `inputTokens` excludes cache reads. */
  bill(route: string, system: string, tools: object[], history: object[]) {
    const prompt = Buffer.from(system + [tools, ...history].map((part) => JSON.stringify(part)).join(''))
    const kept = [prompt]
    let hit = 0
    for (const earlier of this.#prompts.get(route) ?? []) {
      const shared = sharedPrefixLength(earlier, prompt)
      hit = Math.max(hit, shared)
      if (shared < earlier.length) kept.push(earlier)
    }
    this.#prompts.set(route, kept)
    return { inputTokens: tokensIn(prompt.length) - tokensIn(hit), cacheReadTokens: tokensIn(hit) }
  }

  expire() {
    this.#prompts.clear()
  }
}
