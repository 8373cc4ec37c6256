import { RotateCcw } from "lucide-react";
import { useState } from "react";
import { useAttempt } from "../backend/useAttempt";
import { ask } from "../controls/Dialog";
import { IconButton } from "../controls/IconButton";
import type { Watermark } from "../generated/api";
import { useText } from "../i18n/language";
import { formatMoment } from "../i18n/numbers";
import { ProblemNotes } from "../problems/ProblemList";
import { isRunning, useRun } from "../runs/store";
import { setWatermark, useProgress } from "./store";
import "./progress.css";

/** The watermark of one step, or those of the whole pipeline. */
export function Watermarks({ step }: { step?: string }) {
  const text = useText().progress;
  const shown = useProgress((state) => state.watermarks).filter((each) => step === undefined || each.step === step);
  if (shown.length === 0) return null;
  return (
    <section className="inspector-section">
      <h3>{text.watermarks(shown.length)}</h3>
      {shown.map((watermark) => (
        <WatermarkBox key={`${watermark.step}\n${watermark.source}`} watermark={watermark} named={step === undefined} />
      ))}
      <p className="hint">{text.hint}</p>
    </section>
  );
}

function WatermarkBox({
  watermark: { step, source, value, updated },
  named,
}: {
  watermark: Watermark;
  named: boolean;
}) {
  const text = useText().progress;
  const running = useRun(isRunning);
  const [draft, setDraft] = useState<string>();
  const { attempt, busy, problems, forget } = useAttempt();
  const typed = draft ?? value ?? "";
  const edited = typed !== (value ?? "");

  async function apply(wanted: string | undefined) {
    const answers = [{ value: "reset", label: text.reset }];
    if (wanted === undefined && !(await ask({ title: text.resetTitle(step), body: text.resetBody, answers }))) return;
    await setWatermark(step, wanted);
    setDraft(undefined);
  }

  return (
    <form
      className="setting watermark"
      data-watermark={step}
      onSubmit={(event) => {
        event.preventDefault();
        attempt(() => apply(typed || undefined));
      }}
    >
      {named && <span className="setting-title">{step}</span>}
      <code>{source}</code>
      <fieldset className="inline" disabled={running}>
        <input
          className="input mono"
          aria-label={text.watermarkOf(step)}
          aria-invalid={problems.length > 0}
          placeholder={text.beginning}
          value={typed}
          spellCheck={false}
          data-own-undo
          onChange={(event) => {
            setDraft(event.target.value);
            forget();
          }}
        />
        <button type="submit" className="button" disabled={busy || !edited}>
          {text.set}
        </button>
        <IconButton
          icon={RotateCcw}
          label={text.reset}
          disabled={busy}
          onClick={() => attempt(() => apply(undefined))}
        />
      </fieldset>
      <ProblemNotes problems={problems} />
      {updated !== undefined && <p className="hint">{text.updated(formatMoment(updated))}</p>}
    </form>
  );
}
