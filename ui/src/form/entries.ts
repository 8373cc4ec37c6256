// A map as rows to edit.

import { parseLossless } from "../backend/lossless";
import { isRecord, orderedRecord } from "../backend/records";
import { useDraft } from "./useDraft";

export interface Entry {
  /** What the name box holds. */
  typed: string;
  /** The last usable name. While the box is empty or repeats another row, the entry stays in the map under this one. */
  key?: string;
  value: unknown;
}

export const BLANK_ENTRY: Entry = { typed: "", value: undefined };

interface Options {
  /** Stands for the value of an entry that has none yet. */
  emptyValue: unknown;
  startWithRow?: boolean;
}

export function useEntries(value: unknown, onChange: (value: unknown) => void, { emptyValue, startWithRow }: Options) {
  return useDraft<Entry[]>(
    value,
    onChange,
    (stored) => {
      const entries = Object.entries(isRecord(stored) ? stored : {});
      if (entries.length === 0 && startWithRow) return [BLANK_ENTRY];
      return entries.map(([key, item]) => ({ typed: key, key, value: item }));
    },
    (draft) => {
      const named = draft.flatMap(({ key, value: item }) =>
        key === undefined ? [] : [[key, item === undefined ? emptyValue : item] as const],
      );
      return named.length > 0 ? orderedRecord(named) : undefined;
    },
  );
}

/** The rows with those of a JSON object in place of `entry` and of their namesakes. Undefined for any other text. */
export function withPasted(entries: Entry[], entry: Entry, text: string): Entry[] | undefined {
  let parsed: unknown;
  try {
    parsed = parseLossless(text);
  } catch {
    return undefined;
  }
  if (!isRecord(parsed)) return undefined;
  const added = Object.entries(parsed).map(([key, value]) => ({ typed: key, key, value }));
  const kept = entries.filter((other) => other === entry || !added.some(({ key }) => key === other.key));
  return kept.flatMap((other) => (other === entry ? added : [other]));
}

export function isDuplicate(entries: Entry[], entry: Entry, typed = entry.typed): boolean {
  return entries.some((other) => other !== entry && other.key === typed);
}

export function retyped(entries: Entry[], entry: Entry, typed: string): Entry {
  return { ...entry, typed, key: typed === "" || isDuplicate(entries, entry, typed) ? entry.key : typed };
}

/** The entry as it should look once its name box loses the focus: with the name that the map holds. */
export function settled(entry: Entry): Entry {
  return { ...entry, typed: entry.key ?? entry.typed };
}
