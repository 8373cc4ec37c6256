import { isRecord, orderedRecord } from "./records";

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?|-?\d[\d.eE+-]*/g;

/**
 * Parses a document so that saving it changes nothing. `JSON.parse` alone would move numeric keys to the front and
 * round an 18-digit ID. Such an integer becomes text, which every setting accepts in its place.
 */
export function parseLossless(json: string): unknown {
  const guarded = json.replace(STRING_OR_NUMBER, (token, colon?: string) => {
    if (colon) return `"_${token.slice(1)}`;
    return /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;
  });
  return JSON.parse(guarded, (_key, value: unknown) =>
    isRecord(value) ? orderedRecord(Object.entries(value).map(([key, item]) => [key.slice(1), item])) : value,
  );
}
