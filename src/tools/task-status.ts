import { z } from 'zod'
import type { OwnTool } from '../../adapters/dsh/calls.ts'
import type { Runtime } from '../runtime/runtime.ts'
import { defineTool } from './define.ts'

export function taskStatus(runtime: Runtime): OwnTool {
  return defineTool(runtime, {
    name: 'task_status',
    description: 'Show the running task, if any.',
    input: z.object({}),
    parallel: true,
    run(_input, { state: { task, config } }) {
      return {
        ok: true,
        active: task
          ? {
              taskId: task.id,
              goal: task.goal,
              groups: task.groups,
              startedAt: task.startedAt,
              applied: task.applied,
            }
          : null,
        lock: (config.taskLock && runtime.lock.holder(config.lockTtlHours)) || null,
        stateDir: runtime.paths.data,
      }
    },
  })
}
