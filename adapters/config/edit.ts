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

/** An item's text, with the comment lines right above it. */
function spanOf(text: string, path: Path) {
  const { offset, length } = nodeAt(text, path)!
  const lines = text.slice(0, offset).split('\n')
  const ownsLine = lines.at(-1)!.trim() === ''
  let start = offset
  for (let above = lines.length - 2; ownsLine && /^\s*\/\/(?!.*\*\/)/.test(lines[above] ?? ''); above--)
    start = text.lastIndexOf(lines[above]!.trim(), start - 1)
  return { offset: start, length: offset + length - start, content: text.slice(start, offset + length) }
}

/** Items move as text, so their comments and unknown keys go with them. */
function swap(text: string, first: Path, second: Path): string {
  const [a, b] = [spanOf(text, first), spanOf(text, second)]
  return applyEdits(text, [
    { ...a, content: b.content },
    { ...b, content: a.content },
  ])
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
    const later = current.findIndex((item, at) => at >= index && isDeepStrictEqual(item, wanted))
    if (later > index) {
      text = swap(text, [...path, index], [...path, later])
      current[later] = old
      current[index++] = wanted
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
    // Maps, because a key may be called `constructor`.
    const [was, is] = [new Map(Object.entries(before)), new Map(Object.entries(after))]
    const keys = new Set([...was.keys(), ...is.keys()])
    return [...keys].reduce((edited, key) => edit(edited, [...path, key], was.get(key), is.get(key)), text)
  }
  // Each edit parses the text again, so a very long list is rewritten whole.
  const editable =
    node?.type === 'array' &&
    Array.isArray(before) &&
    Array.isArray(after) &&
    Math.abs(before.length - after.length) < 200
  return editable ? editList(text, path, before, after) : set(text, path, after)
}
