// Pinyin initials without a dictionary: a character's initial is that of the last boundary that sorts before it.

const collator = new Intl.Collator("zh-u-co-pinyin");
const BOUNDARIES = "阿八嚓咑妸发旮哈丌咔垃妈拏喔妑七呥仨他屲夕丫帀".split("");
const LETTERS = "abcdefghjklmnopqrstwxyz";
const HAN = /\p{Script=Han}/gu;

/** The collator knows one reading of each character. These have a second that is common in the names of steps. */
const SECOND_READINGS: Record<string, string> = { 行: "h", 重: "c", 长: "c", 调: "t" };

function initialOf(character: string): string {
  return LETTERS[BOUNDARIES.findLastIndex((boundary) => collator.compare(boundary, character) <= 0)] ?? "a";
}

const known = new Map<string, string[]>();

/** The ways to type a name by its initials, such as `csvsr` for “CSV 输入”. A name with no Chinese has none. */
export function initialsOf(name: string): string[] {
  let spellings = known.get(name);
  if (!spellings) {
    const plain = name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
    const second = plain.replace(HAN, (character) => SECOND_READINGS[character] ?? initialOf(character));
    spellings = second === plain ? [] : [plain.replace(HAN, initialOf), second];
    known.set(name, spellings);
  }
  return spellings;
}
