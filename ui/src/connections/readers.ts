// The steps that read and write what the project tree lists.

import type { Settings } from "../document/edits";
import { asLiteral } from "../document/parameters";
import { HIVE_INPUT, HIVE_OUTPUT } from "../hive/types";
import { KAFKA_INPUT, KAFKA_OUTPUT } from "../kafka/types";
import type { Role } from "./roles";

export interface Readable {
  /** Or a topic. */
  table: string;
  /** Without one, the table is the warehouse's. */
  connection?: string;
  /** `spatial` is a spatial table of the warehouse. */
  role?: Role | "spatial";
}

interface StepOf {
  type: string;
  settings: Settings;
}

/** The input step that reads a table or a topic. */
export function readerOf({ table, connection, role }: Readable): StepOf {
  if (role === "kafka") return { type: KAFKA_INPUT, settings: { connection, topics: table } };
  const settings = { connection, table: asLiteral(table) };
  if (role === "hbase") return { type: "hbase-input", settings };
  if (role === "spatial") return { type: "spatial-input", settings };
  return { type: role === "hive" || connection === undefined ? HIVE_INPUT : "table-input", settings };
}

/** The output step that the tree offers for it, if any. */
export function writerOf({ table, connection, role }: Readable): StepOf | undefined {
  if (role === "kafka") return { type: KAFKA_OUTPUT, settings: { connection, topic: table } };
  const settings = { connection, table: asLiteral(table) };
  if (role === "hbase") return { type: "hbase-output", settings };
  return role === "hive" ? { type: HIVE_OUTPUT, settings } : undefined;
}
