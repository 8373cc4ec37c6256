// The connections' part of the project tree as one flat list, so that only the rows in view need drawing.

import { useState } from "react";
import { useEnvironment } from "../environments/store";
import type { Connection, DatabaseColumn, Problem, TableName } from "../generated/api";
import { useColumns, useTables, type Listing, type TablePlace } from "./listings";
import { connectionsIn } from "./project";
import { roleOf, useVariableFiller, type Role } from "./roles";

export interface Branch {
  open: boolean;
  toggle: () => void;
}

export type Row = { key: string; depth: number } & (
  | {
      kind: "connection";
      connection: Connection;
      role: Role;
      used: boolean;
      /** Missing where there are no tables to list. */ branch?: Branch;
    }
  | { kind: "schema"; name: string; tables: number; branch: Branch }
  | {
      kind: "table";
      name: string;
      place: TablePlace;
      role?: Role;
      writable: boolean;
      /** Missing for a topic and for an HBase table, which declare no columns. */ branch?: Branch;
    }
  | { kind: "column"; column: DatabaseColumn; isHive: boolean }
  | { kind: "note"; note: "loading" | "noTables" | "noMatch" | "noTopics" | "noTopicMatch" }
  | { kind: "failure"; problems: Problem[] }
);

const TABLE_NOTES = { none: "noTables", unmatched: "noMatch" } as const;
const TOPIC_NOTES = { none: "noTopics", unmatched: "noTopicMatch" } as const;

const tableKey = ({ connection, table }: TablePlace) => `${connection}\ntable\n${table}`;

function pending(parent: string, depth: number, { problems }: Listing<unknown>): Row {
  const key = `${parent}\npending`;
  return problems ? { key, depth, kind: "failure", problems } : { key, depth, kind: "note", note: "loading" };
}

function bySchema(tables: TableName[]): Map<string, TableName[]> {
  const groups = new Map<string, TableName[]>();
  for (const table of tables) {
    if (!groups.has(table.schema)) groups.set(table.schema, []);
    groups.get(table.schema)?.push(table);
  }
  return groups;
}

export function useTreeRows(all: Connection[], filter: string): Row[] {
  const inEffect = connectionsIn(all, useEnvironment());
  /** What the user has opened or closed. */
  const [toggled, setToggled] = useState(new Map<string, { open: boolean; place?: TablePlace }>());
  const branch = (key: string, usually = false, place?: TablePlace): Branch => {
    const open = toggled.get(key)?.open ?? usually;
    return { open, toggle: () => setToggled(new Map(toggled).set(key, { open: !open, place })) };
  };
  const fill = useVariableFiller();
  const roles = new Map(inEffect.map(({ name, url }) => [name, roleOf(fill(url))]));
  const opened = [...roles.keys()].filter((name) => roles.get(name) !== "store" && branch(name).open);
  const tablesOf = useTables(opened);
  const columnsOf = useColumns(
    [...toggled.values()].flatMap(({ open, place }) =>
      open && place && opened.includes(place.connection) ? [place] : [],
    ),
  );
  const wanted = filter.trim().toLowerCase();

  function tableRows(connection: string, { name, reference }: TableName, depth: number): Row[] {
    const place = { connection, table: reference };
    const key = tableKey(place);
    const role = roles.get(connection);
    const ofColumns = role === "kafka" || role === "hbase" ? undefined : branch(key, false, place);
    const writable = !inEffect.find((each) => each.name === connection)?.read_only;
    const row: Row = { key, depth, kind: "table", name, place, role, writable, branch: ofColumns };
    if (!ofColumns?.open) return [row];
    const listing = columnsOf(place);
    const columns = listing.answer?.map((column): Row => ({
      key: `${key}\ncolumn\n${column.name}`,
      depth: depth + 1,
      kind: "column",
      column,
      isHive: role === "hive",
    }));
    return [row, ...(columns ?? [pending(key, depth + 1, listing)])];
  }

  function contentRows(connection: string): Row[] {
    const listing = tablesOf(connection);
    if (!listing.answer) return [pending(connection, 1, listing)];
    const shown = listing.answer.filter(({ name, reference }) =>
      `${name}\n${reference}`.toLowerCase().includes(wanted),
    );
    if (shown.length === 0) {
      const notes = roles.get(connection) === "kafka" ? TOPIC_NOTES : TABLE_NOTES;
      return [{ key: `${connection}\nnone`, depth: 1, kind: "note", note: wanted ? notes.unmatched : notes.none }];
    }
    if (bySchema(listing.answer).size === 1) return shown.flatMap((table) => tableRows(connection, table, 1));
    return [...bySchema(shown)].flatMap(([name, tables]) => {
      // A filter opens every schema afresh. Without one, only the schema whose tables need no prefix is open.
      const key = `${connection}\nschema\n${name}\n${wanted}`;
      const schema = branch(key, wanted !== "" || tables.some((table) => table.reference === table.name));
      const row: Row = { key, depth: 1, kind: "schema", name, tables: tables.length, branch: schema };
      return [row, ...(schema.open ? tables.flatMap((table) => tableRows(connection, table, 2)) : [])];
    });
  }

  return [
    ...inEffect.flatMap((connection): Row[] => {
      const { name } = connection;
      const role = roles.get(name) ?? "unknown";
      const tables = role === "store" ? undefined : branch(name);
      return [
        { key: name, depth: 0, kind: "connection", connection, role, used: true, branch: tables },
        ...(opened.includes(name) ? contentRows(name) : []),
      ];
    }),
    ...all
      .filter((connection) => !inEffect.includes(connection))
      .map((connection): Row => {
        return {
          key: `${connection.name}\nof\n${connection.environment ?? ""}`,
          depth: 0,
          kind: "connection",
          connection,
          role: roleOf(connection.url),
          used: false,
        };
      }),
  ];
}
