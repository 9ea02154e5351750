/**
 * Which of a server's settings are secret, and taking them out of whatever the server says.
 * Not all can go: with its folder or the word "production" blanked out, a result would be useless.
 */
import { unescape } from 'node:querystring'
import type { Redact } from '../../adapters/dsh/lazy-server-stand-in.ts'

/** A value with the name of its variable, header, flag or parameter, which may be empty. */
export type Setting = [name: string, value: string]

export const REDACTED = '[redacted]'

const SECRET_NAME = /key|token|secret|pass|pwd|auth|credential|cookie|signature|^sig$|(^|_)pat$/i
/** Needs a second separator or an extension, since base64 may start with a slash too. */
const PATH = /^(?:[a-z]:[\\/]|\\\\|[~.]{1,2}[\\/]|\/[\w .-]{1,20}(?:\/|$))/i
const WORDS = /^[a-z]{1,12}(?:_[a-z]{1,12})*$/
const LOOKS_GENERATED = /^(?=.*\d)(?=.*[a-z])|[a-z]{20}|secret/i

function secretsOfUrl({ username, password, pathname, search, searchParams }: URL): string[] {
  const keysInPath = pathname.split('/').filter((part) => part.length >= 20 && LOOKS_GENERATED.test(part))
  const settings: Setting[] = [
    // A user name with no password is a token.
    [password ? '' : 'token', unescape(username)],
    ['password', unescape(password)],
    ...searchParams,
  ]
  const secrets = [...settings.flatMap(secretsOf), ...keysInPath]
  // Even a password too short to look for alone is found in its place.
  const inPlace = [password && `:${password}@`, secrets.length > 0 && search.length > 8 && search.slice(1)]
  return [...secrets, ...inPlace.filter((text) => typeof text === 'string' && text !== '').map(String)]
}

function secretsOf([name, value]: Setting): string[] {
  const url = value.includes('://') ? URL.parse(value) : null
  if (url)
    return [...secretsOfUrl(url), ...(SECRET_NAME.test(name) && url.pathname.length > 1 ? [value] : [])]
  if (PATH.test(value) || /^(true|false)$/i.test(value)) return []
  const isSecret = SECRET_NAME.test(name) ? value.length >= 4 : value.length >= 8 && !WORDS.test(value)
  if (!isSecret) return []
  // A server may echo only the token of "Bearer <token>", or one member of a cookie or a JSON text.
  const parts = value.split(/[\s;,"'=:{}]+/).filter((part) => part.length >= 8 && LOOKS_GENERATED.test(part))
  return [value, value.replace(/^(Bearer|Basic|Token) +(?=.{4})/i, ''), ...parts]
}

/** Most arguments are packages, paths and options, so one counts only if its flag or its looks say so. */
export function settingsOfArguments(args: string[]): Setting[] {
  return args.flatMap((arg, index): Setting[] => {
    const flag = /^--?[\w-]+$/.exec(args[index - 1] ?? '')?.[0] ?? ''
    const [, name = flag, value = arg] = /^([\w-]+)(?:=|:(?!\/\/|\\) ?)(.*)$/s.exec(arg) ?? []
    if (/^--?[\w-]+$/.test(arg) || (/^@[\w.-]+\/|^[\w.-]+@[\d^~l]/.test(arg) && !SECRET_NAME.test(flag)))
      return []
    if (SECRET_NAME.test(flag) && name !== flag)
      return [
        [flag, arg],
        [name, value],
      ]
    if (SECRET_NAME.test(name) || value.includes('://') || LOOKS_GENERATED.test(value)) return [[name, value]]
    // A whole command line, as given to a shell.
    return /\s/.test(arg) ? settingsOfArguments(arg.split(/\s+/)) : []
  })
}

const spellings = (secret: string) => [
  secret,
  JSON.stringify(secret).slice(1, -1),
  encodeURIComponent(secret.toWellFormed()),
]

export function redactor(settings: Setting[]): Redact {
  const secrets = [...new Set(settings.flatMap(secretsOf).flatMap(spellings))].sort(
    (a, b) => b.length - a.length,
  )
  const hide = (text: string) => secrets.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text)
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
  return <T>(value: T) => (secrets.length > 0 ? (walk(value) as T) : value)
}
