// Every command, by menu. The keys, the command palette, the sheet of shortcuts and the native menus all read this.

import { flushSync } from "react-dom";
import { destroyWindow, isDesktop } from "../backend/desktop";
import { canvasCommands } from "../canvas/commands";
import { NOTHING, redo, select, undo, useDocument } from "../document/store";
import { setLanguage, useLanguage } from "../i18n/language";
import type { Text } from "../i18n/texts";
import { showImport, showReport, useImport } from "../imports/store";
import { RUN_VALUES_ID } from "../inspector/DocumentInspector";
import { requestRun } from "../progress/interruption";
import { closeDocument, deleteDocument, saveAll, saveDocument } from "../project/documents";
import { mayLeaveProject, switchProject, switchToSamples } from "../project/projects";
import { setNaming, useProject } from "../project/store";
import { bringToFront, frontTab, hasEdits, turnTab, useTabs } from "../project/tabs";
import { isRehearsing, rehearse, stopRehearsal, useRehearsal } from "../rehearsal/store";
import { runCommands } from "../runs/commands";
import { isRunning, stopRun, useRun } from "../runs/store";
import { setTheme, THEMES } from "../theme/choice";
import type { Command } from "./command";
import { KEYS } from "./keys";
import { showOverlay } from "./overlays";
import { showPane } from "./panes";
import {
  dockPanel,
  entryOf,
  focusNextRegion,
  focusRegion,
  REGIONS,
  sidebarPanel,
  toggleDock,
  toggleSidebar,
} from "./regions";

export interface Menu {
  name: keyof Text["toolbar"]["menus"];
  groups: Command[][];
}

const hasProject = () => useProject.getState().tree !== undefined;
const hasTab = () => frontTab() !== undefined;
const hasTabs = () => useTabs.getState().tabs.length > 0;
const hasDocument = () => useDocument.getState().path !== undefined;
const isPipeline = () => hasDocument() && useDocument.getState().kind === "pipeline";
const canRun = () => useDocument.getState().drawing.steps.length > 0 && !isRunning(useRun.getState());

/** The shell's commands all work while typing. */
function command(
  id: string,
  title: Command["title"],
  run: Command["run"],
  keys?: string[],
  isEnabled?: () => boolean,
): Command {
  return { id, title, run, keys, isEnabled, whileTyping: true };
}

/** A browser keeps some of the usual keys for its own tabs and windows. */
const OWN = isDesktop ? "Mod" : "Alt";

const onDesktop = <T>(...items: T[]) => (isDesktop ? items : []);

export function showRunValues(): void {
  flushSync(() => select(NOTHING));
  document.getElementById(RUN_VALUES_ID)?.querySelector("input")?.focus();
}

async function quit(): Promise<void> {
  if (await mayLeaveProject()) await destroyWindow();
}

function fileGroups(): Command[][] {
  const { recent, tree } = useProject.getState();
  return [
    [
      command(
        "new-pipeline",
        (text) => text.kinds.pipeline.create,
        () => setNaming("pipeline"),
        [`${OWN}+N`],
        hasProject,
      ),
      command(
        "new-workflow",
        (text) => text.kinds.workflow.create,
        () => setNaming("workflow"),
        [`${OWN}+Shift+N`],
        hasProject,
      ),
      command(
        "import",
        (text) => text.imports.open,
        () => showImport(""),
        undefined,
        hasProject,
      ),
      command(
        "import-report",
        (text) => text.imports.lastReport,
        () => showReport(),
        undefined,
        () => useImport.getState().files !== undefined,
      ),
    ],
    onDesktop(
      command("open-folder", (text) => text.project.start.openFolder, switchProject, ["Mod+O"]),
      command("open-samples", (text) => text.project.start.samples, switchToSamples),
    ),
    recent
      .filter((folder) => folder !== tree?.root)
      .map((folder) =>
        command(
          `recent:${folder}`,
          (text) => text.toolbar.openRecent(folder),
          () => switchProject(folder),
        ),
      ),
    [
      command("save", (text) => text.toolbar.save, saveDocument, [KEYS.save], hasDocument),
      command(
        "save-all",
        (text) => text.toolbar.saveAll,
        saveAll,
        ["Mod+Shift+S"],
        () => useTabs.getState().tabs.some(hasEdits),
      ),
      command(
        "save-copy",
        (text) => text.project.saveCopy,
        () => setNaming("copy"),
        [],
        hasDocument,
      ),
      command("close-tab", (text) => text.toolbar.closeTab, closeDocument, [`${OWN}+W`], hasTab),
      command("delete-document", (text) => text.project.deleteDocument, deleteDocument, [], hasTab),
    ],
    onDesktop(command("quit", (text) => text.toolbar.quit, quit, ["Mod+Q"])),
  ];
}

