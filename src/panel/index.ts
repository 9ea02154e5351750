import type { Runtime } from '../runtime/runtime.ts'
import type { Toolbox } from '../toolbox/index.ts'

export function startPanel(_runtime: Runtime, _toolbox: Toolbox): void {}
