import { CircleHelp, CornerDownRight, Eye, File, MousePointer2, Pencil, Play, Search } from "lucide-react";
import { useEffect, useId, useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { revealStep } from "../canvas/reveal";
import { focusCanvas } from "../canvas/viewport";
import { StepIcon } from "../catalog/StepIcon";
import { findStepType, useCatalog } from "../catalog/store";
import { useDocument } from "../document/store";
import { currentText, useText } from "../i18n/language";
import { TEXTS } from "../i18n/texts";
import { openDocument } from "../project/documents";
import { KindIcon } from "../project/KindIcon";
import { documentName, folderOf, kindOf } from "../project/paths";
import { useProject } from "../project/store";
import { isEnabled, menus } from "./commands";
import { KeyCaps } from "./KeyCaps";
import { showOverlay } from "./overlays";
import { runCommand } from "./shortcuts";
import "./commands.css";

const MOST_SHOWN = 100;

const MENU_ICONS = {
  file: <File size={14} />,
  edit: <Pencil size={14} />,
  canvas: <MousePointer2 size={14} />,
  view: <Eye size={14} />,
  go: <CornerDownRight size={14} />,
  run: <Play size={14} />,
  help: <CircleHelp size={14} />,
};

interface Entry {
  icon: ReactNode;
  title: string;
  detail: string;
  /** More words that find it. */
  aliases?: string;
  keys?: string;
  run: () => unknown;
}

function commandEntries(): Entry[] {
  const text = currentText();
  return menus().flatMap(({ name, groups }) =>
    groups
      .flat()
      .filter((command) => command.id !== "commands" && isEnabled(command))
      .map((command) => ({
        icon: MENU_ICONS[name],
        title: command.title(text),
        detail: text.toolbar.menus[name],
        aliases: `${command.title(TEXTS.en)} ${command.title(TEXTS.zh)}`,
        keys: command.keys?.[0],
        run: () => runCommand(command),
      })),
  );
}

function documentEntries(): Entry[] {
  return (useProject.getState().tree?.documents ?? []).map((path) => ({
    icon: <KindIcon kind={kindOf(path)} size={14} />,
    title: documentName(path),
    detail: [currentText().kinds[kindOf(path)].title, folderOf(path)].filter(Boolean).join(" · "),
    aliases: path,
    run: () => openDocument(path),
  }));
}

function stepEntries(): Entry[] {
  const { kind, drawing } = useDocument.getState();
  return drawing.steps.map((step) => {
    const type = findStepType(useCatalog.getState(), kind, step.type);
    return {
      icon: <StepIcon type={type} small />,
      title: step.name,
      detail: step.label ?? type?.title ?? step.type,
      aliases: step.type,
      run: () => {
        revealStep(step.name);
        focusCanvas();
      },
    };
  });
}

/** The entries that hold every word: first those whose title is the query, then starts with it, then holds it. */
function search(entries: Entry[], query: string): Entry[] {
  const phrase = query.trim().toLowerCase();
  const words = phrase.split(/\s+/);
  const rank = (entry: Entry) => {
    const title = entry.title.toLowerCase();
    return [title === phrase, title.startsWith(phrase), title.includes(phrase), true].indexOf(true);
  };
  return entries
    .filter(({ title, detail, aliases = "" }) =>
      words.every((word) => `${title} ${detail} ${aliases}`.toLowerCase().includes(word)),
    )
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MOST_SHOWN);
}

export function CommandPalette() {
  const text = useText().toolbar.commands;
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  // Gathered before the palette takes the focus, on which some commands depend.
  const [entries] = useState(() => [...commandEntries(), ...documentEntries(), ...stepEntries()]);
  const [query, setQuery] = useState("");
  const [active, setActive] = useState(0);
  const shown = search(entries, query);

  useEffect(() => dialog.current?.showModal(), []);
  useEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [id, active, query]);

  /** Closing hands the focus back, before an entry runs. */
  function close(entry?: Entry) {
    dialog.current?.close();
    showOverlay(undefined);
    entry?.run();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing || !["Enter", "ArrowDown", "ArrowUp"].includes(event.key)) return;
    event.preventDefault();
    if (shown.length === 0) return;
    if (event.key === "Enter") close(shown[active]);
    else setActive((active + (event.key === "ArrowDown" ? 1 : shown.length - 1)) % shown.length);
  }

  return (
    <dialog
      ref={dialog}
      className="dialog command-palette"
      aria-label={text.title}
      onCancel={() => close()}
      onClick={(event) => event.target === dialog.current && close()}
    >
      <label>
        <Search size={15} />
        <input
          role="combobox"
          aria-expanded
          aria-controls={id}
          aria-activedescendant={`${id}-${active}`}
          aria-label={text.search}
          placeholder={text.search}
          autoComplete="off"
          spellCheck={false}
          value={query}
          onKeyDown={onKeyDown}
          onChange={(event) => {
            setQuery(event.target.value);
            setActive(0);
          }}
        />
      </label>
      <div id={id} role="listbox" aria-label={text.title}>
        {shown.map((entry, index) => (
          <div
            key={index}
            id={`${id}-${index}`}
            role="option"
            aria-selected={index === active}
            onClick={() => close(entry)}
          >
            <i>{entry.icon}</i>
            <strong>{entry.title}</strong>
            <small>{entry.detail}</small>
            {entry.keys && <KeyCaps keys={entry.keys} />}
          </div>
        ))}
        {shown.length === 0 && <p>{text.noMatch}</p>}
      </div>
    </dialog>
  );
}
