// The words of CQL, for colours and completion.

import type { CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { SQLDialect } from "@codemirror/lang-sql";
import { callOption, completeParameters, isInLiteral, PLAIN_NAME, wordAt, type Names } from "./completion";

const KEYWORDS = "INCLUDE EXCLUDE AND OR NOT BETWEEN LIKE ILIKE IN IS NULL EXISTS BEFORE AFTER TEQUALS DURING".split(
  " ",
);
const SHAPES = "POINT LINESTRING POLYGON MULTIPOINT MULTILINESTRING MULTIPOLYGON GEOMETRYCOLLECTION ENVELOPE".split(
  " ",
);
const RELATIONS = "INTERSECTS DISJOINT CONTAINS WITHIN TOUCHES CROSSES OVERLAPS EQUALS".split(" ");

const PREDICATES = [
  "BBOX(geom, west, south, east, north)",
  "DWITHIN(geom, shape, distance, meters)",
  "BEYOND(geom, shape, distance, meters)",
  "RELATE(geom, shape, pattern)",
  ...RELATIONS.map((name) => `${name}(geom, shape)`),
].map(callOption);

const FUNCTIONS = [
  "abs(number)",
  "strToLowerCase(text)",
  "strToUpperCase(text)",
  "strLength(text)",
  "strTrim(text)",
  "strConcat(text, text)",
  "strSubstring(text, start, end)",
].map(callOption);

export const CQL = SQLDialect.define({
  keywords: [...KEYWORDS, ...PREDICATES.map(({ label }) => label)].join(" ").toLowerCase(),
  types: SHAPES.join(" ").toLowerCase(),
  identifierQuotes: '"',
});

export function completeCql(context: CompletionContext, names: Names): CompletionResult | null {
  const parameters = completeParameters(context, names);
  if (parameters || isInLiteral(context)) return parameters;
  const { word, from } = wordAt(context);
  if (!word && !context.explicit) return null;
  const fields = names.fields.map(({ name, type }) => ({
    label: name,
    detail: type,
    apply: PLAIN_NAME.test(name) ? name : `"${name.replaceAll('"', '""')}"`,
    boost: 2,
  }));
  const words = [...KEYWORDS, ...SHAPES].map((label) => ({ label }));
  return { from, options: [...fields, ...PREDICATES, ...FUNCTIONS, ...words] };
}
