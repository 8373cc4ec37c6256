import type { StepType } from "../generated/api";

export interface Match {
  type: StepType;
  /** The alias that matched, when neither the title nor the type did. */
  alias?: string;
  /** Lower is better. */
  rank: number;
}

/** The step types with a title, type or alias that holds every word of the query, in the catalog's order. */
export function searchSteps(types: StepType[], query: string): Match[] {
  const phrase = query.trim().toLowerCase();
  const words = phrase.split(/\s+/);
  const holdsWords = (name: string) => words.every((word) => name.toLowerCase().includes(word));
  const isPhrase = (name: string) => name.toLowerCase() === phrase;
  return types.flatMap((type): Match[] => {
    const own = [type.title, type.type];
    const exact = [...own, ...type.aliases].some(isPhrase);
    if (own.some(holdsWords)) return [{ type, rank: exact ? 0 : 1 }];
    const alias = type.aliases.find(holdsWords);
    return alias === undefined ? [] : [{ type, alias, rank: exact ? 0 : 2 }];
  });
}
