import type { Column, Lane } from '../../machines/lanes.ts'
import type { Counts } from '../../machines/stats.ts'

/** All that the page shows. It is embedded as JSON, and the page writes it only as text. */
export interface ReportData {
  session: string
  cwd?: string
  startedAt: number
  subagents: number
  counts: Pick<Counts, 'turns' | 'requests' | 'rebuilds' | 'refused' | 'cost' | 'saved'> & { hitRate: number }
  columns: Column[]
  lanes: Lane[]
}
