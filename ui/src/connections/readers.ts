import type { Settings } from "../document/edits";
import { asLiteral } from "../document/parameters";
import { HIVE_INPUT } from "../hive/types";
import { KAFKA_INPUT } from "../kafka/types";
import type { Role } from "./roles";

export interface Readable {
  /** Or a topic. */
  table: string;
  /** Without one, the table is the warehouse's. */
  connection?: string;
  role?: Role;
}

/** The input step that reads a table or a topic. */
export function readerOf({ table, connection, role }: Readable): { type: string; settings: Settings } {
  if (role === "kafka") return { type: KAFKA_INPUT, settings: { connection, topics: table } };
  const type = role === "hive" || connection === undefined ? HIVE_INPUT : "table-input";
  return { type, settings: { connection, table: asLiteral(table) } };
}
