import { useText } from "../i18n/language";
import { formatCount } from "../i18n/numbers";
import { StateIcon } from "../runs/StateIcon";
import { useLastRun } from "./lastRun";
import { countByState, isLoop, stateOf } from "./ledger";
import "./ledger.css";

/** On an action's card: the state of its latest round, and how far its loop has come. */
export function ActionProgress({ action }: { action: string }) {
  const text = useText();
  const ledger = useLastRun((run) => run.ledger);
  const branch = ledger?.latest.get(action);
  if (!ledger || !branch) return null;
  const { round, rows, bad_rows: bad } = branch.entry;
  const state = stateOf(branch, ledger);
  const loops = isLoop(branch);
  // A `while` loop does not know how many it will have.
  const total = loops ? branch.children[0]?.entry.of : undefined;
  const counts = countByState(branch.children, ledger);
  const [done = 0, failed = 0] = [counts.get("done"), counts.get("failed")];
  const plain = state === "done" && rows > 0 ? text.runs.rows(rows) : text.runs.state[state];
  const progress = total === undefined ? text.ledger.iterations(done) : `${formatCount(done)} / ${formatCount(total)}`;
  return (
    <>
      <div className="step-counts" data-state={state}>
        <StateIcon state={state} />
        <span>{loops ? progress : plain}</span>
        {loops && failed > 0 && <span className="bad">{text.ledger.failed(failed)}</span>}
        {!loops && bad > 0 && <span className="bad">{text.runs.badRows(bad)}</span>}
        {round > 1 && <span className="muted">{text.ledger.round(round)}</span>}
      </div>
      {total !== undefined && (
        <div className="loop-progress">
          <i style={{ width: `${(done / total) * 100}%` }} />
          <i className="failed" style={{ width: `${(failed / total) * 100}%` }} />
        </div>
      )}
    </>
  );
}
