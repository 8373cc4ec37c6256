import { ask } from "../controls/Dialog";
import type { Interrupted } from "../generated/api";
import type { Text } from "../i18n/en";
import { currentText } from "../i18n/language";
import { formatMoment } from "../i18n/numbers";
import { isRunning, startRun, useRun } from "../runs/store";
import { useProgress } from "./store";

export function describeInterruption({ started, position }: Interrupted, text: Text): string {
  return text.progress.interruptedBody(formatMoment(started), position);
}

/** Runs the pipeline. If a copy of it was interrupted, the user first chooses where to start. */
export async function requestRun(): Promise<void> {
  const { interrupted } = useProgress.getState();
  if (!interrupted || isRunning(useRun.getState())) return startRun();
  const text = currentText();
  const mode = await ask({
    title: text.progress.interrupted,
    body: describeInterruption(interrupted, text),
    answers: [
      { value: "restart", label: text.progress.restart },
      { value: "resume", label: text.progress.resume },
    ],
  });
  if (mode) await startRun({ mode });
}
