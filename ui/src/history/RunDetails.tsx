import { useState } from "react";
import { showBadRows } from "../bad-rows/show";
import { Segments } from "../controls/Segments";
import { useDocument } from "../document/store";
import type { RunRecord } from "../generated/api";
import { useText } from "../i18n/language";
import { LedgerView } from "../ledger/LedgerView";
import { ProblemList } from "../problems/ProblemList";
import { MetricsTable } from "../runs/MetricsTable";
import { RunStatus } from "../runs/RunStatus";
import { useRun } from "../runs/store";
import { PaneTools } from "../shell/PaneTools";
import { Comparison } from "./Comparison";
import { LogView } from "./LogView";
import type { WatchedRun } from "./useWatchedRun";
import "./history.css";

type View = "result" | "timeline" | "log" | "compare";

/** A recorded run, in the view that the user picks. */
export function RunDetails(run: WatchedRun & { record: RunRecord }) {
  const { record, ledger } = run;
  const text = useText();
  const [view, setView] = useState<View>("result");
  const options: { value: View; label: string }[] = [
    { value: "result", label: record.is_workflow ? text.ledger.title : text.runs.views.steps },
    ...(ledger ? [{ value: "timeline" as const, label: text.ledger.timeline }] : []),
    { value: "log", label: text.runs.views.log },
    { value: "compare", label: text.history.compare },
  ];
  return (
    <>
      <PaneTools>
        <RunStatus run={record} />
        <Segments label={text.history.view} value={view} options={options} onChange={setView} />
      </PaneTools>
      {view === "log" && <LogView run={record.id} live={record.status === "running"} />}
      {view === "compare" && <Comparison record={record} ledger={ledger} />}
      {(view === "result" || view === "timeline") && <Result key={view} {...run} isTimeline={view === "timeline"} />}
    </>
  );
}

/** Its ledger or its steps' figures, under the problems that those do not show. */
function Result({ record, ledger, failure = [], isTimeline }: WatchedRun & { record: RunRecord; isTimeline: boolean }) {
  const isOpen = useDocument((state) => state.path === record.document);
  const isLatest = useRun(({ run }) => run?.id === record.id);
  const inLedger = [...(ledger?.latest.values() ?? [])].flatMap(({ entry }) => entry.problems ?? []);
  const problems = [
    ...failure,
    ...record.problems.filter((own) => !inLedger.some(({ message }) => message === own.message)),
  ];
  return (
    <>
      <div className="run-problems">
        <ProblemList problems={problems} leads={isOpen} />
      </div>
      {ledger && <LedgerView record={record} ledger={ledger} isTimeline={isTimeline} />}
      {record.steps.length > 0 && (
        <div className="scroll">
          <MetricsTable path={record.document} steps={record.steps} onBadRows={isLatest ? showBadRows : undefined} />
        </div>
      )}
    </>
  );
}
