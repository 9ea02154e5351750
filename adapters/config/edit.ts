/** Changes values in a JSONC text with the smallest edits, so comments and unknown keys stay. */
import { isDeepStrictEqual } from 'node:util'
import { applyEdits, createScanner, findNodeAtLocation, modify, type Node, parseTree } from 'jsonc-parser'
import { OPTIONS, type Path } from './jsonc.ts'

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

function nodeAt(text: string, path: Path): Node | undefined {
  const root = parseTree(text, [], OPTIONS)
  return root && findNodeAtLocation(root, path)
}

function commaAfter(text: string, node: Node | undefined): number | undefined {
  if (!node) return undefined
  const scanner = createScanner(text, true)
  scanner.setPosition(node.offset + node.length)
  scanner.scan()
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined
}

/** The library's own removal takes neighbouring comments with it. */
function remove(text: string, path: Path): string {
  const value = nodeAt(text, path)
  const node = value?.parent?.type === 'property' ? value.parent : value
  if (!node) return text
  const siblings = node.parent?.children ?? []
  const comma = commaAfter(text, node) ?? commaAfter(text, siblings[siblings.indexOf(node) - 1])
  const indent = /\r?\n[ \t]*$/.exec(text.slice(0, node.offset))?.[0].length ?? 0
  const ownsLine = /^,?[ \t]*\r?\n/.test(text.slice(node.offset + node.length))
  const offset = node.offset - (ownsLine ? indent : 0)
  return applyEdits(text, [
    { offset, length: node.offset + node.length - offset, content: '' },
    ...(comma === undefined ? [] : [{ offset: comma, length: 1, content: '' }]),
  ])
}

function set(text: string, path: Path, value: unknown, isArrayInsertion = false): string {
  const formattingOptions = { insertSpaces: !/^\t/m.test(text), tabSize: 2 }
  return applyEdits(text, modify(text, path, value, { formattingOptions, isArrayInsertion }))
}

function editList(text: string, path: Path, before: unknown[], after: unknown[]): string {
  const has = (list: unknown[], item: unknown) => list.some((other) => isDeepStrictEqual(other, item))
  const current = [...before]
  for (let index = 0; index < Math.max(current.length, after.length);) {
    const [old, wanted] = [current[index], after[index]]
    if (index >= after.length || (current.length > after.length && !has(after, old))) {
      text = remove(text, [...path, index])
      current.splice(index, 1)
      continue
    }
    const inserts = index >= current.length || (current.length < after.length && !has(current, wanted))
    text = inserts ? set(text, [...path, index], wanted, true) : edit(text, [...path, index], old, wanted)
    current.splice(index++, inserts ? 0 : 1, wanted)
  }
  return text
}

/** `before` is the value as it was understood, so keys that were not understood are never touched. */
export function edit(text: string, path: Path, before: unknown, after: unknown): string {
  if (isDeepStrictEqual(before, after)) return text
  if (after === undefined) return remove(text, path)
  const node = nodeAt(text, path)
  if (node?.type === 'object' && isObject(before) && isObject(after)) {
    const keys = new Set([...Object.keys(before), ...Object.keys(after)])
    return [...keys].reduce((edited, key) => edit(edited, [...path, key], before[key], after[key]), text)
  }
  // Each edit parses the text again, so a very long list is rewritten whole.
  const editable =
    node?.type === 'array' &&
    Array.isArray(before) &&
    Array.isArray(after) &&
    Math.abs(before.length - after.length) < 200
  return editable ? editList(text, path, before, after) : set(text, path, after)
}
