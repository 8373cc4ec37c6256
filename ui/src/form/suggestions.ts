import { lookUp } from "../backend/records";
import { useConnections, type Role } from "../connections/roles";
import type { Suggestion } from "../controls/Combobox";
import { asLiteral } from "../document/parameters";
import { useDocument } from "../document/store";
import { useText } from "../i18n/language";
import { completedTopics } from "../kafka/topics";
import { useProject } from "../project/store";
import { useDatabaseColumns, useDatabaseTables } from "./database";
import { asText, type Schema } from "./schema";
import { fieldsFor, useScope } from "./scope";

const ROLES: Record<string, Role> = { connection: "database", "hive-connection": "hive", "kafka-connection": "kafka" };

/** The values that a schema's format offers to the setting at `at`. */
export function useSuggestions({ format, "x-hive": takesHive }: Schema, at: string): Suggestion[] {
  const text = useText().connections;
  const scope = useScope();
  const tree = useProject((state) => state.tree);
  const open = useDocument((state) => state.path);
  const connections = useConnections();
  const tables = useDatabaseTables(at, format === "database-table" || format === "topic");
  const columns = useDatabaseColumns(at, format === "database-column");
  if (format === "path") return tree?.files.map((value) => ({ value })) ?? [];
  if (format === "document") return tree?.documents.filter((path) => path !== open).map((value) => ({ value })) ?? [];
  if (format === "database-table") return tables.map(({ reference }) => ({ value: asLiteral(reference) }));
  if (format === "topic") {
    const topics = tables.map(({ name }) => name);
    return completedTopics(asText(lookUp(scope.settings, at)), topics).map((value) => ({ value }));
  }
  const wanted = lookUp(ROLES, format ?? "");
  if (wanted) {
    return connections
      .filter(({ role }) => role === "unknown" || role === wanted || (takesHive && role === "hive"))
      .map(({ name, url }) => ({ value: name, hint: url }));
  }
  if (columns) {
    return columns.map(({ name, declared, key, required }) => ({
      value: name,
      hint: [declared, key ? text.primaryKey : required && text.required].filter(Boolean).join(" · "),
    }));
  }
  return fieldsFor(format, scope).map(({ name, type }) => ({ value: name, hint: type }));
}
