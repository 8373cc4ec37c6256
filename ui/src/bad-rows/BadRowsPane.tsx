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
import { LIMITS, SampleView, type OpenedRow } from "../preview/SampleView";
import { ProblemList } from "../problems/ProblemList";
import { isRunning, startRun, useRun } from "../runs/store";
import { CorrectionDialog } from "./CorrectionDialog";
import { RunBadRows } from "./RunBadRows";
import { chooseBadRows, showBadRows, useBadRowChoice } from "./show";
import "./bad-rows.css";

export function BadRowsPane() {
  const text = useText().badRows;
  const path = useDocument((state) => state.path);
  return path === undefined ? <Placeholder icon={ListX} title={text.nothing} /> : <Sources key={path} />;
}

/** The steps that had bad rows in the last run and the saved files, beside the rows of the one that is chosen. */
function Sources() {
  const { badRows: text, preview, runs } = useText();
  const subject = useSubject();
  const { answer, failure } = useAnswer(useCallback(() => call("bad_row_files", { subject }), [subject]));
  const run = useRun((state) => state.run);
  const choice = useBadRowChoice();
  const files = answer ?? [];
  const steps = run?.report.steps.filter((step) => step.rows_bad > 0) ?? [];
  const chosenStep = steps.find(({ name }) => name === choice.step);
  if (!answer && !failure && !chosenStep) return <p className="sample-note">{preview.loading}</p>;
  const file = chosenStep ? undefined : (files.find(({ path }) => path === choice.file) ?? files[0]);
  const step = file ? undefined : (chosenStep ?? steps[0]);
  if (!file && !step) {
    if (failure) return <ProblemList problems={failure} />;
    return (
      <Placeholder icon={ListX} title={text.nothing}>
        <p>{subject.pipeline.dirty === undefined ? text.notSaving : text.saving}</p>
      </Placeholder>
    );
  }
  const saved = files.find((each) => each.step === step?.name && run?.report.bad_row_files.includes(each.path));
  return (
    <div className="bad-rows">
      <div className="bad-row-files">
        {steps.length > 0 && <h3>{text.lastRun}</h3>}
        {steps.map(({ name, rows_bad: rows }) => (
          <button key={name} type="button" aria-current={name === step?.name} onClick={() => showBadRows(name)}>
            <strong>{name}</strong>
            <small>{runs.rows(rows)}</small>
          </button>
        ))}
        {files.length > 0 && <h3>{text.files}</h3>}
        {files.map(({ path, step, saved, rows, state }) => (
          <button
            key={path}
            type="button"
            title={path}
            aria-current={path === file?.path}
            onClick={() => chooseBadRows({ file: path })}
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
      {file && <SavedRows key={file.path} file={file} />}
      {step && run?.id !== undefined && (
        <RunBadRows key={`${run.id} ${step.name}`} run={run.id} step={step} file={saved?.path} />
      )}
    </div>
  );
}

function SavedRows({ file }: { file: BadRowFile }) {
  const { path, step, state } = file;
  const text = useText().badRows;
  const running = useRun(isRunning);
  const [rows, set] = useState<number>(LIMITS[0]);
  const language = useLanguage();
  const subject = useSubject();
  const load = useCallback(() => call("bad_rows", { path, rows, language, subject }), [path, rows, language, subject]);
  const [opened, setOpened] = useState<OpenedRow>();
  const canCorrect = !running && state === "pending" && !path.includes("://");
  function close(isSaved: boolean) {
    if (isSaved) opened?.reload();
    setOpened(undefined);
  }
  return (
    <SampleView name={step} load={load} limit={{ rows, set }} onOpen={canCorrect ? setOpened : undefined}>
      {opened && <CorrectionDialog file={file} row={opened.row} cells={opened.cells} onClose={close} />}
      {canCorrect && <span className="muted">{text.correctHint}</span>}
      <button
        type="button"
        className="button bad-rows-tool"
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
