import type { Runtime } from './runtime/runtime.ts'

export async function proveHost(_runtime: Runtime): Promise<void> {}
