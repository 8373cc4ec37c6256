import { ListX, Play } from "lucide-react";
import { useCallback, useState } from "react";
import { call } from "../backend/call";
import { useAnswer } from "../backend/useAnswer";
import { Placeholder } from "../controls/Placeholder";
import { useDocument } from "../document/store";
import { useSubject } from "../document/subject";
import type { BadRowFile } from "../generated/api";
import { useLanguage, useText } from "../i18n/language";
import { formatMoment } from "../i18n/numbers";
import { LIMITS, SampleView } from "../preview/SampleView";
import { ProblemList } from "../problems/ProblemList";
import { isRunning, startRun, useRun } from "../runs/store";
import "./bad-rows.css";

export function BadRowsPane() {
  const text = useText().badRows;
  const path = useDocument((state) => state.path);
  return path === undefined ? <Placeholder icon={ListX} title={text.nothing} /> : <SavedFiles key={path} />;
}

function SavedFiles() {
  const { badRows: text, preview, runs } = useText();
  const subject = useSubject();
  const { answer: files, failure } = useAnswer(useCallback(() => call("bad_row_files", { subject }), [subject]));
  const [picked, setPicked] = useState<string>();
  if (failure) return <ProblemList problems={failure} />;
  if (!files) return <p className="sample-note">{preview.loading}</p>;
  const shown = files.find(({ path }) => path === picked) ?? files[0];
  if (!shown) {
    return (
      <Placeholder icon={ListX} title={text.nothing}>
        <p>{subject.pipeline.dirty === undefined ? text.notSaving : text.saving}</p>
      </Placeholder>
    );
  }
  return (
    <div className="bad-rows">
      <div className="bad-row-files" role="group" aria-label={text.files}>
        {files.map(({ path, step, saved, rows, state }) => (
          <button
            key={path}
            type="button"
            title={path}
            aria-current={path === shown.path}
            onClick={() => setPicked(path)}
          >
            <strong>{step}</strong>
            <small data-state={state} title={text.stateHints[state]}>
              {text.states[state]}
            </small>
            <small>{formatMoment(saved)}</small>
            <small>{runs.rows(rows)}</small>
          </button>
        ))}
      </div>
      <SavedRows key={shown.path} file={shown} />
    </div>
  );
}

function SavedRows({ file: { path, step, state } }: { file: BadRowFile }) {
  const text = useText().badRows;
  const running = useRun(isRunning);
  const [rows, set] = useState<number>(LIMITS[0]);
  const language = useLanguage();
  const subject = useSubject();
  const load = useCallback(() => call("bad_rows", { path, rows, language, subject }), [path, rows, language, subject]);
  return (
    <SampleView name={step} load={load} limit={{ rows, set }}>
      <button
        type="button"
        className="button replay"
        title={text.stateHints[state]}
        disabled={running || state !== "pending"}
        onClick={() => void startRun({ replay: path })}
      >
        <Play size={11} />
        {text.replay}
      </button>
    </SampleView>
  );
}
