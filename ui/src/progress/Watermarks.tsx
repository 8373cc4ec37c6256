import { RotateCcw } from "lucide-react";
import { useState } from "react";
import { useAttempt } from "../backend/useAttempt";
import { ask } from "../controls/Dialog";
import { IconButton } from "../controls/IconButton";
import { Hint } from "../controls/Prose";
import { findStep } from "../document/hops";
import { useDocument } from "../document/store";
import type { Watermark } from "../generated/api";
import { useText } from "../i18n/language";
import { formatMoment } from "../i18n/numbers";
import { KAFKA_INPUT } from "../kafka/types";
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
  const { progress: text, kafka } = useText();
  const isOffsets = useDocument(({ drawing }) => findStep(drawing, step)?.type === KAFKA_INPUT);
  const running = useRun(isRunning);
  const [draft, setDraft] = useState<string>();
  const { attempt, busy, problems, forget } = useAttempt();
  const typed = draft ?? value ?? "";
  const edited = typed !== (value ?? "");

  async function apply(wanted: string | undefined) {
    const answers = [{ value: "reset", label: text.reset }];
    const body = isOffsets ? kafka.resetBody : text.resetBody;
    if (wanted === undefined && !(await ask({ title: text.resetTitle(step), body, answers }))) return;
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
      {!isOffsets && <code>{source}</code>}
      <fieldset className="inline" disabled={running}>
        <input
          className="input mono"
          aria-label={text.watermarkOf(step)}
          aria-invalid={problems.length > 0}
          placeholder={isOffsets ? kafka.atStart : text.beginning}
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
      {isOffsets && <Hint text={kafka.offsetsHint} />}
      {updated !== undefined && <p className="hint">{text.updated(formatMoment(updated))}</p>}
    </form>
  );
}
