// The latest run. There is one at a time, and it goes on while another document is open.

import { create } from "zustand";
import { shallow } from "zustand/shallow";
import { call } from "../backend/call";
import { problemsOf } from "../backend/failure";
import { applyPendingText } from "../controls/focus";
import { useDocument } from "../document/store";
import { currentSubject, essenceOf } from "../document/subject";
import { useEnvironment } from "../environments/store";
import type { Commands, Problem, Report, Subject } from "../generated/api";
import { reportFailure } from "../problems/report";
import { refreshProject } from "../project/store";
import { showPane } from "../shell/panes";

/** Drawing takes time from the run, so counts change this seldom. Asking is cheap, so the end shows at once. */
const SHOW_MS = 400;
const POLL_MS = 20;
const STARTING: Report = {
  status: "running",
  elapsed_ms: 0,
  steps: [],
  hops: [],
  problems: [],
  commits: 0,
  locations: [],
  bad_row_files: [],
};

interface Run {
  path: string;
  /** As it was run. */
  subject: Subject;
  id: Promise<string>;
  report: Report;
  stopping: boolean;
}

export const useRun = create<{ run?: Run }>(() => ({}));

export function isRunning({ run }: { run?: Run }): boolean {
  return run?.report.status === "running";
}

/** Selects from the report that belongs on the canvas: of a run under way, or of one that no edit has outdated. */
export function useCurrentReport<T>(selector: (report: Report | undefined) => T): T {
  const path = useDocument((state) => state.path);
  const ran = useRun((state) => state.run?.subject);
  const environment = useEnvironment();
  const unedited = useDocument(
    (state) => shallow(essenceOf(state.pipeline), ran?.pipeline) && environment === ran?.environment,
  );
  return useRun((state) =>
    selector(state.run?.path === path && (unedited || isRunning(state)) ? state.run?.report : undefined),
  );
}

/** Changes the run with this id. False if another has taken its place. */
function update(id: Run["id"], change: (run: Run) => Partial<Run>): boolean {
  const { run } = useRun.getState();
  if (run?.id !== id) return false;
  useRun.setState({ run: { ...run, ...change(run) } });
  return true;
}

/** Runs the pipeline as it is on the canvas, saved or not. */
export async function startRun(how: Omit<Commands["start"]["arguments"], "subject"> = {}): Promise<void> {
  applyPendingText();
  const subject = currentSubject();
  const { path, pipeline } = subject;
  if (path === undefined || pipeline.steps.length === 0 || isRunning(useRun.getState())) return;
  const id = call("start", { subject, ...how });
  useRun.setState({ run: { path, subject, id, report: STARTING, stopping: false } });
  showPane("run");

  const end = (status: Report["status"], problems: Problem[]) =>
    update(id, ({ report }) => {
      const steps = report.steps.map((step) =>
        step.state === "running" ? { ...step, state: "stopped" as const } : step,
      );
      return { report: { ...report, status, steps, problems } };
    });
  let run: string | undefined;
  try {
    run = await id;
    for (let shownAt = 0; ;) {
      const report = await call("status", { run });
      const hasEnded = report.status !== "running";
      if (hasEnded || report.elapsed_ms >= shownAt + SHOW_MS) {
        shownAt = report.elapsed_ms;
        if (!update(id, () => ({ report })) || hasEnded) break;
      }
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  } catch (thrown) {
    end(run === undefined ? "invalid" : "failed", problemsOf(thrown));
    return;
  }
  await refreshProject().catch(reportFailure);
}

export async function stopRun(): Promise<void> {
  const { run } = useRun.getState();
  if (!run) return;
  update(run.id, () => ({ stopping: true }));
  try {
    await call("stop", { run: await run.id });
  } catch (thrown) {
    update(run.id, () => ({ stopping: false }));
    reportFailure(thrown);
  }
}

export function forgetRun(): void {
  useRun.setState({ run: undefined });
}
