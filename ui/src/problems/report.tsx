import { problemsOf } from "../backend/failure";
import { notify } from "../controls/Notices";
import { ProblemNotes } from "./ProblemList";

/** Tells the user of a failed command that has no pane of its own. */
export function reportFailure(thrown: unknown): void {
  notify(<ProblemNotes problems={problemsOf(thrown)} />, { lasting: true });
}
