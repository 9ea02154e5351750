/** A JSON Schema as a server or plugin wrote it: nothing about its shape is promised. */
export type JsonSchema = Readonly<Record<string, unknown>>

/** What the model is sent for one tool. */
export interface ToolSpec {
  readonly name: string
  readonly description: string
  readonly parameters: JsonSchema
}
