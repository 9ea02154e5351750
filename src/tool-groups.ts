/** The `./tool-groups` export. Groups handed over before the plugin loads wait for it. */
import { bridge } from '../adapters/bridge/tool-groups.ts'

export { BRIDGE_KEY } from '../adapters/bridge/tool-groups.ts'
export type { HandedTool, ToolGroup, ToolGroupInput } from '../adapters/bridge/tool-groups.ts'

export const {
  provideToolGroup,
  removeToolGroup,
  clearToolGroups,
  listToolGroups,
  getToolGroup,
  pickGroupTools,
  onToolGroupsChange,
} = bridge
