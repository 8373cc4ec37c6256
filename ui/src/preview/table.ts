// A warehouse table picked in the project tree. The preview pane shows it until a step is selected.

import { create } from "zustand";
import { NOTHING, select, useDocument } from "../document/store";
import { showPane } from "../shell/panes";

export const useShownTable = create<{ name?: string }>(() => ({}));

export function showTable(name: string): void {
  select(NOTHING);
  useShownTable.setState({ name });
  showPane("preview");
}

export function closeTable(): void {
  useShownTable.setState({ name: undefined });
}

useDocument.subscribe(({ selection }) => {
  if (selection.steps.length > 0 && useShownTable.getState().name !== undefined) closeTable();
});

export function tableQuery(name: string): string {
  const parts = name.split(".").map((part) => `\`${part.replaceAll("`", "``")}\``);
  return `select * from ${parts.join(".")}`;
}
