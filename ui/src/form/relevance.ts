// Changes to a step's schema that leave out the settings and choices that have no bearing now.

import { lookUp } from "../backend/records";
import { asText, type Schema } from "./schema";

type Change = (schema: Schema) => Schema;

export function changed(schema: Schema, changes: Record<string, Change>): Schema {
  const properties = Object.entries(schema.properties ?? {}).map(
    ([key, property]) => [key, lookUp(changes, key)?.(property) ?? property] as const,
  );
  return { ...schema, properties: Object.fromEntries(properties) };
}

export function onlyIf(relevant: boolean): Change {
  return (schema) => ({ ...schema, irrelevant: !relevant });
}

/** Leaves these choices, and the one that is made. */
export function among(offered: string[] | undefined, chosen: unknown): Change {
  return (schema) => ({
    ...schema,
    oneOf: schema.oneOf?.filter((each) => !offered || each.const === chosen || offered.includes(asText(each.const))),
  });
}

/** Whether a setting has this value, or a parameter that might give it. */
export function mayBe(setting: unknown, value: string): boolean {
  return asText(setting) === value || asText(setting).includes("${");
}

/** Whether the settings beside this one meet its `x-when`. */
export function bearsOn(schema: Schema, siblings: Record<string, unknown>): boolean {
  return Object.entries(schema["x-when"] ?? {}).every(([key, values]) =>
    [values].flat().some((value) => mayBe(lookUp(siblings, key), value)),
  );
}

/** For a step that may have an input and has none: nothing can name an incoming field. */
export function withoutInput(schema: Schema): Schema {
  if (schema.format === "field") return { ...schema, irrelevant: true };
  if (schema.items?.properties) return { ...schema, items: withoutInput(schema.items) };
  const optional = Object.keys(schema.properties ?? {}).filter((key) => !schema.required?.includes(key));
  return schema.properties ? changed(schema, Object.fromEntries(optional.map((key) => [key, withoutInput]))) : schema;
}
