import { GitCompareArrows } from "lucide-react";
import { Fragment, useCallback, useState } from "react";
import { call } from "../backend/call";
import { useAnswer } from "../backend/useAnswer";
import { Placeholder } from "../controls/Placeholder";
import type { RunRecord } from "../generated/api";
import { useText } from "../i18n/language";
import { formatCount, formatDuration, formatMoment } from "../i18n/numbers";
import { ProblemList } from "../problems/ProblemList";
import { hasStarted } from "../runs/RunStatus";
import { figuresOf, type Figures } from "./figures";
import { formatParameters } from "./ParameterList";
import { useWatchedRun, type WatchedRun } from "./useWatchedRun";
import "./comparison.css";

const SEARCHED_RUNS = 1000;
const OFFERED_RUNS = 20;
const FIGURES = ["time", "rows", "bad"] as const;
/** Times differ from run to run. A change is coloured only if it is more than both of these. */
const NOISE = { share: 0.1, ms: 100 };

/** A run beside an earlier one of the same document: at first, the latest that succeeded. */
export function Comparison({ record, ledger }: WatchedRun & { record: RunRecord }) {
  const { history: text, runs } = useText();
  const { document } = record;
  const { answer, failure } = useAnswer(
    useCallback(() => call("history", { document, limit: SEARCHED_RUNS }), [document]),
  );
  const [picked, setPicked] = useState<string>();
  const earlier = (answer ?? [])
    .slice((answer?.findIndex(({ id }) => id === record.id) ?? 0) + 1 || Infinity)
    .filter(hasStarted)
    .slice(0, OFFERED_RUNS);
  const base = earlier.find(({ id }) => id === picked) ?? earlier.find(({ status }) => status === "done") ?? earlier[0];
  const watched = useWatchedRun(base?.id);
  const problems = failure ?? watched.failure;
  if (problems) return <ProblemList problems={problems} />;
  if (!answer) return null;
  if (!base) return <Placeholder icon={GitCompareArrows} title={text.nothingEarlier} />;
  const parameters = formatParameters(base.parameters);
  return (
    <>
      <div className="run-bar">
        <label className="inline">
          {text.compareWith}
          <select className="input" value={base.id} onChange={(event) => setPicked(event.target.value)}>
            {earlier.map(({ id, started, status }) => (
              <option key={id} value={id}>
                {formatMoment(started)} · {runs.status[status]}
              </option>
            ))}
          </select>
        </label>
        <span className="muted" title={parameters}>
          {parameters !== formatParameters(record.parameters) && parameters}
        </span>
        <Trend runs={[record, ...earlier]} base={base} onPick={setPicked} />
      </div>
      {watched.record && (
        <Differences record={record} base={base} now={figuresOf({ record, ledger })} before={figuresOf(watched)} />
      )}
    </>
  );
}

/** The time of each run, oldest on the left. The first of `runs` is the one on show. */
function Trend({ runs, base, onPick }: { runs: RunRecord[]; base: RunRecord; onPick: (run: string) => void }) {
  const text = useText();
  const longest = Math.max(1, ...runs.map((run) => run.elapsed_ms));
  return (
    <div className="trend" role="group" aria-label={text.history.trend}>
      {runs.map(({ id, started, status, elapsed_ms: elapsed }, index) => (
        <button
          key={id}
          type="button"
          title={[formatMoment(started), text.runs.status[status], formatDuration(elapsed)].join(" · ")}
          data-status={status}
          aria-current={index === 0}
          aria-pressed={id === base.id}
          onClick={() => index > 0 && onPick(id)}
        >
          <i style={{ height: `${(elapsed / longest) * 100}%` }} />
        </button>
      ))}
      <span className="muted">{text.history.trend}</span>
    </div>
  );
}

interface DifferencesProps {
  record: RunRecord;
  base: RunRecord;
  now: Map<string, Partial<Figures>>;
  before: Map<string, Partial<Figures>>;
}

function Differences({ record, base, now, before }: DifferencesProps) {
  const { history: text, runs, ledger } = useText();
  const titles = record.is_workflow
    ? { name: ledger.columns.name, time: ledger.columns.time, rows: ledger.columns.rows, bad: runs.columns.rows_bad }
    : { name: runs.columns.step, time: runs.columns.busy_ms, rows: runs.columns.rows_out, bad: runs.columns.rows_bad };
  const bad = (all: Map<string, Partial<Figures>>) =>
    [...all.values()].reduce((sum, figures) => sum + (figures.bad ?? 0), 0);
  // A run that was cut short is not the better for having done less.
  const isFair = record.status === "done" && base.status === "done";
  return (
    <div className="scroll">
      <table className="metrics comparison" aria-label={text.compare} data-fair={isFair}>
        <thead>
          <tr>
            <th>{titles.name}</th>
            {FIGURES.map((figure) => (
              <Fragment key={figure}>
                <th className="now">{titles[figure]}</th>
                <th>{text.before}</th>
                <th>{text.change}</th>
              </Fragment>
            ))}
          </tr>
        </thead>
        <tbody>
          <Line
            title={text.wholeRun}
            now={{ time: record.elapsed_ms, bad: bad(now) }}
            before={{ time: base.elapsed_ms, bad: bad(before) }}
          />
          {[...new Set([...now.keys(), ...before.keys()])].map((name) => (
            <Line key={name} title={name} now={now.get(name)} before={before.get(name)} />
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Line({ title, now, before }: { title: string; now?: Partial<Figures>; before?: Partial<Figures> }) {
  return (
    <tr>
      <th scope="row">{title}</th>
      {FIGURES.map((figure) => (
        <Cells key={figure} figure={figure} now={now?.[figure]} before={before?.[figure]} />
      ))}
    </tr>
  );
}

function Cells({ figure, now, before }: { figure: keyof Figures; now?: number; before?: number }) {
  const format = figure === "time" ? formatDuration : formatCount;
  const change = now === undefined || before === undefined ? 0 : now - before;
  const size = Math.abs(change);
  const matters = figure === "time" ? size > Math.max(NOISE.ms, (before ?? 0) * NOISE.share) : figure === "bad";
  return (
    <>
      <td className="now">{now === undefined ? "–" : format(now)}</td>
      <td className="muted">{before === undefined ? "–" : format(before)}</td>
      <td data-change={matters ? (change > 0 ? "worse" : "better") : undefined}>
        {change !== 0 && (change > 0 ? "+" : "−") + format(size)}
      </td>
    </>
  );
}
