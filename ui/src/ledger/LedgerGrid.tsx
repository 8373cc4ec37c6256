import { ChevronDown, ChevronRight, RotateCw, Table2 } from "lucide-react";
import { memo, useEffect, useEffectEvent, useMemo, useState } from "react";
import { ColumnHeadings } from "../controls/ColumnHeadings";
import { IconButton } from "../controls/IconButton";
import { ROW_HEIGHT, useVirtualRows } from "../controls/useVirtualRows";
import { formatParameters, ParameterList } from "../history/ParameterList";
import { useText } from "../i18n/language";
import { formatCount, formatDuration } from "../i18n/numbers";
import { ProblemNotes } from "../problems/ProblemList";
import { useProblemWording } from "../problems/wording";
import { kindOf } from "../project/paths";
import { StateIcon } from "../runs/StateIcon";
import { hasEnded, isIteration, isLoop, stateOf, type Branch, type Ledger } from "./ledger";
import { spanOfAll, TimelineCells, TimelineHeadings } from "./Timeline";

const INDENT = 12;
const COLUMNS = ["state", "rows", "time", "parameters", "problem"] as const;

interface Row {
  branch: Branch;
  depth: number;
  open: boolean;
}

/** An action starts open and an iteration closed. `toggled` has the keys of those that the user has flipped. */
function rowsOf(roots: Branch[], toggled: ReadonlySet<string>): Row[] {
  const rows: Row[] = [];
  function list(branches: Branch[], depth: number) {
    for (const branch of branches) {
      const open = isIteration(branch) === toggled.has(branch.entry.key);
      rows.push({ branch, depth, open });
      if (open) list(branch.children, depth + 1);
    }
  }
  list(roots, 0);
  return rows;
}

interface Props {
  ledger: Ledger;
  /** The branches to list in place of the whole ledger. */
  only: Branch[] | undefined;
  isTimeline: boolean;
  /** Opens the run of the pipeline that a line stands for. */
  onEnter: (branch: Branch) => void;
  /** Undefined while nothing can be run again. */
  onRerun: ((iteration: Branch) => void) | undefined;
}

export function LedgerGrid({ ledger, only, isTimeline, onEnter, onRerun }: Props) {
  const text = useText().ledger;
  const [toggled, setToggled] = useState<ReadonlySet<string>>(new Set());
  const [picked, setPicked] = useState<Branch>();
  const rows = useMemo(() => rowsOf(only ?? ledger.actions, toggled), [ledger, only, toggled]);
  const hasProblems = useMemo(() => rows.some(({ branch }) => branch.entry.problems?.length), [rows]);
  const { scroller, indexes, above, below } = useVirtualRows(rows.length);
  const [isZoomed, setZoomed] = useState(false);
  const whole = useMemo(() => spanOfAll([...ledger.actions, ...ledger.iterations], ledger), [ledger]);
  // An open line spans all of its children, and would undo the zoom.
  const inView = indexes.flatMap((index) => {
    const row = rows[index];
    return row && !(row.open && row.branch.children.length > 0) ? row.branch : [];
  });
  const axis = isZoomed ? spanOfAll(inView, ledger) : whole;

  const showFailure = useEffectEvent(() => {
    const index = rows.findIndex(({ branch }) => branch.entry.state === "failed" && !isLoop(branch));
    const box = scroller.current;
    if (box?.scrollTop === 0 && (index + 2) * ROW_HEIGHT > box.clientHeight) box.scrollTop = (index - 1) * ROW_HEIGHT;
  });
  useEffect(() => {
    if (!ledger.live) showFailure();
  }, [ledger.live]);

  function toggle(key: string) {
    const changed = new Set(toggled);
    if (!changed.delete(key)) changed.add(key);
    setToggled(changed);
  }

  return (
    <>
      <div ref={scroller} className="scroll run-table" tabIndex={0}>
        <table className="ledger" aria-label={text.title} aria-rowcount={rows.length + 1}>
          <thead>
            <tr>
              <th data-column="name">{text.columns.name}</th>
              {isTimeline ? (
                <TimelineHeadings axis={axis} origin={whole.start} isZoomed={isZoomed} onZoom={setZoomed} />
              ) : (
                <>
                  <ColumnHeadings
                    columns={COLUMNS}
                    titles={hasProblems ? text.columns : { ...text.columns, problem: "" }}
                  />
                  <th data-column="tool" />
                </>
              )}
            </tr>
          </thead>
          <tbody>
            {above}
            {indexes.map((index) => {
              const row = rows[index];
              if (!row) return null;
              const { branch } = row;
              return (
                <tr
                  key={branch.entry.key}
                  aria-rowindex={index + 2}
                  aria-current={branch === picked}
                  data-iteration={branch.entry.iteration}
                  data-state={stateOf(branch, ledger)}
                  onClick={({ target }) => {
                    if (!(target as Element).closest(".icon-button")) setPicked(branch === picked ? undefined : branch);
                  }}
                >
                  <NameCell row={row} onToggle={() => toggle(branch.entry.key)} onEnter={() => onEnter(branch)} />
                  {isTimeline ? (
                    <TimelineCells branch={branch} ledger={ledger} axis={axis} />
                  ) : (
                    <FactCells branch={branch} ledger={ledger} />
                  )}
                  <td data-column="tool">
                    {isIteration(branch) && onRerun && (
                      <IconButton icon={RotateCw} label={text.rerunOne} onClick={() => onRerun(branch)} />
                    )}
                  </td>
                </tr>
              );
            })}
            {below}
          </tbody>
        </table>
      </div>
      {picked && (
        <div className="run-notes picked">
          <ParameterList parameters={picked.entry.parameters} />
          <ProblemNotes problems={picked.entry.problems ?? []} />
        </div>
      )}
    </>
  );
}

