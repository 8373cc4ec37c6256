// A mapping as the picture shows it, and its edits. The setting names only the columns that do not go by name.

import { isRecord, orderedRecord } from "../backend/records";
import { isSameName } from "../connections/project";
import { asText } from "../form/schema";
import type { Field, Outline } from "../generated/api";

type Planned = Outline["mappings"][string];

export type State = "missing" | "empty" | "lossy" | "stray" | "unused";

/** A field, or a column. */
export interface End {
  name: string;
  type: string;
  state?: State;
  /** The field that fills a column. */
  field?: string;
  /** Whether the setting names this column. */
  byHand?: boolean;
}

export interface Ends {
  fields: End[];
  columns: End[];
}

function entriesOf(value: unknown): [string, string][] {
  return Object.entries(isRecord(value) ? value : {}).map(([column, field]) => [column, asText(field)]);
}

/** The setting has the last word, since the check that planned the columns may be an edit behind. */
export function endsOf(fields: Field[], planned: Planned, value: unknown): Ends {
  const byHand = new Map(entriesOf(value).map((entry) => [entry[0].toLowerCase(), entry]));
  const named = new Map(fields.flatMap(({ name }) => [[name.toLowerCase(), name] as const]));
  const known = new Set(fields.map(({ name }) => name));
  const spelled = (field: string) => (known.has(field) ? field : named.get(field.toLowerCase()));
  const columns = planned.map(({ column, type, field: plannedField, required, lossy }): End => {
    const given = byHand.get(column.toLowerCase())?.[1];
    byHand.delete(column.toLowerCase());
    const field = given === undefined ? plannedField : (spelled(given) ?? plannedField);
    const unfilled = required || given !== undefined ? "missing" : "empty";
    const state = field === undefined ? unfilled : lossy && field === plannedField ? "lossy" : undefined;
    return { name: column, type, field, state, byHand: given !== undefined };
  });
  for (const [name, field] of byHand.values()) {
    columns.push({
      name,
      type: "",
      field: spelled(field),
      state: planned.length > 0 ? "stray" : undefined,
      byHand: true,
    });
  }
  const used = new Set(columns.map(({ field }) => field));
  return { fields: fields.map((field) => ({ ...field, state: used.has(field.name) ? undefined : "unused" })), columns };
}

/** The ends that hold any word of the filter, each with those that it is linked to. */
export function narrowed({ fields, columns }: Ends, filter: string, onlyFaults: boolean): Ends {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = ({ name, state }: End) =>
    (!onlyFaults || state !== undefined) &&
    (words.length === 0 || words.some((word) => name.toLowerCase().includes(word)));
  const found = new Set<string | undefined>(fields.filter(matches).map(({ name }) => name));
  const shown = columns.filter((column) => matches(column) || found.has(column.field));
  for (const { field } of shown) found.add(field);
  return { fields: fields.filter(({ name }) => found.has(name)), columns: shown };
}

/** The setting with the entry of `column` replaced, or left out. Lines drawn by position become entries. */
export function withEntry(value: unknown, columns: End[], column: string, entry?: [string, string]): unknown {
  const drawn = columns.flatMap(({ name, field }) =>
    field === undefined || isSameName(name, field) ? [] : [[name, field] as [string, string]],
  );
  const entries = value === "by-position" ? drawn : entriesOf(value);
  const index = entries.findIndex(([name]) => isSameName(name, column));
  const changed = entries.toSpliced(index < 0 ? entries.length : index, 1, ...(entry ? [entry] : []));
  return changed.length > 0 ? orderedRecord(changed) : undefined;
}
