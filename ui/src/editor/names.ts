// Finds a name in a formula or a query.

/** Text in quotes and comments are matched whole, so that no name is found inside them. */
const TOKEN = /'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|--.*|`(?:``|[^`])*`|[\p{L}\p{N}_]+/gu;

/** Where the code uses any of these names, bare or in backticks, in order. */
export function usesOf(names: string[], code: string): { from: number; to: number }[] {
  const spellings = names
    .flatMap((name) => [name, `\`${name.replaceAll("`", "``")}\``])
    .map((name) => name.toLowerCase());
  return [...code.matchAll(TOKEN)]
    .filter(([token]) => spellings.includes(token.toLowerCase()))
    .map(({ 0: token, index }) => ({ from: index, to: index + token.length }));
}
