import type { Step } from "../document/drawing";
import { asText } from "../form/schema";
import { HIVE_OUTPUT } from "./types";

const DDL = "create/ddl";
const CREATED_NAME = /^(\s*create\s+(?:external\s+)?table\s+(?:if\s+not\s+exists\s+)?)(?:`[^`]*`|[^\s(`])+/i;

/** The check fills the parameters in a table's name. A DDL that serves other environments and days needs them back. */
export function withOpenName({ type, settings }: Step, proposals: Record<string, string> | undefined) {
  const [table, ddl] = [asText(settings.table), proposals?.[DDL]];
  if (type !== HIVE_OUTPUT || ddl === undefined || !table.includes("${")) return proposals;
  return { ...proposals, [DDL]: ddl.replace(CREATED_NAME, (_, start: string) => start + table) };
}
