import { Play } from "lucide-react";
import { Placeholder } from "../controls/Placeholder";
import { useDocument } from "../document/store";
import { useKindText } from "../document/wording";
import { RunDetails } from "../history/RunDetails";
import { useLastRun } from "../ledger/lastRun";
import { ProblemList } from "../problems/ProblemList";
import { InterruptedBar } from "../progress/InterruptedBar";
import { documentName } from "../project/paths";
import { PaneTools } from "../shell/PaneTools";
import { MetricsTable } from "./MetricsTable";
import { Outcome } from "./Outcome";
import { RunStatus } from "./RunStatus";
import { isRunning, useRun } from "./store";

export function RunPane() {
  const { record, ledger, failure } = useLastRun();
  // A run that has not started has no ledger, and the last one's must not stand for it.
  const isStarting = useRun(({ run }) => run !== undefined && run.id === undefined && run.path === record?.document);
  if (record && !isStarting) return <RunDetails key={record.id} {...{ record, ledger, failure }} />;
  return (
    <>
      <InterruptedBar />
      <LatestRun />
    </>
  );
}

function LatestRun() {
  const words = useKindText();
  const path = useDocument((state) => state.path);
  const run = useRun((state) => (state.run?.path === path || isRunning(state) ? state.run : undefined));
  if (!run) return <Placeholder icon={Play} title={words.noRun} />;
  const { report } = run;
  return (
    <>
      <PaneTools>
        {run.path !== path && <span className="muted">{documentName(run.path)}</span>}
        {run.drawn?.environment !== undefined && <span className="muted">{run.drawn.environment}</span>}
        <RunStatus run={report} />
      </PaneTools>
      <div className="scroll">
        <ProblemList problems={report.problems.filter(({ severity }) => severity === "error")} />
        <Outcome report={report} />
        {report.steps.length > 0 && <MetricsTable path={run.path} steps={report.steps} />}
        <ProblemList problems={report.problems.filter(({ severity }) => severity === "warning")} />
      </div>
    </>
  );
}
