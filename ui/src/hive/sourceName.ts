import type { Drawing, Step } from "../document/drawing";
import { findStep } from "../document/hops";
import { asText } from "../form/schema";
import { baseName } from "../project/paths";

/** The name of the table or file that a step's rows start from, if a Hive table may have it. */
export function sourceName(drawing: Drawing, step: Step | undefined): string | undefined {
  const seen = new Set<Step>();
  let source = step;
  while (source?.inputs[0] && !seen.has(source)) {
    seen.add(source);
    source = findStep(drawing, source.inputs[0].step);
  }
  const { table, path } = source?.settings ?? {};
  const name = table === undefined ? baseName(asText(path)).split(".")[0] : asText(table).split(".").at(-1);
  return name !== undefined && /^\w+$/.test(name) ? name.toLowerCase() : undefined;
}
