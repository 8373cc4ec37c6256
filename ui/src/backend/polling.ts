import type { Problem } from "../generated/api";
import { problemsOf } from "./failure";

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

interface Poll<T> {
  ask: () => Promise<T>;
  /** Shows an answer, and gives the pause before the next question, or undefined to stop. */
  show: (answer: T) => number | undefined;
  fail: (problems: Problem[]) => void;
}

/** Asks again and again, one question at a time. Nothing is shown after the function that it returns is called. */
export function poll<T>({ ask, show, fail }: Poll<T>): () => void {
  let current = true;
  const next = () =>
    ask().then(
      (answer) => {
        const pause = current ? show(answer) : undefined;
        if (pause !== undefined) timer = setTimeout(() => void next(), pause);
      },
      (thrown: unknown) => current && fail(problemsOf(thrown)),
    );
  let timer = setTimeout(() => void next());
  return () => {
    current = false;
    clearTimeout(timer);
  };
}
