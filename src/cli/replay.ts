import type { Invocation } from './action.ts'
import { Library } from './library.ts'
import { print } from './output.ts'
import { jsonArray, jsonLine, Reader, textWriter } from './timeline.ts'

export async function replay({ args: [id], paths, json }: Invocation) {
  const library = new Library(paths)
  const lines = new Reader().read(library, library.find(id).session)
  await print(json ? jsonArray(lines.map(jsonLine)) : lines.map(textWriter()))
}
