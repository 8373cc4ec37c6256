// A table picked in the project tree. The preview pane shows it until a step is selected.

import { create } from "zustand";
import { call } from "../backend/call";
import { asLiteral } from "../document/parameters";
import { NOTHING, select, useDocument } from "../document/store";
import type { Sample } from "../generated/api";
import { showPane } from "../shell/panes";

export const TABLE_INPUT = "table-input";

/** Without a connection, the table is the warehouse's. */
export const useShownTable = create<{ name?: string; connection?: string }>(() => ({}));

export function showTable(name: string, connection?: string): void {
  select(NOTHING);
  useShownTable.setState({ name, connection });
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

/** Previews a lone input step of this type, since only the backend knows how each database quotes a name. */
export async function databaseRows(
  type: string,
  connection: string,
  table: string,
  rows: number,
  environment: string | undefined,
): Promise<Sample> {
  const step = { name: "table", type, connection, table: asLiteral(table) };
  const subject = { pipeline: { version: 1, steps: [step] }, environment };
  const sample = await call("preview", { subject, step: step.name, rows });
  return { ...sample, problems: sample.problems.map((problem) => ({ ...problem, step: undefined, at: undefined })) };
}
