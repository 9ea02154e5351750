import type { Runtime } from '../runtime/runtime.ts'
import type { Switchboard } from '../switchboard.ts'

export function offerBrowser(_runtime: Runtime, _switchboard: Switchboard): void {}