interface NameProps {
  row: Row;
  onToggle: () => void;
  onEnter: () => void;
}

function NameCell({ row: { branch, depth, open }, onToggle, onEnter }: NameProps) {
  const text = useText().ledger;
  const { action, round, iteration, document } = branch.entry;
  const number = iteration === undefined ? "" : `#${formatCount(iteration)}`;
  return (
    <th scope="row" title={`${action} ${number}`}>
      <div className="inline" style={{ paddingLeft: depth * INDENT }}>
        {branch.children.length > 0 ? (
          <IconButton
            icon={open ? ChevronDown : ChevronRight}
            label={open ? text.collapse : text.expand}
            aria-expanded={open}
            onClick={onToggle}
          />
        ) : document !== undefined && kindOf(document) === "pipeline" ? (
          <IconButton icon={Table2} label={text.enter} onClick={onEnter} />
        ) : (
          <i className="icon-button" />
        )}
        <button type="button">
          {(iteration === undefined || depth === 0) && <strong>{action} </strong>}
          {number}
        </button>
        {round > 1 && iteration === undefined && <small>{text.round(round)}</small>}
      </div>
    </th>
  );
}

const FactCells = memo(function FactCells({ branch, ledger }: { branch: Branch; ledger: Ledger }) {
  const text = useText();
  const word = useProblemWording();
  const { parameters, rows, bad_rows: bad, elapsed_ms: elapsed, attempts, problems = [] } = branch.entry;
  const state = stateOf(branch, ledger);
  const shown = formatParameters(parameters, branch.parent?.varying);
  const problem = problems.map(word).join("\n").replaceAll("`", "");
  return (
    <>
      <td data-column="state">
        <div className="inline">
          <StateIcon state={state} />
          {text.runs.state[state]}
          {attempts > 1 && <small title={text.ledger.attempts(attempts)}>×{attempts}</small>}
        </div>
      </td>
      <td
        data-column="rows"
        className={bad > 0 ? "bad" : undefined}
        title={bad > 0 ? text.runs.badRows(bad) : undefined}
      >
        {(rows > 0 || bad > 0 || (isIteration(branch) && state === "done")) && formatCount(rows)}
      </td>
      <td data-column="time">{hasEnded(state) && formatDuration(elapsed)}</td>
      {(shown || !problem) && (
        <td data-column="parameters" colSpan={problem ? 1 : 2} title={formatParameters(parameters)}>
          {shown}
        </td>
      )}
      {problem && (
        <td
          data-column="problem"
          colSpan={shown ? 1 : 2}
          className={state === "failed" ? "bad" : undefined}
          title={problem}
        >
          {problem}
        </td>
      )}
    </>
  );
});
