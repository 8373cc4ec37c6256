// Tables that a built-in task names as `connection.table`.

import { useSpatialTables, useTables } from "../connections/listings";
import { isSameName } from "../connections/project";
import { useConnections } from "../connections/roles";
import type { Suggestion } from "../controls/Combobox";
import { asLiteral } from "../document/parameters";
import { useText } from "../i18n/language";
import { useProject } from "../project/store";

const WAREHOUSE = "warehouse";

export interface Located {
  /** Undefined for the project's own warehouse. */
  connection?: string;
  table: string;
}

/** Undefined while the text starts with no connection of the project. */
export function useLocated(text: string | undefined): Located | undefined {
  const [, source = "", table = ""] = /^([^.]*)\.(.*)$/.exec(text?.trim() ?? "") ?? [];
  const connection = useConnections().find(({ name }) => isSameName(name, source))?.name;
  return connection !== undefined || source === WAREHOUSE ? { connection, table } : undefined;
}

/** The warehouse's tables and the connections. Only the connection that is already typed is asked for its tables. */
export function useSourceTables(typed: string, sources: string[]): Suggestion[] {
  const { connections: text, form } = useText();
  const all = useConnections();
  const fitting = all.filter(({ role }) => sources.includes(role) || (role === "unknown" && sources.length > 0));
  const chosen = useLocated(typed)?.connection;
  const asked = fitting.filter(({ name }) => name === chosen).map(({ name }) => name);
  const tablesOf = useTables(asked, { typed: true });
  const spatial = useSpatialTables(sources.includes("spatial"));
  const hive = useProject((state) => state.tree?.tables);
  const own = [...spatial, ...(sources.includes(WAREHOUSE) ? (hive ?? []).map(({ name }) => name) : [])];
  const hasWarehouse =
    (sources.includes("spatial") || sources.includes(WAREHOUSE)) &&
    !all.some(({ name }) => isSameName(name, WAREHOUSE));
  const within = (source: string, table: string) => ({ value: asLiteral(`${source}.${table}`) });
  return [
    ...asked.flatMap((name) => tablesOf(name).answer?.map(({ reference }) => within(name, reference)) ?? []),
    ...(hasWarehouse ? own.map((table) => within(WAREHOUSE, table)) : []),
    ...(hasWarehouse && own.length === 0 ? [{ value: `${WAREHOUSE}.`, hint: form.ownWarehouse, partial: true }] : []),
    ...fitting
      .filter(({ name }) => name !== chosen)
      .map(({ name, url, read_only }) => ({ value: `${name}.`, hint: read_only ? text.readOnly : url, partial: true })),
  ];
}
