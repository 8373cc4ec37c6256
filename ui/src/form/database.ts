// What a form offers from the database that its `connection` names.

import { isRecord, lookUp } from "../backend/records";
import { useColumns, useTables, useTableStatuses } from "../connections/listings";
import { useParameterFiller } from "../document/parameters";
import type { DatabaseColumn, TableName } from "../generated/api";
import { useScope } from "./scope";
import { useLocated } from "./sourceTables";

/** The setting `key` beside the one at `at`, or else beside a group or a list around it. */
export function useNearest(key: string | undefined, at: string): string | undefined {
  const fill = useParameterFiller();
  let group: unknown = useScope().settings;
  let found: unknown;
  for (const part of at.split("/")) {
    if (isRecord(group)) {
      found = (key && lookUp(group, key)) ?? found;
      group = lookUp(group, part);
    } else group = Array.isArray(group) && part ? group[Number(part)] : undefined;
  }
  return typeof found === "string" ? fill(found) : undefined;
}

/** A setting such as `source-table` may have its schema apart, in `source-schema`. */
export function useSchemaOf(tableKey: string, at: string): string | undefined {
  return useNearest(tableKey.endsWith("-table") ? tableKey.replace(/table$/, "schema") : undefined, at);
}

export function useDatabaseTables(at: string, wanted: boolean): TableName[] {
  const connection = useNearest("connection", at);
  const connections = wanted && connection ? [connection] : [];
  return connections.map(useTables(connections, { typed: true }))[0]?.answer ?? [];
}

/** Of the table in the setting `tableKey`. Undefined while they load, and where there is no such table. */
export function useDatabaseColumns(at: string, wanted: boolean, tableKey = "table"): DatabaseColumn[] | undefined {
  const connection = useNearest("connection", at);
  const name = useNearest(tableKey, at);
  const schema = useSchemaOf(tableKey, at);
  const located = useLocated(tableKey === "table" ? undefined : name);
  const { hive } = useScope();
  const place = connection && name ? { connection, table: schema ? `${schema}.${name}` : name } : located;
  const asked = wanted && !hive && place?.table ? [place] : [];
  const places = asked.flatMap(({ connection, table }) => (connection === undefined ? [] : [{ connection, table }]));
  const own = asked.filter((each) => each.connection === undefined);
  const listed = places.map(useColumns(places, { typed: true }))[0]?.answer;
  const status = own.map(useTableStatuses(own))[0]?.answer;
  if (wanted && hive) return hive.columns;
  return listed ?? status?.columns.map((column) => ({ ...column, key: false, required: false }));
}
