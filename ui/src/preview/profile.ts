// What a sample says of one column. Values stay the text that the backend gave, so no digit is lost.

export interface Profile {
  nulls: number;
  empties: number;
  /** NULL is not counted. */
  distinct: number;
  /** The least and the greatest value. */
  range?: [string, string];
  /** The least and the most characters, for text. */
  lengths?: [number, number];
  commonest: { value: string; count: number }[];
}

const COMMONEST = 6;
const DECIMAL = /^(-?\d+)(?:\.(\d+))?$/;

export function isNumeric(type: string): boolean {
  return /^(tinyint|smallint|int|bigint|float|double|decimal)\b/.test(type);
}

function compare<T>(one: T, other: T): number {
  return one < other ? -1 : one > other ? 1 : 0;
}

/** NaN is the greatest, as in a sort. */
function approximate(text: string): number {
  const number = Number(text.replace(/inf$/, "Infinity"));
  return Number.isNaN(number) ? Infinity : number;
}

function compareNumbers(one: string, other: string): number {
  const [left, right] = [DECIMAL.exec(one), DECIMAL.exec(other)];
  if (!left || !right) return compare(approximate(one), approximate(other));
  const scale = Math.max(left[2]?.length ?? 0, right[2]?.length ?? 0);
  const scaled = ([, whole = "", fraction = ""]: RegExpExecArray) => BigInt(whole + fraction.padEnd(scale, "0"));
  return compare(scaled(left), scaled(right));
}

function ends<T>(sorted: T[]): [T, T] | undefined {
  const [first, last] = [sorted[0], sorted.at(-1)];
  return first === undefined || last === undefined ? undefined : [first, last];
}

export function profileOf(values: (string | null)[], type: string): Profile {
  const counts = new Map<string, number>();
  for (const value of values) if (value !== null) counts.set(value, (counts.get(value) ?? 0) + 1);
  const distinct = [...counts.keys()];
  const lengths = type === "string" ? distinct.map((value) => Array.from(value).length) : [];
  return {
    nulls: values.filter((value) => value === null).length,
    empties: counts.get("") ?? 0,
    distinct: counts.size,
    range: ends(distinct.toSorted(isNumeric(type) ? compareNumbers : compare)),
    lengths: ends(lengths.sort(compare)),
    commonest: [...counts]
      .map(([value, count]) => ({ value, count }))
      .sort((one, other) => other.count - one.count)
      .slice(0, COMMONEST),
  };
}
