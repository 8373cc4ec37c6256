import { useMemo, useState } from "react";

function isSame(one: unknown, other: unknown): boolean {
  if (one === other) return true;
  if (typeof one !== "object" || typeof other !== "object" || !one || !other) return false;
  const entries = Object.entries(one);
  return (
    entries.length === Object.keys(other).length &&
    entries.every(([key, value]) => isSame(value, (other as Record<string, unknown>)[key]))
  );
}

function keeper<Item extends { id: string }>(): (items: Item[]) => Item[] {
  let last: Item[] = [];
  return (items) => {
    const known = new Map(last.map((item) => [item.id, item]));
    const kept = items.map((item) => {
      const earlier = known.get(item.id);
      return earlier && isSame(earlier, item) ? earlier : item;
    });
    if (kept.length !== last.length || kept.some((item, index) => item !== last[index])) last = kept;
    return last;
  };
}

/** React Flow draws again whatever is a new object. This gives back the earlier item, or list, where they are equal. */
export function useUnchanged<Item extends { id: string }>(items: Item[]): Item[] {
  const [keep] = useState(keeper<Item>);
  return useMemo(() => keep(items), [keep, items]);
}
