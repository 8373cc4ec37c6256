import { areHopsOff, chosenHops, deleteSelection, hasSelection, selectAll, toggleHops } from "../document/actions";
import { arrange } from "../document/layout";
import { edit, useDocument } from "../document/store";
import type { Command } from "../shell/command";
import { keyName } from "../shell/keys";
import { canCopy, copy, cut, duplicate, paste } from "./clipboard";
import { toggleMinimap } from "./minimap";
import { addNote } from "./noting";
import { openConnector, openQuickAdd } from "./popups";
import { fitView, zoomIn, zoomOut } from "./viewport";

const kind = () => useDocument.getState().kind;
const hasSteps = () => useDocument.getState().drawing.steps.length > 0;
const toggleChosenHops = () => toggleHops(chosenHops());

function tidy(): void {
  edit(arrange);
  fitView();
}

function command(id: string, title: Command["title"], run: Command["run"], more?: Partial<Command>): Command {
  return { id: `canvas:${id}`, title, run, ...more };
}

export const COMMANDS = {
  add: command(
    "add",
    ({ canvas }) => canvas.add[kind()],
    () => openQuickAdd(),
    { keys: ["/"] },
  ),
  connect: command("connect", ({ canvas }) => canvas.connect, openConnector, {
    keys: [">"],
    isEnabled: () => useDocument.getState().selection.steps.length === 1,
  }),
  addNote: command("note", ({ canvas }) => canvas.addNote, addNote, { keys: ["#"] }),
  cut: command("cut", ({ canvas }) => canvas.cut, cut, { isEnabled: canCopy }),
  copy: command("copy", ({ canvas }) => canvas.copy, copy, { isEnabled: canCopy }),
  paste: command("paste", ({ canvas }) => canvas.paste, paste),
  duplicate: command("duplicate", ({ canvas }) => canvas.duplicate, duplicate, { keys: ["Mod+D"], isEnabled: canCopy }),
  remove: command("delete", ({ canvas }) => canvas.remove, deleteSelection, {
    keys: ["Delete", "Backspace"],
    isEnabled: hasSelection,
  }),
  selectAll: command("select-all", ({ canvas }) => canvas.selectAll, selectAll, { keys: ["Mod+A"] }),
  disableHop: command("disable-hop", ({ canvas }) => canvas.disableHop, toggleChosenHops, {
    keys: ["Mod+E"],
    isEnabled: () => chosenHops().length > 0 && !areHopsOff(chosenHops()),
  }),
  enableHop: command("enable-hop", ({ canvas }) => canvas.enableHop, toggleChosenHops, {
    keys: ["Mod+E"],
    isEnabled: () => areHopsOff(chosenHops()),
  }),
  arrange: command("arrange", ({ kinds }) => kinds[kind()].arrange, tidy, {
    keys: ["Mod+Shift+L"],
    isEnabled: hasSteps,
  }),
  zoomIn: command("zoom-in", ({ canvas }) => canvas.zoomIn, zoomIn, { keys: ["+", "="] }),
  zoomOut: command("zoom-out", ({ canvas }) => canvas.zoomOut, zoomOut, { keys: ["-"] }),
  fit: command("fit", ({ canvas }) => canvas.fit, fitView, { keys: ["0"] }),
  minimap: command("minimap", ({ canvas }) => canvas.minimap, toggleMinimap),
};

export const canvasCommands: Command[] = Object.values(COMMANDS);

export const SELECTION_MENU = [
  [COMMANDS.add, COMMANDS.connect],
  [COMMANDS.disableHop, COMMANDS.enableHop],
  [COMMANDS.cut, COMMANDS.copy, COMMANDS.duplicate],
  [COMMANDS.remove],
];

export const CANVAS_MENU = [
  [COMMANDS.add, COMMANDS.addNote, COMMANDS.paste],
  [COMMANDS.selectAll, COMMANDS.arrange, COMMANDS.fit],
];

/** These are not bound, since that would swallow the clipboard's own events. */
const CLIPBOARD_KEYS = new Map([
  [COMMANDS.cut, "Mod+X"],
  [COMMANDS.copy, "Mod+C"],
  [COMMANDS.paste, "Mod+V"],
]);

export function keysOf(command: Command): string | undefined {
  const keys = command.keys?.[0] ?? CLIPBOARD_KEYS.get(command);
  return keys && keyName(keys);
}
