import { lookUp } from "../backend/records";
import { useSpatialTables } from "../connections/listings";
import { useConnections, type Role } from "../connections/roles";
import type { Suggestion } from "../controls/Combobox";
import { asLiteral } from "../document/parameters";
import { useDocument } from "../document/store";
import { useText } from "../i18n/language";
import { useProject } from "../project/store";
import { presetsIn } from "../schedules/choices";
import { useAttributes } from "../spatial/attributes";
import { useDatabaseColumns, useDatabaseTables, useNearest, useSchemaOf } from "./database";
import { asText, type Schema } from "./schema";
import { fieldsFor, useScope, type Scope } from "./scope";
import { useSourceTables } from "./sourceTables";

/** The formats that name a connection. */
export const ROLES: Record<string, Role> = {
  connection: "database",
  "hive-connection": "hive",
  "kafka-connection": "kafka",
  "hbase-connection": "hbase",
};

const OF_TABLES = ["database-table", "database-schema", "spatial-table", "topic"];

const plain = (values: string[]): Suggestion[] => values.map((value) => ({ value }));

/** What may follow the last comma of a list, each with the list before it. */
function continuations(typed: string, names: string[]): Suggestion[] {
  const before = /^.*,\s*/.exec(typed)?.[0] ?? "";
  const listed = before.split(",").map((name) => name.trim());
  return plain(names.filter((name) => !listed.includes(name)).map((name) => before + name));
}

export function fieldSuggestions(format: string | undefined, scope: Scope): Suggestion[] {
  return fieldsFor(format, scope).map(({ name, type }) => ({ value: name, hint: type }));
}

/** The values that a schema's format offers to the setting at `at`. */
export function useSuggestions(schema: Schema, at: string): Suggestion[] {
  const { format = "" } = schema;
  const { connections: text, schedules } = useText();
  const scope = useScope();
  const typed = asText(lookUp(scope.settings, at));
  const tree = useProject((state) => state.tree);
  const open = useDocument((state) => state.path);
  const actions = useDocument((state) => (format === "action" ? state.drawing.steps : undefined));
  const connections = useConnections();
  const inWarehouse = !useNearest("connection", at) && format === "spatial-table";
  const inSchema = useSchemaOf(at.split("/").at(-1) ?? "", at);
  const tables = useDatabaseTables(at, OF_TABLES.includes(format));
  const spatialTables = useSpatialTables(inWarehouse);
  const sourceTables = useSourceTables(typed, schema["x-sources"] ?? []);
  const columns = useDatabaseColumns(at, format === "database-column", schema["x-table"]);
  const attributes = useAttributes(format === "attribute" || format === "attributes");

  switch (format) {
    case "path":
      return plain(tree?.files ?? []);
    case "document":
      return plain(tree?.documents.filter((path) => path !== open) ?? []);
    case "action":
      return (actions ?? [])
        .filter(({ name }) => name !== scope.step?.name)
        .map(({ name, type }) => ({ value: name, hint: type }));
    case "cron":
      return presetsIn(schedules).map(({ value, label }) => ({ value, hint: label }));
    case "source-table":
      return sourceTables;
    case "database-schema":
      return plain([...new Set(tables.map((table) => asLiteral(table.schema)))].filter(Boolean));
    case "database-table":
    case "spatial-table":
      if (inWarehouse) return plain(spatialTables.map(asLiteral));
      if (!inSchema) return plain(tables.map(({ reference }) => asLiteral(reference)));
      return plain(tables.filter((table) => table.schema === inSchema).map(({ name }) => asLiteral(name)));
    case "topic":
      return continuations(
        typed,
        tables.map(({ name }) => name),
      );
    case "attribute":
      return attributes.map(({ name, type }) => ({ value: name, hint: type }));
    case "attributes":
      return continuations(typed, [...new Set(["id", ...attributes.map(({ name }) => name)])]);
  }
  const wanted = lookUp(ROLES, format);
  if (wanted) {
    return connections
      .filter(({ role }) => role === "unknown" || role === wanted || (schema["x-hive"] && role === "hive"))
      .map(({ name, url, read_only }) => ({ value: name, hint: read_only ? `${text.readOnly} · ${url}` : url }));
  }
  if (columns) {
    return columns.map(({ name, declared, key, required }) => ({
      value: name,
      hint: [declared, key ? text.primaryKey : required && text.required].filter(Boolean).join(" · "),
    }));
  }
  return fieldSuggestions(format, scope);
}
