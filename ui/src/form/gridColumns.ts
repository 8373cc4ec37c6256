// A grid's cells are positional, and its columns are the keys of the sibling setting `fields`.
// These edits keep each cell under its field.

import Papa from "papaparse";
import { isRecord, orderedRecord, withKey } from "../backend/records";
import type { Settings } from "../document/edits";
import { settingOfFormat, type Schema } from "./schema";

export type Grid = unknown[][];

export function columnsOf(settings: Settings): string[] {
  return isRecord(settings.fields) ? Object.keys(settings.fields) : [];
}

export function asGrid(value: unknown): Grid {
  return Array.isArray(value) ? value.map((row: unknown) => (Array.isArray(row) ? (row as unknown[]) : [row])) : [];
}

/** Carries an addition, removal or reordering of fields over to the cells. A renamed field keeps its column. */
export function alignGrids(schema: Schema, before: Settings, after: Settings): Settings {
  const gridKey = settingOfFormat(schema, "grid");
  const [was, now] = [columnsOf(before), columnsOf(after)];
  if (gridKey === undefined || !Array.isArray(after[gridKey]) || was.length === 0) return after;
  const sources = now.map((name, index) =>
    was.includes(name) ? was.indexOf(name) : now.length === was.length ? index : -1,
  );
  if (now.length === was.length && sources.every((source, index) => source === index)) return after;
  const rows = asGrid(after[gridKey]).map((row) => sources.map((source) => row[source] ?? null));
  return withKey(after, gridKey, now.length > 0 ? rows : undefined);
}

/** Cells as spreadsheets copy them: tabs between them, and quotes around one that holds a tab or a line break. */
export function parseCells(clipboard: string): string[][] {
  const text = clipboard.replace(/\r?\n$/, "");
  const parsed = Papa.parse<string[]>(text, { delimiter: "\t" });
  // Quotes that do not pair up are part of the data.
  return parsed.errors.length === 0 ? parsed.data : text.split(/\r?\n/).map((line) => line.split("\t"));
}

/**
 * Writes cells into the grid from a corner, adding the rows and the text fields that they need.
 * With no fields yet, the first line names them.
 */
export function pasteCells(
  settings: Settings,
  gridKey: string,
  cells: string[][],
  top: number,
  left: number,
): Settings {
  const fields = isRecord(settings.fields) ? Object.entries(settings.fields) : [];
  const header = fields.length === 0 ? (cells[0] ?? []) : [];
  const pasted = fields.length === 0 ? cells.slice(1) : cells;
  const width = cells.reduce((widest, row) => Math.max(widest, left + row.length), fields.length);
  while (fields.length < width) {
    const heading = header[fields.length]?.trim() ?? "";
    let name = heading || `field_${fields.length + 1}`;
    while (fields.some(([taken]) => taken.toLowerCase() === name.toLowerCase())) name += "_";
    fields.push([name, "string"]);
  }
  const old = asGrid(settings[gridKey]);
  const rows = Array.from({ length: Math.max(old.length, top + pasted.length) }, (_row, y) =>
    fields.map((_field, x) => pasted[y - top]?.[x - left] ?? old[y]?.[x] ?? null),
  );
  return withKey(withKey(settings, "fields", orderedRecord(fields)), gridKey, rows);
}
