export type Language = "en" | "zh";
export interface Problem { code: string; severity: "error" | "warning"; message: string; args: Record<string, string>; step?: string; at?: string; suggestion?: string; file?: string; line?: number; column?: number; row?: number; field?: string; value?: string }
export interface Field { name: string; type: string }
export interface Parameter { default?: string; description?: string }
export interface StepEntry { name: string; type: string; label?: string; from?: string | string[]; [setting: string]: unknown }
export interface Pipeline { version: number; description?: string; parameters?: Record<string, Parameter>; "error-limit"?: { rows: number }; steps: StepEntry[]; layout?: Record<string, { x: number; y: number }> }
export interface StepType { type: string; category: "input" | "transform" | "flow" | "output"; title: string; description: string; aliases: string[]; inputs: { min: number; max?: number }; ports: string[]; schema: unknown }
export interface Catalog { steps: StepType[]; messages: Record<string, string> }
export interface Table { name: string; columns: Field[]; partitions: Field[] }
export interface ProjectTree { name: string; root: string; documents: string[]; files: string[]; tables: Table[] }
export interface Outline { problems: Problem[]; steps: Record<string, Record<string, Field[]>> }
export interface Sample { fields: Field[]; rows: (string | null)[][]; problems: Problem[] }
export interface StepMetrics { name: string; rows_in: number; rows_out: number; rows_bad: number; bytes: number; rows_per_second: number; busy_ms: number; wait_input_ms: number; wait_output_ms: number; spilled_bytes: number; state: "running" | "done" | "failed" | "stopped" }
export interface Report { status: "running" | "done" | "failed" | "cancelled" | "invalid"; elapsed_ms: number; steps: StepMetrics[]; hops: { from: string; port: string; to: string; rows: number }[]; problems: Problem[] }
export interface Commands {
  project: { arguments: {}; result: ProjectTree };
  catalog: { arguments: { language: Language }; result: Catalog };
  open: { arguments: { path: string }; result: Pipeline };
  save: { arguments: { path: string; pipeline: Pipeline; create?: boolean }; result: null };
  check: { arguments: { pipeline: Pipeline; parameters?: Record<string, string> }; result: Outline };
  preview: { arguments: { pipeline: Pipeline; step: string; rows: number; parameters?: Record<string, string> }; result: Sample };
  query: { arguments: { sql: string; rows: number }; result: Sample };
  start: { arguments: { pipeline: Pipeline; parameters?: Record<string, string> }; result: string };
  status: { arguments: { run: string }; result: Report };
  stop: { arguments: { run: string }; result: null };
}
