// Records whose keys come from users. A plain object lists keys such as "2024" first and inherits keys such as
// "constructor", and both are fair names for a field or a step.

/** A record that keeps the order of its entries, also through `JSON.stringify`. Spreading it loses that order. */
export function orderedRecord<T>(entries: readonly (readonly [string, T])[]): Record<string, T> {
  const record = Object.fromEntries(entries);
  const keys = [...new Set(entries.map(([key]) => key))];
  const inOrder = Object.keys(record).every((key, index) => key === keys[index]);
  return inOrder ? record : new Proxy(record, { ownKeys: () => keys });
}

export function lookUp<T>(record: Record<string, T> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** A copy with one key set in place, added at the end, or, for `undefined`, left out. */
export function withKey<R extends object>(record: R, key: string, value: unknown): R {
  const entries: [string, unknown][] = [...Object.entries(record), [key, value]];
  return orderedRecord(value === undefined ? entries.filter(([other]) => other !== key) : entries) as R;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
