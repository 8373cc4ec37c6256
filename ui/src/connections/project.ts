// Which of a project's connections a name stands for.

import type { Connection } from "../generated/api";

export function isSameName(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

/** The environment's own connections, and the shared ones that they do not replace. */
export function connectionsIn(all: Connection[], environment: string | undefined): Connection[] {
  const own = all.filter((each) => each.environment !== undefined && each.environment === environment);
  const shared = all.filter(
    (each) => each.environment === undefined && !own.some(({ name }) => isSameName(name, each.name)),
  );
  return [...shared, ...own].sort((one, other) => one.name.localeCompare(other.name));
}
