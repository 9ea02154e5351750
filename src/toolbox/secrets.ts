/**
 * Which of a server's settings are secret, and taking them out of whatever the server says.
 * Not all can go: with its folder or the word "production" blanked out, a result would be useless.
 */
import { unescape } from 'node:querystring'
import type { Redact } from '../../adapters/dsh/lazy-server-stand-in.ts'

/** A value with the name of its variable, header, flag or parameter, which may be empty. */
export type Setting = [name: string, value: string]

export const REDACTED = '[redacted]'

const SECRET_NAME =
  /secret|password|credential|(key|token|pass|passphrase|pwd|auth|authorization|cookie|sig|signature|(\b|_)pat)$/i
const PATH = /^([a-z]:[\\/]|\\\\|[~.]{1,2}[\\/]|\/)/i
/** It may start with a slash, like a path. */
const BASE64 = /^(?=.*[A-Z])(?=.*\d)[A-Za-z\d+/=]{24,}$/
const WORDS = /^[a-z]{1,12}(_[a-z]{1,12})*$/
const GENERATED = /(?=[a-z]{0,19}\d)[a-z\d]{8}|[a-z]{20}|secret/i
const FLAG = /^--?[\w-]+$/
const PACKAGE = /^@[\w.-]+\/|^[\w.-]+@(\d|latest)/

function secretsOfUrl({ username, password, pathname, search, searchParams }: URL): string[] {
  const inQuery = [...searchParams].flatMap(secretsOf)
  return [
    // A user name with no password is a token.
    ...secretsOf([password ? '' : 'token', unescape(username)]),
    ...secretsOf(['password', unescape(password)]),
    ...pathname.split('/').filter((part) => part.length >= 20 && GENERATED.test(part)),
    ...inQuery,
    // As they were written, and however short.
    ...(password ? [`:${password}@`] : []),
    ...(inQuery.length > 0 ? [search.slice(1)] : []),
  ]
}

function secretsOf([name, value]: Setting): string[] {
  const isNamed = SECRET_NAME.test(name)
  const url = value.includes('://') ? URL.parse(value) : null
  if (url) return [...secretsOfUrl(url), ...(isNamed ? [value] : [])]
  if (/^(true|false|none)$/i.test(value) || (PATH.test(value) && !(isNamed && BASE64.test(value)))) return []
  if (isNamed ? value.length < 4 : value.length < 8 || (WORDS.test(value) && !GENERATED.test(value)))
    return []
  // A server may echo only the token of "Bearer <token>", or one member of a cookie or a JSON text.
  const parts = value.split(/[\s;,"'=:{}]+/).filter((part) => GENERATED.test(part) && part.length >= 8)
  return [value, value.replace(/^(Bearer|Basic|Token) +(?=.{4})/i, ''), ...parts]
}

/** Most arguments are packages, paths and options, so one counts only if its flag or its looks say so. */
export function settingsOfArguments(args: string[]): Setting[] {
  return args.flatMap((arg, index): Setting[] => {
    if (FLAG.test(arg)) return []
    const before = args[index - 1] ?? ''
    const flag = FLAG.test(before) && !before.startsWith('--no-') ? before : ''
    if (SECRET_NAME.test(flag)) return [[flag, arg]]
    if (PACKAGE.test(arg)) return []
    const [, name = flag, value = arg] = /^([\w-]+)(?:=|:(?![\\/]) ?)(.*)$/s.exec(arg) ?? []
    if (SECRET_NAME.test(name) || PATH.test(value)) return [[name, value]]
    // A whole command line, or a connection string.
    if (/[\s;]/.test(value)) return settingsOfArguments(value.split(/[\s;]+/))
    return value.includes('://') || (value.length >= 10 && GENERATED.test(value)) ? [[name, value]] : []
  })
}

/** Matches a secret as it is, in JSON or in a URL. The password "root" must not take the end off "chroot". */
function patternsOf(secret: string): string[] {
  if (/^[a-z]{1,7}$/i.test(secret)) return [`(?<![A-Za-z])${secret}(?![A-Za-z])`]
  return [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())].map(
    (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'),
  )
}

/** `others` go too, whatever they look like. */
export function redactor(settings: Setting[], others: string[] = []): Redact {
  const secrets = [...settings.flatMap(secretsOf), ...others.filter((text) => text.length >= 4)].sort(
    (a, b) => b.length - a.length,
  )
  if (secrets.length === 0) return (value) => value
  const pattern = new RegExp([...new Set(secrets.flatMap(patternsOf))].join('|'), 'g')
  const hide = (text: string) => text.replace(pattern, REDACTED)
  const walk = (value: unknown): unknown => {
    if (typeof value === 'string') return hide(value)
    if (Array.isArray(value)) return value.map(walk)
    if (typeof value !== 'object' || value === null) return value
    const isMedia = 'mimeType' in value
    return Object.fromEntries(
      Object.entries(value).map(([key, inner]) => [
        hide(key),
        isMedia && key === 'data' ? inner : walk(inner),
      ]),
    )
  }
  return <T>(value: T) => walk(value) as T
}
