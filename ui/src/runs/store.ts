// The latest run that this window started or resumed, for each document. It goes on while another document is shown.

import { create } from "zustand";
import { shallow } from "zustand/shallow";
import { call } from "../backend/call";
import { problemsOf } from "../backend/failure";
import { sleep } from "../backend/polling";
import { applyPendingText } from "../controls/focus";
import type { Kind } from "../document/drawing";
import { useDocument } from "../document/store";
import { currentDrawn, essenceOf, pipelineSubject, workflowSubject, type Drawn } from "../document/subject";
import { currentEngine, onEngineChange } from "../engines/store";
import { currentEnvironment, onEnvironmentChange } from "../environments/store";
import type { Commands, Problem, Report, RunRecord } from "../generated/api";
import { reportFailure } from "../problems/report";
import { kindOf } from "../project/paths";
import { refreshProject } from "../project/store";
import { showPane } from "../shell/panes";
import { perDocument } from "./perDocument";
import { NO_THROUGHPUT, withReport, type Throughput } from "./throughput";

/** Asking and drawing take time from the run, so counts change this seldom: soon after its start, and then each second. */
export const SHOW_MS = 400;
const LATER_SHOW_MS = 1000;
export const STARTING: Report = {
  status: "running",
  elapsed_ms: 0,
  steps: [],
  hops: [],
  problems: [],
  commits: 0,
  locations: [],
  bad_row_files: [],
};

export interface Run {
  path: string;
  /** As it was run. Undefined if it was resumed from its file. */
  drawn: Drawn | undefined;
  started: Promise<string>;
  /** Known once the run has started. */
  id?: string;
  report: Report;
  throughput: Throughput;
  stopping: boolean;
}

const runs = perDocument<{ run?: Run }>({});

/** The active document's. */
export const useRun = runs.useActive;
export const useRuns = runs.useAll;

export function isRunning({ run }: { run?: Run }): boolean {
  return run?.report.status === "running";
}

export function isAnyRunning(): boolean {
  return [...useRuns.getState().values()].some(isRunning);
}

/** A store of its own, so that an edit does not ask every step and hop whether it has outdated the report. */
const useShown = create<{ report?: Report }>(() => ({}));

function showCurrentReport(): void {
  const state = useRun.getState();
  const ran = state.run?.drawn;
  const isUnedited =
    shallow(essenceOf(useDocument.getState().drawing), ran?.drawing) &&
    currentEnvironment() === ran?.environment &&
    currentEngine() === ran?.engine;
  const report = isUnedited || isRunning(state) ? state.run?.report : undefined;
  if (report !== useShown.getState().report) useShown.setState({ report });
}

useRun.subscribe(showCurrentReport);
useDocument.subscribe(showCurrentReport);
onEnvironmentChange(showCurrentReport);
onEngineChange(showCurrentReport);

/** Selects from the report that belongs on the canvas: of a run under way, or of one that no edit has outdated. */
export function useCurrentReport<T>(selector: (report: Report | undefined) => T): T {
  return useShown(({ report }) => selector(report));
}

/** Changes the run that began this way. False if another has taken its place. */
function update({ path, started }: Pick<Run, "path" | "started">, change: (run: Run) => Partial<Run>): boolean {
  const { run } = runs.get(path);
  if (run?.started !== started) return false;
  runs.set(path, { run: { ...run, ...change(run) } });
  return true;
}

/** Runs the document as it is on the canvas, saved or not. */
export async function startRun(how: Omit<Commands["start"]["arguments"], "subject"> = {}): Promise<void> {
  applyPendingText();
  const drawn = currentDrawn();
  if (drawn.path === undefined || drawn.drawing.steps.length === 0 || isRunning(useRun.getState())) return;
  const started =
    drawn.kind === "workflow"
      ? call("start_workflow", { subject: workflowSubject(drawn), mode: how.mode })
      : call("start", { subject: pipelineSubject(drawn), ...how });
  showPane("run");
  await follow(drawn.path, drawn, started);
}

export type Resumption = Omit<Commands["resume"]["arguments"], "run" | "workflow">;

/** Continues a workflow's run, as drawn if it is the open document. Rejects if the backend refuses. */
export async function resumeRun(
  { id, document, environment, engine = "local" }: RunRecord,
  how: Resumption,
): Promise<void> {
  applyPendingText();
  const drawn = useDocument.getState().path === document ? { ...currentDrawn(), environment, engine } : undefined;
  await call("resume", { run: id, workflow: drawn && workflowSubject(drawn).workflow, ...how });
  void follow(document, drawn, Promise.resolve(id));
}

async function reportOf(kind: Kind, run: string): Promise<Report> {
  if (kind === "pipeline") return call("status", { run });
  const { status, elapsed_ms, problems } = await call("run_record", { run });
  const isUnreported = status === "interrupted" || status === "skipped";
  return { ...STARTING, status: isUnreported ? "cancelled" : status, elapsed_ms, problems };
}

async function follow(path: string, drawn: Drawn | undefined, started: Promise<string>): Promise<void> {
  const kind = kindOf(path);
  const run = { path, drawn, started, report: STARTING, throughput: NO_THROUGHPUT, stopping: false };
  runs.set(path, { run });
  const end = (status: Report["status"], problems: Problem[]) =>
    update(run, ({ report }) => {
      const steps = report.steps.map((step) =>
        step.state === "running" ? { ...step, state: "stopped" as const } : step,
      );
      return { report: { ...report, status, steps, problems } };
    });
  let id: string | undefined;
  try {
    id = await started;
    update(run, () => ({ id }));
    for (let pause = SHOW_MS; ; pause = LATER_SHOW_MS) {
      // A browser has few connections, so only the run in view holds one, to show its end at once.
      await (useDocument.getState().path === path ? call("await_end", { run: id, most_ms: pause }) : sleep(pause));
      const report = await reportOf(kind, id);
      const isWanted = update(run, ({ throughput }) => ({ report, throughput: withReport(throughput, report) }));
      if (!isWanted || report.status !== "running") break;
    }
  } catch (thrown) {
    end(id === undefined ? "invalid" : "failed", problemsOf(thrown));
    return;
  }
  await refreshProject().catch(reportFailure);
}

export async function stopRun(): Promise<void> {
  const { run } = useRun.getState();
  if (!run) return;
  update(run, () => ({ stopping: true }));
  try {
    await call("stop", { run: await run.started });
  } catch (thrown) {
    update(run, () => ({ stopping: false }));
    reportFailure(thrown);
  }
}

export function forgetRun(): void {
  const { path } = useDocument.getState();
  if (path !== undefined) runs.set(path, {});
}
