import { createContext, use } from "react";
import type { Suggestion } from "../controls/Combobox";
import type { Settings } from "../document/edits";
import type { Field, Problem } from "../generated/api";
import { useProject } from "../project/store";

/** What widgets know beyond their own value. */
export interface Scope {
  /** Each under the name that a query knows it by. */
  inputs: { name: string; fields: Field[] }[];
  /** The fields of the step's main output. */
  output: Field[];
  problems: Problem[];
  settings: Settings;
  /** For a widget that changes its siblings too. */
  setSettings: (settings: Settings) => void;
}

export const ScopeContext = createContext<Scope | undefined>(undefined);

export function useScope(): Scope {
  const scope = use(ScopeContext);
  if (!scope) throw new Error("A widget must be inside a SettingsForm.");
  return scope;
}

export function isWithin(problem: Problem, at: string): boolean {
  return problem.at === at || problem.at?.startsWith(`${at}/`) === true;
}

export function useInvalid(at: string): boolean {
  return useScope().problems.some((problem) => problem.severity === "error" && isWithin(problem, at));
}

/** The fields that a format offers. */
export function fieldsFor(format: string | undefined, { inputs, output }: Scope): Field[] {
  switch (format) {
    case "field":
    case "sort-key":
      return inputs[0]?.fields ?? [];
    case "right-field":
      return inputs[1]?.fields ?? [];
    case "own-field":
      return output;
    default:
      return [];
  }
}

export function useSuggestions(format: string | undefined): Suggestion[] {
  const scope = useScope();
  const tree = useProject((state) => state.tree);
  if (format === "path") return tree?.files.map((value) => ({ value })) ?? [];
  if (format === "table") return tree?.tables.map(({ name }) => ({ value: name })) ?? [];
  return fieldsFor(format, scope).map(({ name, type }) => ({ value: name, hint: type }));
}
