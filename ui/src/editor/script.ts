// What a script's editor completes: the input's fields, the functions that Samovar adds, and variables' names.

import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { isInLiteral, PLAIN_NAME, wordAt, type Names } from "./completion";

const SHARED = [
  "getVariable(name, default)",
  "setVariable(name, value)",
  "writeToLog(message)",
  "str2date(text, mask)",
  "date2str(date, mask)",
  "dateAdd(date, unit, count)",
  "dateDiff(from, to, unit)",
  "num2str(number, mask)",
  "str2num(text, mask)",
  "substr(text, from, length)",
  "trim(text)",
  "lpad(text, character, length)",
  "rpad(text, character, length)",
  "replace(text, pattern, replacement)",
  "indexOf(text, part)",
];

export const SCRIPT_FUNCTIONS = {
  pipeline: [...SHARED, "putRow(row)", "skipRow()"],
  workflow: [
    ...SHARED,
    "previous_result.getRows()",
    "parent_job.getVariable(name)",
    "parent_job.setVariable(name, value)",
  ],
};

const VARIABLE_NAME = /[gs]etVariable\(\s*["']$/;
const OWNER = /[\w.]*\.$/;

function callOption(call: string): Completion {
  const open = call.indexOf("(");
  return { label: call.slice(0, open), detail: call.slice(open) };
}

export function completeScript(context: CompletionContext, names: Names): CompletionResult | null {
  const { word, from, before } = wordAt(context);
  if (VARIABLE_NAME.test(before)) return { from, options: names.parameters.map((label) => ({ label })) };
  const owner = OWNER.exec(before)?.[0] ?? "";
  if (isInLiteral(context) || (!word && !owner && !context.explicit)) return null;
  const calls = (names.functions ?? [])
    .filter((call) => call.startsWith(owner))
    .map((call) => callOption(call.slice(owner.length)));
  const fields = owner ? [] : names.fields.filter(({ name }) => PLAIN_NAME.test(name));
  return { from, options: [...fields.map(({ name, type }) => ({ label: name, detail: type, boost: 2 })), ...calls] };
}