function editGroups(): Command[][] {
  return [
    [
      command(
        "undo",
        (text) => text.toolbar.undo,
        undo,
        [KEYS.undo],
        () => useDocument.getState().past.length > 0,
      ),
      command(
        "redo",
        (text) => text.toolbar.redo,
        redo,
        [KEYS.redo, "Mod+Y"],
        () => useDocument.getState().future.length > 0,
      ),
    ],
  ];
}

function viewGroups(): Command[][] {
  const switchLanguage = () => setLanguage(useLanguage.getState() === "en" ? "zh" : "en");
  const panes = {
    preview: "preview",
    run: "runs",
    badRows: "badRows",
    history: "history",
    problems: "problems",
  } as const;
  return [
    [
      command(
        "commands",
        (text) => text.toolbar.commands.title,
        () => showOverlay("commands"),
        [KEYS.commands, "Mod+Shift+P"],
      ),
    ],
    (Object.keys(panes) as (keyof typeof panes)[]).map((pane) =>
      command(
        `pane:${pane}`,
        (text) => text.toolbar.showPane(text[panes[pane]].title),
        () => showPane(pane),
        undefined,
        { preview: isPipeline, run: hasDocument, badRows: isPipeline, history: hasProject, problems: hasDocument }[
          pane
        ],
      ),
    ),
    [
      command(
        "sidebar",
        (text) => text.toolbar.toggleSidebar,
        toggleSidebar,
        ["Mod+B"],
        () => sidebarPanel.current !== null,
      ),
      command(
        "dock",
        (text) => text.toolbar.toggleDock,
        toggleDock,
        ["Mod+J"],
        () => dockPanel.current !== null,
      ),
    ],
    THEMES.map((theme) =>
      command(
        `theme:${theme}`,
        (text) => text.toolbar.themes[theme],
        () => setTheme(theme),
      ),
    ),
    [command("language", (text) => text.toolbar.otherLanguage, switchLanguage)],
  ];
}

function goGroups(): Command[][] {
  return [
    [
      command(
        "next-tab",
        (text) => text.toolbar.nextTab,
        () => turnTab(1),
        [`${OWN}+PageDown`, "Mod+Tab"],
        hasTabs,
      ),
      command(
        "previous-tab",
        (text) => text.toolbar.previousTab,
        () => turnTab(-1),
        [`${OWN}+PageUp`, "Mod+Shift+Tab"],
        hasTabs,
      ),
      command(
        "start-page",
        (text) => text.project.start.title,
        () => bringToFront(undefined),
        undefined,
        hasTab,
      ),
    ],
    [
      command(
        "next-region",
        (text) => text.toolbar.nextPane,
        () => focusNextRegion(1),
        ["F6"],
      ),
      command(
        "previous-region",
        (text) => text.toolbar.previousPane,
        () => focusNextRegion(-1),
        ["Shift+F6"],
      ),
    ],
    REGIONS.map((region, index) =>
      command(
        `region:${region}`,
        (text) => text.toolbar.regions[region],
        () => focusRegion(region),
        [`${OWN}+${index + 1}`],
        () => entryOf(region) !== undefined,
      ),
    ),
  ];
}

function runGroups(): Command[][] {
  return [
    [
      command("run", (text) => text.toolbar.run, requestRun, [KEYS.run, "F9"], canRun),
      command(
        "stop",
        (text) => text.toolbar.stop,
        stopRun,
        ["Shift+F9"],
        () => isRunning(useRun.getState()),
      ),
    ],
    [
      command(
        "rehearse",
        (text) => text.rehearsal.start,
        rehearse,
        ["Mod+Shift+Enter"],
        () => isPipeline() && canRun() && !isRehearsing(useRehearsal.getState()),
      ),
      command(
        "stop-rehearsal",
        (text) => text.rehearsal.stop,
        stopRehearsal,
        undefined,
        () => isRehearsing(useRehearsal.getState()),
      ),
    ],
    [command("run-values", (text) => text.toolbar.parameters, showRunValues, undefined, hasDocument)],
    runCommands,
  ];
}

export function menus(): Menu[] {
  const help = command(
    "shortcuts",
    (text) => text.toolbar.shortcuts,
    () => showOverlay("shortcuts"),
    [KEYS.shortcuts],
  );
  const canvas = canvasCommands.map((each) => ({ ...each, isEnabled: () => hasDocument() && isEnabled(each) }));
  const all: Menu[] = [
    { name: "file", groups: fileGroups() },
    { name: "edit", groups: editGroups() },
    { name: "canvas", groups: [canvas] },
    { name: "view", groups: viewGroups() },
    { name: "go", groups: goGroups() },
    { name: "run", groups: runGroups() },
    { name: "help", groups: [[help]] },
  ];
  return all.map(({ name, groups }) => ({ name, groups: groups.filter((group) => group.length > 0) }));
}

export function allCommands(): Command[] {
  return menus().flatMap(({ groups }) => groups.flat());
}

export function isEnabled(command: Command): boolean {
  return command.isEnabled?.() ?? true;
}
