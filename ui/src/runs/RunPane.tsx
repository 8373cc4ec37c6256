import { Play } from "lucide-react";
import { revealStep } from "../canvas/reveal";
import { Placeholder } from "../controls/Placeholder";
import { useDocument } from "../document/store";
import type { Report, StepMetrics } from "../generated/api";
import { useText } from "../i18n/language";
import { formatBytes, formatCount, formatDuration } from "../i18n/numbers";
import { ProblemList } from "../problems/ProblemList";
import { InterruptedBar } from "../progress/InterruptedBar";
import { documentName } from "../project/paths";
import { PaneTools } from "../shell/PaneTools";
import { Outcome } from "./Outcome";
import { StateIcon } from "./StateIcon";
import { isRunning, useRun } from "./store";

const COLUMNS = [
  ["rows_in", formatCount],
  ["rows_added", formatCount],
  ["rows_out", formatCount],
  ["rows_filtered", formatCount],
  ["rows_bad", formatCount],
  ["rows_per_second", formatCount],
  ["bytes", formatBytes],
  ["busy_ms", formatDuration],
  ["wait_input_ms", formatDuration],
  ["wait_output_ms", formatDuration],
  ["spilled_bytes", formatBytes],
] as const;

/** The signs that make the first columns read as each step's balance. */
const SIGNS: Partial<Record<keyof StepMetrics, string>> = {
  rows_added: "+",
  rows_out: "=",
  rows_filtered: "+",
  rows_bad: "+",
};

const STATE_OF: Record<Report["status"], StepMetrics["state"]> = {
  running: "running",
  done: "done",
  failed: "failed",
  invalid: "failed",
  cancelled: "stopped",
};

export function RunPane() {
  return (
    <>
      <InterruptedBar />
      <LatestRun />
    </>
  );
}

function LatestRun() {
  const text = useText();
  const path = useDocument((state) => state.path);
  const run = useRun((state) => (state.run?.path === path || isRunning(state) ? state.run : undefined));
  if (!run) return <Placeholder icon={Play} title={text.runs.nothing} />;
  const { report } = run;
  return (
    <>
      <PaneTools>
        {run.path !== path && <span className="muted">{documentName(run.path)}</span>}
        {run.subject.environment !== undefined && <span className="muted">{run.subject.environment}</span>}
        <span className="run-status" role="status" data-status={report.status}>
          <StateIcon state={STATE_OF[report.status]} />
          {text.runs.status[report.status]}
        </span>
        {report.status !== "invalid" && <span className="muted">{formatDuration(report.elapsed_ms)}</span>}
      </PaneTools>
      <div className="scroll">
        <ProblemList problems={report.problems.filter(({ severity }) => severity === "error")} />
        <Outcome report={report} />
        {report.steps.length > 0 && <MetricsTable steps={report.steps} />}
        <ProblemList problems={report.problems.filter(({ severity }) => severity === "warning")} />
      </div>
    </>
  );
}

function MetricsTable({ steps }: { steps: StepMetrics[] }) {
  const { columns, balance } = useText().runs;
  const selected = useDocument((state) => state.selection.steps);
  return (
    <table className="metrics">
      <thead>
        <tr>
          <th>{columns.step}</th>
          {COLUMNS.map(([key]) => (
            <th key={key} data-metric={key} data-sign={SIGNS[key]} title={SIGNS[key] && balance}>
              {columns[key]}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {steps.map((step) => (
          <tr key={step.name} data-step={step.name} aria-current={selected.includes(step.name)}>
            <th scope="row">
              <button type="button" onClick={() => revealStep(step.name)}>
                <StateIcon state={step.state} />
                {step.name}
              </button>
            </th>
            {COLUMNS.map(([key, format]) => (
              <td key={key} data-metric={key} className={step[key] === 0 ? "zero" : undefined}>
                {format(step[key])}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
