import { useState } from "react";
import type { Problem } from "../generated/api";
import { problemsOf } from "./failure";

/** Runs what a button asks for, and holds the problems of the last try. */
export function useAttempt() {
  const [busy, setBusy] = useState(false);
  const [problems, setProblems] = useState<Problem[]>([]);
  return {
    busy,
    problems,
    forget: () => setProblems([]),
    attempt: (action: () => Promise<unknown>): void => {
      setBusy(true);
      setProblems([]);
      action()
        .catch((thrown: unknown) => setProblems(problemsOf(thrown)))
        .finally(() => setBusy(false));
    },
  };
}
