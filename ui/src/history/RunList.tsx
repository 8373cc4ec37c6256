import { Clock } from "lucide-react";
import { useEffect, useState } from "react";
import { call } from "../backend/call";
import { poll } from "../backend/polling";
import { Placeholder } from "../controls/Placeholder";
import { ColumnHeadings } from "../controls/ColumnHeadings";
import { useVirtualRows } from "../controls/useVirtualRows";
import type { Problem, RunRecord } from "../generated/api";
import { useText } from "../i18n/language";
import { formatDuration, formatMoment } from "../i18n/numbers";
import { ProblemList } from "../problems/ProblemList";
import { KindIcon } from "../project/KindIcon";
import { documentName } from "../project/paths";
import { useProject } from "../project/store";
import { hasStarted, StatusIcon } from "../runs/RunStatus";
import { HISTORY_POLL_MS } from "./store";
import { triggerOf } from "./trigger";

const PAGE = 100;
const COLUMNS = ["status", "document", "started", "time", "engine", "trigger"] as const;

interface Props {
  document: string | undefined;
  schedule: string | undefined;
  onPick: (run: string) => void;
}

/** Runs, newest first. Schedules and other programs add to them, so the list keeps asking. */
export function RunList({ document, schedule, onPick }: Props) {
  const text = useText();
  const tree = useProject((state) => state.tree);
  const [limit, setLimit] = useState(PAGE);
  const [{ runs, failure }, setReply] = useState<{ runs?: RunRecord[]; failure?: Problem[] }>({});
  const { scroller, indexes, above, below } = useVirtualRows(runs?.length ?? 0);
  useEffect(
    () =>
      poll({
        ask: () => call("history", { document, schedule, limit }),
        show: (runs) => {
          setReply({ runs });
          return HISTORY_POLL_MS;
        },
        fail: (failure) => setReply({ failure }),
      }),
    [document, schedule, limit, tree],
  );

  if (failure) return <ProblemList problems={failure} />;
  if (runs?.length === 0) return <Placeholder icon={Clock} title={text.history.nothing} />;
  return (
    <div ref={scroller} className="scroll run-table">
      <table className="history" aria-label={text.history.title}>
        <thead>
          <tr>
            <ColumnHeadings columns={COLUMNS} titles={{ ...text.history.columns, engine: text.engines.engine }} />
          </tr>
        </thead>
        <tbody>
          {above}
          {indexes.map((index) => {
            const run = runs?.[index];
            return run && <RunRow key={run.id} run={run} onPick={() => onPick(run.id)} />;
          })}
          {below}
        </tbody>
      </table>
      {runs?.length === limit && (
        <button type="button" className="link-button" onClick={() => setLimit(limit + PAGE)}>
          {text.history.older}
        </button>
      )}
    </div>
  );
}

function RunRow({ run, onPick }: { run: RunRecord; onPick: () => void }) {
  const text = useText();
  return (
    <tr data-status={run.status} onClick={onPick}>
      <th scope="row" data-column="status">
        <button type="button" className="inline">
          <StatusIcon status={run.status} />
          {text.runs.status[run.status]}
        </button>
      </th>
      <td data-column="document" title={run.document}>
        <KindIcon kind={run.is_workflow ? "workflow" : "pipeline"} size={13} />
        {documentName(run.document)}
      </td>
      <td data-column="started">{formatMoment(run.started)}</td>
      <td data-column="time">{hasStarted(run) && formatDuration(run.elapsed_ms)}</td>
      <td data-column="engine">{text.engines.names[run.engine ?? "local"]}</td>
      <td data-column="trigger">{triggerOf(run, text)}</td>
    </tr>
  );
}
