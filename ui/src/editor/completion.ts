import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import type { Field } from "../generated/api";

/** The names that an editor completes. */
export interface Names {
  fields: Field[];
  /** The tables of a query, with their fields. */
  tables: { name: string; fields: Field[] }[];
  parameters: string[];
  /** What the code may call, each as `name(arguments)` or `object.name(arguments)`. */
  functions?: string[];
}

export const PLAIN_NAME = /^[\p{L}_][\p{L}\p{N}_]*$/u;
const WORD_SO_FAR = /[\p{L}\p{N}_]*$/u;
const QUALIFIER = /([\p{L}\p{N}_]+)`?\.$/u;

export function quoteName(name: string): string {
  return PLAIN_NAME.test(name) ? name : `\`${name.replaceAll("`", "``")}\``;
}

function fieldOption({ name, type }: Field): Completion {
  return { label: name, detail: type, apply: quoteName(name), boost: 2 };
}

/** The word that ends at the caret, where it starts, and the line before it. */
export function wordAt(context: CompletionContext) {
  const line = context.state.doc.lineAt(context.pos);
  const typed = line.text.slice(0, context.pos - line.from);
  const word = WORD_SO_FAR.exec(typed)?.[0] ?? "";
  return { word, from: context.pos - word.length, before: typed.slice(0, typed.length - word.length) };
}

export function isInLiteral({ state, pos }: CompletionContext): boolean {
  return /String|Comment|Number|Quoted|RegExp/.test(syntaxTree(state).resolveInner(pos, -1).name);
}

export function completeParameters(context: CompletionContext, names: Names): CompletionResult | null {
  const { from, before } = wordAt(context);
  if (!before.endsWith("${")) return null;
  const close = context.state.sliceDoc(context.pos, context.pos + 1) === "}" ? "" : "}";
  return { from, options: names.parameters.map((label) => ({ label, apply: label + close })) };
}

export function callOption(call: string): Completion {
  const open = call.indexOf("(");
  return { label: call.slice(0, open), detail: call.slice(open) };
}

export function completeNames(context: CompletionContext, names: Names): CompletionResult | null {
  const parameters = completeParameters(context, names);
  if (parameters || isInLiteral(context)) return parameters;

  const { word, from, before } = wordAt(context);
  const qualifier = QUALIFIER.exec(before)?.[1];
  if (!word && qualifier === undefined && !context.explicit) return null;
  const table = names.tables.find(({ name }) => name === qualifier);
  if (table) return { from, options: table.fields.map(fieldOption) };
  const tables = names.tables.map(({ name }) => ({ label: name, apply: quoteName(name), boost: 1 }));
  const fields = [...names.fields, ...names.tables.flatMap((each) => each.fields)].map(fieldOption);
  return { from, options: [...tables, ...fields, ...(names.functions ?? []).map(callOption)] };
}
