type Child = Node | string | false | undefined

/** Strings become text nodes, so nothing in a journal is ever parsed as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: Child[]
) {
  const node = document.createElement(tag)
  if (className) node.className = className
  node.append(...children.filter((child) => child !== false && child !== undefined))
  return node
}

export const number = (value: number): string => value.toLocaleString('en-US')
