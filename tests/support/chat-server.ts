import { once } from 'node:events'
import { createServer } from 'node:http'
import type { IncomingMessage, ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { PrefixCache, tokensOf } from './prefix-cache.ts'
import { toBlocks, toPolicy } from './script.ts'
import type { Reply, Script } from './script.ts'

interface ChatBody {
  model: string
  messages: { role: string; content: string }[]
  tools?: { function: { name: string; description: string; parameters: object } }[]
}

export type ChatRequest = ReturnType<typeof readRequest>

function readRequest({ model, messages, tools = [] }: ChatBody, cache: PrefixCache) {
  const textsOf = (role: string) => messages.filter((one) => one.role === role).map((one) => one.content)
  const system = textsOf('system').join('\n')
  const history = messages.filter((one) => one.role !== 'system')
  return {
    model,
    system,
    tools,
    toolNames: tools.map((tool) => tool.function.name),
    messages: history,
    /** The text of each tool result so far. */
    results: textsOf('tool'),
    usage: cache.bill(model, system, tools, history),
  }
}

function toEvents(reply: Reply, { inputTokens, cacheReadTokens }: ChatRequest['usage']) {
  const blocks = toBlocks(reply)
  const deltas = blocks.map((block, index) => {
    if (block.type === 'text') return { content: block.text }
    const { id, name } = block
    return { tool_calls: [{ index, id, type: 'function', function: { name, arguments: block.arguments } }] }
  })
  const usage = {
    prompt_tokens: inputTokens + cacheReadTokens,
    prompt_cache_hit_tokens: cacheReadTokens,
    completion_tokens: tokensOf(blocks),
  }
  const chunks = [
    ...deltas.map((delta) => ({ choices: [{ delta }] })),
    { choices: [{ delta: {}, finish_reason: blocks[0]?.type === 'text' ? 'stop' : 'tool_calls' }], usage },
  ]
  return [...chunks.map((chunk) => JSON.stringify(chunk)), '[DONE]']
    .map((data) => `data: ${data}\n\n`)
    .join('')
}

/** A scripted model behind DeepSeek's chat-completions protocol, on loopback. */
export class ChatServer {
  /** The agent's requests, without those for a title or a summary. */
  readonly requests: ChatRequest[] = []
  readonly cache = new PrefixCache()
  #policy = toPolicy<ChatRequest>([])
  #server = createServer((request, response) => {
    // DSH does not retry a 400, so a script's error ends the run at once and shows in its output.
    this.#answer(request, response).catch((error) =>
      response.writeHead(400).end(JSON.stringify({ error: { message: String(error) } })),
    )
  })

  get url() {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`
  }

  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening')
  }

  follow(script: Script<ChatRequest>) {
    this.#policy = toPolicy(script)
  }

  close() {
    this.#server.close()
    this.#server.closeAllConnections()
  }

  async #answer(incoming: IncomingMessage, response: ServerResponse) {
    if (!incoming.url?.endsWith('/chat/completions'))
      throw new Error(`nothing is scripted for ${incoming.url}`)
    const request = readRequest((await json(incoming)) as ChatBody, this.cache)
    const isAside = request.tools.length === 0 || 'x-deepseek-harness-compact' in incoming.headers
    if (!isAside) this.requests.push(request)
    const events = toEvents(isAside ? 'Scripted session' : await this.#policy(request), request.usage)
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events)
  }
}
