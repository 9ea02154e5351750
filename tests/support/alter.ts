/* oxlint-disable typescript/no-explicit-any */
type Method = (...args: any[]) => any

/**
 * Replaces methods of one real host object, to break it or to give it another version's shape.
 * Each change gets the real method, bound to the caller's context, and returns the new one or nothing.
 */
export function alter(target: object, changes: Record<string, (real: Method) => Method | undefined>) {
  const raw = (target as any)[Symbol.for('cordis.original')] ?? target
  for (const [name, change] of Object.entries(changes)) {
    const real = raw[name]
    raw[name] =
      change(real) &&
      function (this: object, ...args: unknown[]) {
        return change(real?.bind(this))!(...args)
      }
  }
}
