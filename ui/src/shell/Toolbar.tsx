import { Braces, ClipboardCheck, Moon, Play, Redo2, Save, Search, Square, Sun, SunMoon, Undo2 } from "lucide-react";
import { IconButton } from "../controls/IconButton";
import { Segments } from "../controls/Segments";
import { useParameterValues } from "../document/parameters";
import { isDirty, redo, undo, useDocument } from "../document/store";
import { EnginePicker } from "../engines/EnginePicker";
import { EnvironmentPicker } from "../environments/EnvironmentPicker";
import type { Language } from "../generated/api";
import { setLanguage, useLanguage, useText } from "../i18n/language";
import { requestRun } from "../progress/interruption";
import { saveDocument } from "../project/documents";
import { isRehearsing, rehearse, stopRehearsal, useRehearsal } from "../rehearsal/store";
import { isRunning, stopRun, useRun } from "../runs/store";
import { setTheme, useTheme } from "../theme/choice";
import { showRunValues } from "./commands";
import { keyName, KEYS } from "./keys";
import { showOverlay } from "./overlays";
import { TabBar } from "./TabBar";

const LANGUAGES: { value: Language; label: string }[] = [
  { value: "en", label: "EN" },
  { value: "zh", label: "中文" },
];

const THEME_ICONS = { system: SunMoon, light: Sun, dark: Moon };
const NEXT_THEMES = { system: "light", light: "dark", dark: "system" } as const;

export function Toolbar() {
  const text = useText().toolbar;
  const language = useLanguage();
  const theme = useTheme();
  const hasDocument = useDocument((state) => state.path !== undefined);
  return (
    <header className="toolbar">
      <div className="brand">
        <img src="/icon.svg" alt="Samovar" width={22} height={22} />
        <IconButton
          icon={Search}
          label={text.commands.title}
          shortcut={keyName(KEYS.commands)}
          onClick={() => showOverlay("commands")}
        />
        <IconButton icon={THEME_ICONS[theme]} label={text.themes[theme]} onClick={() => setTheme(NEXT_THEMES[theme])} />
        <Segments label={text.language} value={language} options={LANGUAGES} onChange={setLanguage} />
      </div>
      <TabBar />
      {hasDocument && <EditButtons />}
      <EnvironmentPicker />
      {hasDocument && (
        <>
          <ParametersButton />
          <RehearseButton />
          <EnginePicker />
          <RunButton />
        </>
      )}
    </header>
  );
}

function EditButtons() {
  const text = useText().toolbar;
  const dirty = useDocument(isDirty);
  const canUndo = useDocument((state) => state.past.length > 0);
  const canRedo = useDocument((state) => state.future.length > 0);
  return (
    <div className="edit-buttons">
      <IconButton
        icon={Save}
        label={text.save}
        shortcut={keyName(KEYS.save)}
        disabled={!dirty}
        onClick={() => void saveDocument()}
      />
      <IconButton icon={Undo2} label={text.undo} shortcut={keyName(KEYS.undo)} disabled={!canUndo} onClick={undo} />
      <IconButton icon={Redo2} label={text.redo} shortcut={keyName(KEYS.redo)} disabled={!canRedo} onClick={redo} />
    </div>
  );
}

function ParametersButton() {
  const text = useText().toolbar;
  const givenValues = Object.keys(useParameterValues()).length;
  return (
    <button type="button" className="button parameters-button" title={text.parameters} onClick={showRunValues}>
      <Braces size={13} />
      <span className="button-label">{text.parameters}</span>
      {givenValues > 0 && <span className="count">{givenValues}</span>}
    </button>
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
      title={keyName(KEYS.run)}
      disabled={empty}
      onClick={() => void requestRun()}
    >
      <Play size={12} fill="currentColor" />
      {text.run}
    </button>
  );
}
