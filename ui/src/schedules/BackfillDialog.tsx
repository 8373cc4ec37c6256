import { useCallback, useState } from "react";
import { call } from "../backend/call";
import { useAnswer } from "../backend/useAnswer";
import { useAttempt } from "../backend/useAttempt";
import { Dialog } from "../controls/Dialog";
import { TextField } from "../controls/fields";
import { Hint } from "../controls/Prose";
import type { Schedule } from "../generated/api";
import { showRunsOf } from "../history/store";
import { useText } from "../i18n/language";
import { ProblemNotes } from "../problems/ProblemList";
import { TimeList } from "./TimeList";

const DATE = /^\d{4}-\d\d-\d\d$/;
const DATE_MASK = "yyyy-MM-dd";

/** Runs a schedule for past dates. Only the times on show can be started. */
export function BackfillDialog({ schedule: { name }, onClose }: { schedule: Schedule; onClose: () => void }) {
  const { schedules: text, dialog } = useText();
  const [from, setFrom] = useState("");
  const [to, setTo] = useState("");
  const { attempt, busy, problems } = useAttempt();
  const complete = DATE.test(from) && DATE.test(to);
  const list = useCallback(
    async () => (complete ? call("backfill", { schedule: name, from, to, dry: true }) : []),
    [name, from, to, complete],
  );
  const { answer: times, failure, loading } = useAnswer(list);
  const count = loading ? 0 : (times?.length ?? 0);

  async function start() {
    await call("backfill", { schedule: name, from, to });
    onClose();
    showRunsOf(name);
  }

  return (
    <Dialog title={text.backfillTitle(name)} onCancel={onClose}>
      <div className="settings">
        <Hint text={text.backfillHint} />
        <div className="field-pair">
          <TextField label={text.from} placeholder={DATE_MASK} data-initial-focus value={from} onChange={setFrom} />
          <TextField label={text.to} placeholder={DATE_MASK} value={to} onChange={setTo} />
        </div>
        <TimeList
          title={text.times}
          empty={complete ? text.nothingToFill : text.giveDates}
          {...{ times, failure, loading }}
        />
        <ProblemNotes problems={problems} />
      </div>
      <footer>
        <button type="button" className="button" onClick={onClose}>
          {dialog.cancel}
        </button>
        <button type="button" className="button primary" disabled={busy || count === 0} onClick={() => attempt(start)}>
          {text.start(count)}
        </button>
      </footer>
    </Dialog>
  );
}
