import type { StepType } from "../generated/api";
import { initialsOf } from "./pinyin";

export interface Match {
  type: StepType;
  /** The alias that matched, when neither the title nor the type did. */
  alias?: string;
  /** Lower is better. */
  rank: number;
}

/** 0 for the whole name, 2 for its start, 4 for words within it, 6 for initials within it. */
function closeness(name: string, phrase: string): number {
  const words = phrase.split(/\s+/);
  const lower = name.toLowerCase();
  const [typed, initials] = [words.join(""), initialsOf(name)];
  if (lower === phrase || initials.includes(typed)) return 0;
  if (lower.startsWith(phrase) || initials.some((spelling) => spelling.startsWith(typed))) return 2;
  if (words.every((word) => lower.includes(word))) return 4;
  return initials.some((spelling) => spelling.includes(typed)) ? 6 : Infinity;
}

/** The step types whose title, type or alias matches the query or has its pinyin initials, in the catalog's order. */
export function searchSteps(all: StepType[], query: string): Match[] {
  // Only an import makes a placeholder.
  const types = all.filter(({ type }) => type !== "placeholder");
  const phrase = query.trim().toLowerCase();
  if (!phrase) return types.map((type) => ({ type, rank: 0 }));
  return types.flatMap((type): Match[] => {
    const own = Math.min(closeness(type.title, phrase), closeness(type.type, phrase));
    const ranks = type.aliases.map((alias) => closeness(alias, phrase));
    const closest = Math.min(...ranks);
    // An alias counts for less than the type's own names, unless it is typed in full.
    const rank = Math.min(own, closest === 0 ? 1 : closest + 3);
    if (rank === Infinity) return [];
    return [{ type, rank, alias: own === Infinity ? type.aliases[ranks.indexOf(closest)] : undefined }];
  });
}
