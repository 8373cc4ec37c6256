import { Braces, ClipboardCheck, Play, Redo2, Save, Square, Undo2 } from "lucide-react";
import { flushSync } from "react-dom";
import { IconButton } from "../controls/IconButton";
import { Segments } from "../controls/Segments";
import { useParameterValues } from "../document/parameters";
import { isDirty, NOTHING, redo, select, undo, useDocument } from "../document/store";
import { EnvironmentPicker } from "../environments/EnvironmentPicker";
import type { Language } from "../generated/api";
import { setLanguage, useLanguage, useText } from "../i18n/language";
import { RUN_VALUES_ID } from "../inspector/DocumentInspector";
import { requestRun } from "../progress/interruption";
import { saveDocument } from "../project/documents";
import { documentName } from "../project/paths";
import { isRehearsing, rehearse, stopRehearsal, useRehearsal } from "../rehearsal/store";
import { isRunning, stopRun, useRun } from "../runs/store";
import { SHORTCUT_NAMES } from "./shortcuts";

const LANGUAGES: { value: Language; label: string }[] = [
  { value: "en", label: "EN" },
  { value: "zh", label: "中文" },
];

function showRunValues(): void {
  flushSync(() => select(NOTHING));
  document.getElementById(RUN_VALUES_ID)?.querySelector("input")?.focus();
}

export function Toolbar() {
  const text = useText().toolbar;
  const language = useLanguage();
  const path = useDocument((state) => state.path);
  const dirty = useDocument(isDirty);
  const canUndo = useDocument((state) => state.past.length > 0);
  const canRedo = useDocument((state) => state.future.length > 0);
  const givenValues = Object.keys(useParameterValues()).length;
  return (
    <header className="toolbar">
      <div className="brand">
        <img src="/icon.svg" alt="" width={22} height={22} />
        <strong>Samovar</strong>
        <Segments label={text.language} value={language} options={LANGUAGES} onChange={setLanguage} />
      </div>
      <IconButton
        icon={Save}
        label={text.save}
        shortcut={SHORTCUT_NAMES.save}
        disabled={!dirty}
        onClick={() => void saveDocument()}
      />
      <IconButton icon={Undo2} label={text.undo} shortcut={SHORTCUT_NAMES.undo} disabled={!canUndo} onClick={undo} />
      <IconButton icon={Redo2} label={text.redo} shortcut={SHORTCUT_NAMES.redo} disabled={!canRedo} onClick={redo} />
      <div className="document-title">
        {path !== undefined && <h1 title={path}>{documentName(path)}</h1>}
        {dirty && <i className="dirty-mark" role="img" aria-label={text.unsaved} title={text.unsaved} />}
      </div>
      <EnvironmentPicker />
      <button type="button" className="button" disabled={path === undefined} onClick={showRunValues}>
        <Braces size={13} />
        {text.parameters}
        {givenValues > 0 && <span className="count">{givenValues}</span>}
      </button>
      <RehearseButton />
      <RunButton />
    </header>
  );
}

function RehearseButton() {
  const text = useText().rehearsal;
  const rehearsing = useRehearsal(isRehearsing);
  const running = useRun(isRunning);
  const kind = useDocument((state) => state.kind);
  const empty = useDocument((state) => state.drawing.steps.length === 0);
  if (kind !== "pipeline") return null;
  if (rehearsing) {
    return (
      <button type="button" className="button rehearse-button" onClick={stopRehearsal}>
        <Square size={11} fill="currentColor" />
        {text.stop}
      </button>
    );
  }
  return (
    <button
      type="button"
      className="button rehearse-button"
      title={text.hint}
      disabled={empty || running}
      onClick={() => void rehearse()}
    >
      <ClipboardCheck size={13} />
      {text.start}
    </button>
  );
}

function RunButton() {
  const text = useText().toolbar;
  const running = useRun(isRunning);
  const stopping = useRun((state) => state.run?.stopping);
  const empty = useDocument((state) => state.drawing.steps.length === 0);
  if (running) {
    return (
      <button type="button" className="button danger run-button" disabled={stopping} onClick={() => void stopRun()}>
        <Square size={11} fill="currentColor" />
        {stopping ? text.stopping : text.stop}
      </button>
    );
  }
  return (
    <button
      type="button"
      className="button primary run-button"
      title={SHORTCUT_NAMES.run}
      disabled={empty}
      onClick={() => void requestRun()}
    >
      <Play size={12} fill="currentColor" />
      {text.run}
    </button>
  );
}
