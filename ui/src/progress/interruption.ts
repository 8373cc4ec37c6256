import { ask } from "../controls/Dialog";
import { useDocument } from "../document/store";
import type { Interrupted } from "../generated/api";
import type { Text } from "../i18n/texts";
import { currentText } from "../i18n/language";
import { formatMoment } from "../i18n/numbers";
import { forgetRun, isRunning, startRun, useRun } from "../runs/store";
import { useProgress } from "./store";

export function describeInterruption({ started, position }: Interrupted, text: Text): string {
  return text.progress.interruptedBody(formatMoment(started), position);
}

async function askWhereToStart(title: string, body: string, resume: string): Promise<void> {
  const answers = [
    { value: "restart" as const, label: currentText().progress.restart },
    { value: "resume" as const, label: resume },
  ];
  const mode = await ask({ title, body, answers });
  if (mode) await startRun({ mode });
}

/** Runs the open document. If an earlier run of it was cut short, the user first chooses where to start. */
export async function requestRun(): Promise<void> {
  if (isRunning(useRun.getState())) return;
  const text = currentText();
  const { interrupted } = useProgress.getState();
  if (interrupted) {
    return askWhereToStart(text.progress.interrupted, describeInterruption(interrupted, text), text.progress.resume);
  }
  const { path } = useDocument.getState();
  await startRun();
  if (useDocument.getState().path !== path) return;
  const { run } = useRun.getState();
  if (run?.report.status === "invalid" && run.report.problems.some(({ code }) => code === "RUN_UNFINISHED")) {
    forgetRun();
    await askWhereToStart(text.ledger.unfinished, text.ledger.unfinishedBody, text.ledger.resume);
  }
}
