// Steps and notes go through the system's clipboard as text, so they reach other documents and other windows.

import { notify } from "../controls/Notices";
import { deleteSelection } from "../document/actions";
import type { Drawing } from "../document/drawing";
import { cornerOf, formatFragment, fragmentOf, parseFragment, withFragment } from "../document/fragment";
import { GRID, positionOf, type Point } from "../document/layout";
import { selectedNotes } from "../document/notes";
import { edit, useDocument } from "../document/store";
import { currentText } from "../i18n/language";
import { addCells } from "./sources";
import { bringIntoView, spotAtPointer } from "./viewport";

export function canCopy(): boolean {
  const { selection } = useDocument.getState();
  return selection.steps.length + selectedNotes(selection).length > 0;
}

function selectionAsText(): string {
  const { kind, drawing, selection } = useDocument.getState();
  return formatFragment(kind, fragmentOf(drawing, selection));
}

function put(fragment: Drawing, at: Point): void {
  if (fragment.steps.length === 0 && !fragment.notes?.length) return;
  const [drawing, select] = withFragment(useDocument.getState().drawing, fragment, at);
  edit(() => drawing, { select });
  if (select.steps[0] !== undefined) bringIntoView(positionOf(drawing.layout, select.steps[0]));
}

function pasteText(text: string, at: Point): void {
  const words = currentText().canvas;
  const copied = parseFragment(text);
  if (!copied) {
    if (/[\t\n]/.test(text.trim())) addCells(text, at);
    else notify(words.nothingToPaste);
  } else if (copied.kind === useDocument.getState().kind || copied.fragment.steps.length === 0) {
    put(copied.fragment, at);
  } else {
    notify(words.otherKind);
  }
}

export function duplicate(): void {
  const { drawing, selection } = useDocument.getState();
  const fragment = fragmentOf(drawing, selection);
  const { x, y } = cornerOf(fragment);
  // Steps find a free row by themselves. A note would hide under its original.
  put(fragment, fragment.steps.length > 0 ? { x, y } : { x: x + 3 * GRID, y: y + 3 * GRID });
}

/** The keys raise these events, in which a page may use the clipboard without asking. */
export function onClipboardEvent(event: ClipboardEvent): void {
  const { type, clipboardData } = event;
  if (!clipboardData || (type !== "paste" && !canCopy())) return;
  event.preventDefault();
  if (type === "paste") pasteText(clipboardData.getData("text/plain"), spotAtPointer());
  else clipboardData.setData("text/plain", selectionAsText());
  if (type === "cut") deleteSelection();
}

/** What a menu copied, for a webview that will not let a menu read the clipboard. */
let lastCopied: string | undefined;

export async function copy(): Promise<void> {
  lastCopied = selectionAsText();
  await navigator.clipboard.writeText(lastCopied).catch(() => undefined);
}

export async function cut(): Promise<void> {
  const copied = copy();
  deleteSelection();
  await copied;
}

export async function paste(): Promise<void> {
  const at = spotAtPointer();
  const text = await navigator.clipboard.readText().catch(() => lastCopied);
  if (text === undefined) notify(currentText().canvas.pasteByKeys);
  else pasteText(text, at);
}
