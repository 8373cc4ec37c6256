import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useAttempt } from "../backend/useAttempt";
import { ask } from "../controls/Dialog";
import type { RunRecord } from "../generated/api";
import { useText } from "../i18n/language";
import { formatCount } from "../i18n/numbers";
import { ProblemNotes } from "../problems/ProblemList";
import { STATES, StateIcon, type State } from "../runs/StateIcon";
import { isRunning, resumeRun, useRuns, type Resumption } from "../runs/store";
import { InnerRun } from "./InnerRun";
import { countByState, stateOf, type Branch, type Ledger } from "./ledger";
import { LedgerGrid } from "./LedgerGrid";
import { SecretsDialog } from "./SecretsDialog";
import "./ledger.css";

interface Props {
  record: RunRecord;
  ledger: Ledger;
  isTimeline: boolean;
}

/** A ledger, or the run of a pipeline that the user has opened from it. */
export function LedgerView(props: Props) {
  const [entered, setEntered] = useState<Branch>();
  const opener = useRef<Element>(null);

  function enter(branch: Branch) {
    opener.current = document.activeElement;
    setEntered(branch);
  }

  function leave() {
    flushSync(() => setEntered(undefined));
    if (opener.current instanceof HTMLElement) opener.current.focus();
  }

  return (
    <div className="ledger-stack">
      <div inert={entered !== undefined}>
        <Lines {...props} onEnter={enter} />
      </div>
      {entered && <InnerRun branch={entered} ledger={props.ledger} onClose={leave} />}
    </div>
  );
}

/** A ledger with its totals, which filter it, and the ways to continue its run. */
function Lines({ record, ledger, isTimeline, onEnter }: Props & { onEnter: (branch: Branch) => void }) {
  const { ledger: text, runs } = useText();
  const [wanted, setWanted] = useState<State>();
  const [asked, setAsked] = useState<Resumption>({});
  const { attempt, busy, problems, forget } = useAttempt();
  const blocked = useRuns((all) => isRunning(all.get(record.document) ?? {})) || ledger.live || busy;
  const hasLoop = ledger.iterations.length > 0;
  const counted = hasLoop ? ledger.iterations : ledger.actions;
  const counts = countByState(counted, ledger);
  const filter = wanted && (counts.has(wanted) || ledger.live) ? wanted : undefined;
  const needsSecrets = problems.some(({ code }) => code === "GIVE_SECRET_AGAIN");

  function resume(how: Resumption) {
    setAsked(how);
    attempt(() => resumeRun(record, how));
  }

  async function rerun({ entry: { key, state, iteration = 0 } }: Branch) {
    const question = {
      title: text.againTitle(iteration),
      body: text.againBody,
      answers: [{ value: "again", label: text.again }],
    };
    if (state !== "done" || (await ask(question))) resume({ key });
  }

  return (
    <>
      <div className="ledger-bar">
        <div className="totals" role="group" aria-label={text.totals}>
          <span className="muted">{hasLoop ? text.iterations(counted.length) : text.actions(counted.length)}</span>
          {STATES.filter((state) => counts.has(state) || state === filter).map((state) => (
            <button
              key={state}
              type="button"
              title={text.filter}
              data-state={state}
              aria-pressed={state === filter}
              onClick={() => setWanted(state === filter ? undefined : state)}
            >
              <StateIcon state={state} />
              {runs.state[state]}
              <strong>{formatCount(counts.get(state) ?? 0)}</strong>
            </button>
          ))}
        </div>
        {!ledger.live && hasLoop && counts.has("failed") && (
          <button type="button" className="button" disabled={blocked} onClick={() => resume({ only: "failed" })}>
            {text.rerunFailed}
          </button>
        )}
        {!ledger.live && record.status !== "done" && (
          <button
            type="button"
            className="button primary"
            title={text.resumeHint}
            disabled={blocked}
            onClick={() => resume({})}
          >
            {text.resume}
          </button>
        )}
      </div>
      {needsSecrets ? (
        <SecretsDialog record={record} onCancel={forget} onGive={(parameters) => resume({ ...asked, parameters })} />
      ) : (
        <div className="run-notes">
          <ProblemNotes problems={problems} />
        </div>
      )}
      <LedgerGrid
        key={filter}
        ledger={ledger}
        only={filter && counted.filter((branch) => stateOf(branch, ledger) === filter)}
        isTimeline={isTimeline}
        onEnter={onEnter}
        onRerun={blocked ? undefined : (branch) => void rerun(branch)}
      />
    </>
  );
}
