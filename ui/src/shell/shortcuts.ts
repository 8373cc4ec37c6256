// Runs commands from the keyboard and from the native menus.

import { onMenuClick, setMenus } from "../backend/desktop";
import { CANVAS_ID } from "../canvas/viewport";
import { focusedTextControl } from "../controls/focus";
import { useDocument } from "../document/store";
import { currentText, useLanguage } from "../i18n/language";
import { reportFailure } from "../problems/report";
import { useProject } from "../project/store";
import type { Command } from "./command";
import { allCommands, isEnabled, menus } from "./commands";
import { isPressed } from "./keys";

/** A dialog that edits the document, such as the large script editor, lets these through. */
const IN_DOCUMENT_DIALOGS = ["save", "undo", "redo", "run"];

function isBehindDialog({ id }: Command): boolean {
  if (!document.querySelector("dialog[open]")) return false;
  return !(IN_DOCUMENT_DIALOGS.includes(id) && document.activeElement?.closest("[data-edits-document]"));
}

function hearsKeys(command: Command): boolean {
  if (isBehindDialog(command)) return false;
  const control = focusedTextControl();
  // Text that is not part of the document, such as a search, keeps the browser's undo.
  if (control?.hasAttribute("data-own-undo") && ["undo", "redo"].includes(command.id)) return false;
  if (command.whileTyping) return true;
  const focus = document.activeElement;
  return !control && isEnabled(command) && (focus === document.body || Boolean(focus?.closest(`#${CANVAS_ID}`)));
}

export async function runCommand(command: Command): Promise<void> {
  try {
    if (isEnabled(command)) await command.run();
  } catch (thrown) {
    reportFailure(thrown);
  }
}

export function bindKeys(): void {
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.isComposing) return;
    const command = allCommands().find((each) => each.keys?.some((keys) => isPressed(keys, event)) && hearsKeys(each));
    if (!command) return;
    // Also when there is nothing to save or undo, lest the browser does it in its own way.
    event.preventDefault();
    event.stopPropagation();
    void runCommand(command);
  };
  window.addEventListener("keydown", onKeyDown, { capture: true });
}

function showMenus(): void {
  const text = currentText();
  const itemOf = ({ id, title, keys }: Command) => ({ id, title: title(text), keys: keys?.[0] });
  const native = menus().map(({ name, groups }) => ({
    title: text.toolbar.menus[name],
    items: groups.flatMap((group) => [null, ...group.map(itemOf)]).slice(1),
  }));
  setMenus(native).catch(reportFailure);
}

export function bindNativeMenus(): void {
  useLanguage.subscribe(showMenus);
  useProject.subscribe((now, before) => now.ready !== before.ready && showMenus());
  useDocument.subscribe((now, before) => now.kind !== before.kind && showMenus());
  onMenuClick((id) => {
    const command = allCommands().find((each) => each.id === id);
    if (command && !isBehindDialog(command)) void runCommand(command);
  }).catch(reportFailure);
}
