// A table picked in the project tree. The preview pane shows it until a step is selected.

import { create } from "zustand";
import { call } from "../backend/call";
import { readerOf, type Readable } from "../connections/readers";
import { NOTHING, select, useDocument } from "../document/store";
import type { Sample } from "../generated/api";
import { showPane } from "../shell/panes";

/** A topic's format is not known, so its messages are shown as they are. */
const MESSAGES = {
  format: "raw",
  "key-field": "key",
  "partition-field": "partition",
  "offset-field": "offset",
  "timestamp-field": "timestamp",
};

/** Without a connection, the table is the warehouse's. */
export const useShownTable = create<{ name?: string; connection?: string; spatial?: boolean }>(() => ({}));

export function showTable(name: string, place: { connection?: string; spatial?: boolean }): void {
  select(NOTHING);
  useShownTable.setState({ name, ...place }, true);
  showPane("preview");
}

export function closeTable(): void {
  useShownTable.setState({}, true);
}

useDocument.subscribe(({ selection }) => {
  if (selection.steps.length > 0 && useShownTable.getState().name !== undefined) closeTable();
});

export function warehouseRows(name: string, rows: number): Promise<Sample> {
  const parts = name.split(".").map((part) => `\`${part.replaceAll("`", "``")}\``);
  return call("query", { sql: `select * from ${parts.join(".")}`, rows });
}

/** Previews a lone input step, since only the backend knows how each database quotes a name. */
export async function connectionRows(
  readable: Readable,
  rows: number,
  environment: string | undefined,
): Promise<Sample> {
  const { type, settings } = readerOf(readable);
  const step = { name: "table", type, ...settings, ...(readable.role === "kafka" && MESSAGES) };
  const subject = { pipeline: { version: 1, steps: [step] }, environment };
  const sample = await call("preview", { subject, step: step.name, rows });
  return { ...sample, problems: sample.problems.map((problem) => ({ ...problem, step: undefined, at: undefined })) };
}
