// Fits the forms of the Hive steps to their table and connection, by marking the settings that have no bearing.

import { isRecord, lookUp } from "../backend/records";
import { METASTORE } from "../connections/clusterUrl";
import { isSameName } from "../connections/project";
import { useConnections } from "../connections/roles";
import type { Step } from "../document/drawing";
import type { Settings } from "../document/edits";
import { among, changed, mayBe, onlyIf } from "../form/relevance";
import { asText, type Schema } from "../form/schema";
import type { Scope } from "../form/scope";
import type { DatabaseColumn, TableStatus } from "../generated/api";
import { useNamedTable } from "./table";
import { HIVE_INPUT, HIVE_OUTPUT } from "./types";

const COMPRESSIONS: Record<string, string[]> = {
  parquet: ["snappy", "gzip", "zstd", "none"],
  iceberg: ["snappy", "gzip", "zstd", "none"],
  hudi: ["snappy", "gzip", "zstd", "none"],
  orc: ["snappy", "zlib", "zstd", "none"],
  text: ["gzip", "bzip2", "lzo", "lzo_deflate", "hadoop-snappy", "zlib", "zstd", "none"],
};

const LOADS = { hudi: ["append", "overwrite", "update"], other: ["append", "overwrite", "overwrite-own"] };

const groupOf = (value: unknown): Settings => (isRecord(value) ? value : {});

/** Undefined where it cannot be told, as from a parameter or a statement that names no format. */
function formatToCreate(create: unknown): string | undefined {
  if (!isRecord(create)) return undefined;
  const format =
    create.ddl === undefined
      ? asText(create.format ?? "parquet")
      : /\b(?:stored\s+(?:as|by)|using)\s+\S*?(hudi|iceberg|parquet|orc|text)/i
          .exec(asText(create.ddl))?.[1]
          ?.toLowerCase();
  return format !== undefined && lookUp(COMPRESSIONS, format) ? format : undefined;
}

interface Facts {
  format: string | undefined;
  exists: boolean;
  isUntold: boolean;
  hasServer: boolean;
  hasSpark: boolean;
}

function outputSchema(schema: Schema, settings: Settings, facts: Facts): Schema {
  const { format, exists, isUntold, hasServer, hasSpark } = facts;
  const [create, text] = [groupOf(settings.create), groupOf(settings.text)];
  const isOpen = isUntold && format === undefined;
  const mayBeHudi = format === "hudi" || isOpen;
  const definesHudi = onlyIf(mayBe(create.format, "hudi") && (!exists || mayBeHudi));
  return changed(schema, {
    create: (group) =>
      changed(group, {
        kind: definesHudi,
        keys: definesHudi,
        ordering: definesHudi,
        properties: exists ? onlyIf(mayBeHudi) : definesHudi,
        compression: among(lookUp(COMPRESSIONS, asText(create.format ?? "parquet")), create.compression),
        engine: (engine) => onlyIf(hasSpark)(among(hasSpark ? undefined : ["hive"], create.engine)(engine)),
        ddl: (ddl) => ({ ...ddl, createsTable: true }),
      }),
    load: among(isOpen ? undefined : mayBeHudi ? LOADS.hudi : LOADS.other, settings.load),
    index: onlyIf(mayBeHudi && mayBe(settings.load, "update")),
    "bulk-insert": onlyIf(mayBeHudi && settings.load !== "update"),
    compression: among(lookUp(COMPRESSIONS, format ?? ""), settings.compression),
    text: (group) =>
      changed(onlyIf(format === "text" || isUntold)(group), {
        "delimiter-replacement": onlyIf(mayBe(text["on-delimiter"], "replace")),
        "line-break-replacement": onlyIf(mayBe(text["on-line-break"], "replace")),
      }),
    "pre-sql": onlyIf(hasServer),
    "post-sql": onlyIf(hasServer),
  });
}

function inputSchema(schema: Schema, { sql }: Settings, offersSql: boolean): Schema {
  const ofTable = onlyIf(sql === undefined);
  return changed(schema, { table: ofTable, partition: ofTable, sql: onlyIf(offersSql) });
}

/** The columns that fields fill: all but the partition keys that `partition` gives a value. */
function columnsToFill({ columns }: TableStatus, partition: string): DatabaseColumn[] {
  const fixed = [...partition.matchAll(/(?:^|[,/])\s*`?([^\s,/=`]+)`?\s*=/g)].map(([, key = ""]) => key);
  return columns
    .filter((column) => !column.partition || !fixed.some((key) => isSameName(key, column.name)))
    .map(({ name, type, declared }) => ({ name, type, declared, key: false, required: false }));
}

/** The schema to show for a step, and what its widgets need to know of Hive. Other steps get theirs unchanged. */
export function useHiveForm({ type, settings }: Step, schema: Schema): { schema: Schema; hive?: Scope["hive"] } {
  const isHive = type === HIVE_INPUT || type === HIVE_OUTPUT;
  const { connection, table, status } = useNamedTable(isHive ? settings : {});
  const known = useConnections().find(({ name }) => isSameName(name, connection ?? ""));
  if (!isHive) return { schema };
  const hasServer = connection !== undefined && !(known?.url ?? connection).startsWith(`${METASTORE}:`);
  const existing = status?.answer?.exists ? status.answer : undefined;
  if (type === HIVE_INPUT) {
    // A query is the way to a table whose files cannot be read.
    const offersSql = hasServer && (table === "" || (existing !== undefined && existing.format === undefined));
    return { schema: inputSchema(schema, settings, offersSql), hive: { writes: false } };
  }

  const format = existing ? existing.format : formatToCreate(settings.create);
  // Its name may come from a run, its cluster be out of reach, or a statement create it.
  const isUntold =
    table !== "" &&
    !existing &&
    (!status || status.problems !== undefined || (!format && (settings.create ?? settings["pre-sql"]) !== undefined));
  const facts = { format, exists: existing !== undefined, isUntold, hasServer, hasSpark: known?.spark !== undefined };
  return {
    schema: outputSchema(schema, settings, facts),
    hive: { writes: true, columns: existing?.format && columnsToFill(existing, asText(settings.partition)) },
  };
}
