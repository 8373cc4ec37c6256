import type { Step } from "../document/drawing";
import { asText } from "../form/schema";
import { HIVE_OUTPUT } from "./types";

const DDL = "create/ddl";
const CREATED_NAME = /^(\s*create\s+(?:external\s+)?table\s+(?:if\s+not\s+exists\s+)?)(?:`[^`]*`|[^\s(`])+/i;

/**
 * The check spells out a table's name, with its parameters filled and its connection's database. Other environments
 * may differ in both, so the DDL gets the name as the step has it.
 */
export function withOpenName({ type, settings }: Step, proposals: Record<string, string> | undefined) {
  const [table, ddl] = [asText(settings.table), proposals?.[DDL]];
  const isBare = settings.connection !== undefined && !/[.`]/.test(table);
  const name = table.includes("${") ? table : isBare ? `\`${table}\`` : undefined;
  if (type !== HIVE_OUTPUT || ddl === undefined || name === undefined) return proposals;
  return { ...proposals, [DDL]: ddl.replace(CREATED_NAME, (_, start: string) => start + name) };
}
