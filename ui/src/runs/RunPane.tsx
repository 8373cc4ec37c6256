import { Play } from "lucide-react";
import { showBadRows } from "../bad-rows/show";
import { Placeholder } from "../controls/Placeholder";
import { Segments } from "../controls/Segments";
import { useKindText } from "../document/wording";
import { LogView } from "../history/LogView";
import { RunDetails } from "../history/RunDetails";
import { useText } from "../i18n/language";
import { useLastRun } from "../ledger/lastRun";
import { ProblemList } from "../problems/ProblemList";
import { InterruptedBar } from "../progress/InterruptedBar";
import { PaneTools } from "../shell/PaneTools";
import { bottleneck } from "./bottleneck";
import { MetricsTable } from "./MetricsTable";
import { Outcome } from "./Outcome";
import { RunProgress } from "./RunProgress";
import { RunStatus } from "./RunStatus";
import { useRun, type Run } from "./store";
import { streams } from "./stream";
import { ThroughputChart } from "./ThroughputChart";
import { RUN_VIEWS, useRunView } from "./view";

export function RunPane() {
  const words = useKindText();
  const { record, ledger, failure } = useLastRun();
  const run = useRun((state) => state.run);
  // A run that has not started has no ledger, and the last one's must not stand for it.
  const isStarting = run !== undefined && run.id === undefined;
  if (record && !isStarting) return <RunDetails key={record.id} {...{ record, ledger, failure }} />;
  return (
    <>
      <InterruptedBar />
      {run ? <LatestRun run={run} /> : <Placeholder icon={Play} title={words.noRun} />}
    </>
  );
}

function LatestRun({ run }: { run: Run }) {
  const { runs: text, history, engines } = useText();
  const { id, report } = run;
  const hasSteps = report.steps.length > 0;
  const view = useRunView((wanted) => (hasSteps ? wanted : "steps"));
  const live = report.status === "running";
  const isStream = run.drawn !== undefined && streams(run.drawn.drawing);
  const errors = <ProblemList problems={report.problems.filter(({ severity }) => severity === "error")} />;
  return (
    <>
      <PaneTools>
        {run.drawn?.environment !== undefined && <span className="muted">{run.drawn.environment}</span>}
        {run.drawn?.engine === "spark" && <span className="muted">{engines.names.spark}</span>}
        <RunStatus run={report} />
        {hasSteps && (
          <Segments
            label={history.view}
            value={view}
            options={RUN_VIEWS.map((value) => ({ value, label: text.views[value] }))}
            onChange={(view) => useRunView.setState(view, true)}
          />
        )}
      </PaneTools>
      {live && !isStream && <RunProgress report={report} />}
      {view === "throughput" && (
        <>
          <div className="run-problems">{errors}</div>
          <ThroughputChart throughput={run.throughput} live={live} />
        </>
      )}
      {view === "log" && id !== undefined && <LogView key={id} run={id} live={live} />}
      {view === "steps" && (
        <div className="scroll">
          {errors}
          <Outcome report={report} isStream={isStream} />
          {hasSteps && (
            <MetricsTable path={run.path} steps={report.steps} slowest={bottleneck(report)} onBadRows={showBadRows} />
          )}
          <ProblemList problems={report.problems.filter(({ severity }) => severity === "warning")} />
        </div>
      )}
    </>
  );
}
