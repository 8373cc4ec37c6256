import { useState } from "react";
import { Segments } from "../controls/Segments";
import { useDocument } from "../document/store";
import type { RunRecord } from "../generated/api";
import { useText } from "../i18n/language";
import { LedgerView } from "../ledger/LedgerView";
import { ProblemList } from "../problems/ProblemList";
import { MetricsTable } from "../runs/MetricsTable";
import { RunStatus } from "../runs/RunStatus";
import { PaneTools } from "../shell/PaneTools";
import { LogView } from "./LogView";
import type { WatchedRun } from "./useWatchedRun";
import "./history.css";

/** A recorded run: its ledger or its steps' figures, under the problems that those do not show; or else its log. */
export function RunDetails({ record, ledger, failure = [] }: WatchedRun & { record: RunRecord }) {
  const text = useText();
  const isOpen = useDocument((state) => state.path === record.document);
  const [view, setView] = useState<"result" | "log">("result");
  const options = [
    { value: "result" as const, label: record.is_workflow ? text.ledger.title : text.history.steps },
    { value: "log" as const, label: text.history.log },
  ];
  const inLedger = [...(ledger?.latest.values() ?? [])].flatMap(({ entry }) => entry.problems ?? []);
  const problems = [
    ...failure,
    ...record.problems.filter((own) => !inLedger.some(({ message }) => message === own.message)),
  ];
  return (
    <>
      <PaneTools>
        <RunStatus run={record} />
        <Segments label={text.history.view} value={view} options={options} onChange={setView} />
      </PaneTools>
      {view === "log" ? (
        <LogView run={record.id} live={record.status === "running"} />
      ) : (
        <>
          {problems.length > 0 && (
            <div className="run-problems">
              <ProblemList problems={problems} leads={isOpen} />
            </div>
          )}
          {ledger && <LedgerView record={record} ledger={ledger} />}
          {record.steps.length > 0 && (
            <div className="scroll">
              <MetricsTable path={record.document} steps={record.steps} />
            </div>
          )}
        </>
      )}
    </>
  );
}
