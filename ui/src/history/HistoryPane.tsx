import { ArrowLeft } from "lucide-react";
import { call } from "../backend/call";
import { IconButton } from "../controls/IconButton";
import { Segments } from "../controls/Segments";
import { useDocument } from "../document/store";
import type { RunRecord } from "../generated/api";
import { useText } from "../i18n/language";
import { formatMoment } from "../i18n/numbers";
import { ProblemList } from "../problems/ProblemList";
import { reportFailure } from "../problems/report";
import { openDocument } from "../project/documents";
import { documentName } from "../project/paths";
import { PaneTools } from "../shell/PaneTools";
import { formatParameters } from "./ParameterList";
import { RunDetails } from "./RunDetails";
import { RunList } from "./RunList";
import { useHistory } from "./store";
import { triggerOf } from "./trigger";
import { useWatchedRun } from "./useWatchedRun";
import "./history.css";

export function HistoryPane() {
  const text = useText().history;
  const path = useDocument((state) => state.path);
  const { scope: wanted, schedule, run } = useHistory();
  if (run !== undefined) return <PastRun key={run} id={run} />;
  const scope = wanted === "document" && path === undefined ? "project" : wanted;
  const options = [
    { value: "project" as const, label: text.project },
    ...(path === undefined ? [] : [{ value: "document" as const, label: text.document }]),
    ...(schedule === undefined ? [] : [{ value: "schedule" as const, label: schedule }]),
  ];
  const filter = {
    document: scope === "document" ? path : undefined,
    schedule: scope === "schedule" ? schedule : undefined,
  };
  return (
    <>
      <PaneTools>
        <Segments
          label={text.scope}
          value={scope}
          options={options}
          onChange={(scope) => useHistory.setState({ scope })}
        />
      </PaneTools>
      <RunList key={JSON.stringify(filter)} {...filter} onPick={(run) => useHistory.setState({ run })} />
    </>
  );
}

function PastRun({ id }: { id: string }) {
  const text = useText().history;
  const { record, ledger, failure } = useWatchedRun(id);
  return (
    <>
      <header className="run-heading">
        <IconButton icon={ArrowLeft} label={text.back} onClick={() => useHistory.setState({ run: undefined })} />
        {record && <RunFacts record={record} />}
      </header>
      {record ? <RunDetails {...{ record, ledger, failure }} /> : <ProblemList problems={failure ?? []} />}
    </>
  );
}

function RunFacts({ record }: { record: RunRecord }) {
  const text = useText();
  const { id, document, started, environment, engine, parameters, status } = record;
  const onSpark = engine === "spark" && text.engines.names.spark;
  const facts = [
    formatMoment(started),
    triggerOf(record, text),
    environment,
    onSpark,
    formatParameters(parameters),
  ].filter(Boolean);
  return (
    <>
      <button type="button" className="link-button" title={document} onClick={() => void openDocument(document)}>
        {documentName(document)}
      </button>
      <span className="muted" title={facts.join("\n")}>
        {facts.join(" · ")}
      </span>
      {status === "running" && (
        <button type="button" className="button" onClick={() => void call("stop", { run: id }).catch(reportFailure)}>
          {text.history.stop}
        </button>
      )}
    </>
  );
}
