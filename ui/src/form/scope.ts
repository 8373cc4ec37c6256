import { createContext, use } from "react";
import type { Step } from "../document/drawing";
import type { Settings } from "../document/edits";
import type { DatabaseColumn, Field, Problem } from "../generated/api";

/** What widgets know beyond their own value. */
export interface Scope {
  /** Undefined for the document's own settings. */
  step?: Step;
  /** Each under the name that a query knows it by. */
  inputs: { name: string; fields: Field[] }[];
  /** The fields of the step's main output. */
  output: Field[];
  problems: Problem[];
  /** By path, the text that the step would use for a setting that is unset. */
  proposals?: Record<string, string>;
  /** Of a Hive step: whether it writes, and the columns to fill if its table exists. */
  hive?: { writes: boolean; columns?: DatabaseColumn[] };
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

/** The names that the code at `at` uses and the check does not know. */
export function unknownNamesAt(at: string, { problems }: Scope): string[] {
  return problems
    .filter((problem) => problem.code.startsWith("UNKNOWN_") && isWithin(problem, at))
    .flatMap(({ args }) => args.name ?? []);
}

/** The fields that a format offers. */
export function fieldsFor(format: string | undefined, { inputs, output }: Scope): Field[] {
  switch (format) {
    case "field":
    case "sort-key":
      return inputs[0]?.fields ?? [];
    case "right-field":
      return inputs[1]?.fields ?? [];
    // Where there is no table to ask, as for a query or a table still to be created, the step knows the columns.
    case "database-column":
    case "own-field":
      return output;
    default:
      return [];
  }
}
