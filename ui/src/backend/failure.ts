import type { Problem } from "../generated/api";
import { isRecord } from "./records";

/** The code of the problem that the designer raises itself when a command gets no proper answer. */
export const NO_ANSWER = "no-answer";

/** A command that failed, with the problems that say why. */
export class Failure extends Error {
  constructor(readonly problems: Problem[]) {
    super(problems.map((problem) => problem.message).join("\n"));
  }
}

/** The problems in whatever a command threw or answered. */
export function problemsOf(thrown: unknown): Problem[] {
  if (isRecord(thrown) && Array.isArray(thrown.problems)) return thrown.problems as Problem[];
  const message = thrown instanceof Error ? thrown.message : String(thrown);
  return [{ code: NO_ANSWER, severity: "error", message, args: {} }];
}
