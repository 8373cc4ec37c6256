// What a form offers from the database that its `connection` names.

import { isRecord, lookUp } from "../backend/records";
import { useColumns, useTables } from "../connections/listings";
import { useParameterFiller } from "../document/parameters";
import type { DatabaseColumn, TableName } from "../generated/api";
import { useScope } from "./scope";

/** The setting `key` beside the one at `at`, or else beside a group around it. */
function useNearest(key: string, at: string): string | undefined {
  const fill = useParameterFiller();
  let group: unknown = useScope().settings;
  let found: unknown;
  for (const part of at.split("/")) {
    if (!isRecord(group)) break;
    found = lookUp(group, key) ?? found;
    group = lookUp(group, part);
  }
  return typeof found === "string" ? fill(found) : undefined;
}

export function useDatabaseTables(at: string, wanted: boolean): TableName[] {
  const connection = useNearest("connection", at);
  const connections = wanted && connection ? [connection] : [];
  return connections.map(useTables(connections, { typed: true }))[0]?.answer ?? [];
}

/** Undefined while they load, and where there is no such table. The check reports why. */
export function useDatabaseColumns(at: string, wanted: boolean): DatabaseColumn[] | undefined {
  const connection = useNearest("connection", at);
  const table = useNearest("table", at);
  const { hive } = useScope();
  const places = wanted && !hive && connection && table ? [{ connection, table }] : [];
  const listed = places.map(useColumns(places, { typed: true }))[0]?.answer;
  return wanted && hive ? hive.columns : listed;
}
