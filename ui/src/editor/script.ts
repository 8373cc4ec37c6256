// What a script's editor completes: the input's fields, the functions that Samovar adds, and variables' names.

import type { CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { callOption, isInLiteral, wordAt, type Names } from "./completion";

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
  "truncDate(date, level)",
  "getNextWorkingDay(date)",
  "year(date)",
  "month(date)",
  "quarter(date)",
  "week(date)",
  "getDayNumber(date, unit)",
  "isWorkingDay(date)",
  "ltrim(text)",
  "rtrim(text)",
  "upper(text)",
  "lower(text)",
  "initCap(text)",
  "fillString(character, length)",
  "getDigitsOnly(text)",
  "removeDigits(text)",
  "removeCRLF(text)",
  "isRegExp(text, pattern)",
  "str2RegExp(text, pattern)",
  "isNum(value)",
  "isDate(value)",
  "isEmpty(value)",
  "decode(value, match, result, ...)",
  "abs(number)",
  "ceil(number)",
  "floor(number)",
  "trunc(number)",
];

export const SCRIPT_FUNCTIONS = {
  pipeline: [...SHARED, "putRow(row)", "skipRow()", "createRowCopy(size)", "getInputRowMeta()", "getOutputRowMeta()"],
  workflow: [
    ...SHARED,
    "previous_result.getRows()",
    "previous_result.getResult()",
    "previous_result.getNrErrors()",
    "parent_job.getVariable(name)",
    "parent_job.setVariable(name, value)",
  ],
};

const VARIABLE_NAME = /[gs]etVariable\(\s*["']$/;
const OWNER = /[\w.]*\.$/;

/** The variable that holds a field. */
function variableOf(field: string): string {
  return field.replace(/[^\p{L}\p{N}_$]/gu, "_").replace(/^\d/, "_$&");
}

export function completeScript(context: CompletionContext, names: Names): CompletionResult | null {
  const { word, from, before } = wordAt(context);
  if (VARIABLE_NAME.test(before)) return { from, options: names.parameters.map((label) => ({ label })) };
  const owner = OWNER.exec(before)?.[0] ?? "";
  if (isInLiteral(context) || (!word && !owner && !context.explicit)) return null;
  const calls = (names.functions ?? [])
    .filter((call) => call.startsWith(owner))
    .map((call) => callOption(call.slice(owner.length)));
  const fields = owner ? [] : names.fields;
  return {
    from,
    options: [...fields.map(({ name, type }) => ({ label: variableOf(name), detail: type, boost: 2 })), ...calls],
  };
}
