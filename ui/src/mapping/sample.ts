import type { Sample } from "../generated/api";
import type { End } from "./links";

/** How many entering rows are searched for the first one that is written. */
export const SEARCHED_ROWS = 50;

export type Values = ReadonlyMap<string, string | null>;

function valuesOf(sample: Sample | undefined, row: number): Values {
  const cells = sample?.rows[row];
  return new Map(cells && sample.fields.map(({ name }, index) => [name, cells[index] ?? null]));
}

/**
 * One row, by field and by column. Bad rows are not written, so the first row that is may not be the first that
 * enters: it is paired with the one that is most like it.
 */
export function sampleOf(entering: Sample | undefined, written: Sample | undefined, columns: End[]) {
  const after = valuesOf(written, 0);
  const places = new Map<string | undefined, number>(entering?.fields.map(({ name }, index) => [name, index]));
  const likeness = (entering?.rows ?? []).map(
    (row) =>
      columns.filter(({ name, field }) => after.has(name) && row[places.get(field) ?? -1] === after.get(name)).length,
  );
  return { before: valuesOf(entering, likeness.indexOf(Math.max(...likeness))), after };
}
