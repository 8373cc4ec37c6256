// The keys that mean something only while the canvas has the focus: arrows, Enter, Escape, the clipboard, and typing.

import { useEffect } from "react";
import { flushSync } from "react-dom";
import { focusedTextControl } from "../controls/focus";
import { nudgeSelection } from "../document/actions";
import { INPUT_KEYS } from "../document/drawing";
import { distinctSteps } from "../document/hops";
import { GRID, positionOf, type Point } from "../document/layout";
import { selectedNotes } from "../document/notes";
import { NOTHING, onlyStep, select, useDocument } from "../document/store";
import { onClipboardEvent } from "./clipboard";
import { editNote } from "./noting";
import { openQuickAdd } from "./popups";
import { bringIntoView, CANVAS_ID, focusCanvas } from "./viewport";

const DIRECTIONS: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

const CLIPBOARD_EVENTS = ["copy", "cut", "paste"] as const;

function hasKeyboard(): boolean {
  const focus = document.activeElement;
  const isHere = focus === document.body || Boolean(focus?.closest(`#${CANVAS_ID}`));
  return isHere && !focusedTextControl() && !document.querySelector("dialog[open]");
}

/** Selects the nearest step in a direction, favouring those in line. With none selected, it is the first step. */
function goTowards(direction: Point): void {
  const { drawing, selection } = useDocument.getState();
  const current = selection.steps.at(-1);
  const origin = current === undefined ? undefined : positionOf(drawing.layout, current);
  const costOf = ({ x, y }: Point) => {
    if (!origin) return x + y;
    const [dx, dy] = [x - origin.x, y - origin.y];
    const ahead = dx * direction.x + dy * direction.y;
    return ahead > 0 ? ahead + 3 * Math.abs(dx * direction.y + dy * direction.x) : Infinity;
  };
  const [nearest] = distinctSteps(drawing.steps)
    .map(({ name }) => ({ name, cost: costOf(positionOf(drawing.layout, name)) }))
    .filter(({ cost }) => cost < Infinity)
    .sort((a, b) => a.cost - b.cost);
  if (!nearest) return;
  select(onlyStep(nearest.name));
  bringIntoView(positionOf(drawing.layout, nearest.name));
  focusCanvas();
}

/** Moves the focus into the selected note, or to the first setting of the selected step. */
function editSelection(): void {
  const { kind, selection } = useDocument.getState();
  const [note] = selectedNotes(selection);
  if (note !== undefined) editNote(note);
  else if (selection.steps.length === 1) {
    const controls = ":is(input, textarea, select, [contenteditable=true])";
    document.querySelector<HTMLElement>(`[data-setting]:not([data-setting=${INPUT_KEYS[kind]}]) ${controls}`)?.focus();
  }
}

function actionFor({ key, shiftKey }: KeyboardEvent): (() => void) | undefined {
  const direction = DIRECTIONS[key];
  if (direction && shiftKey) return () => nudgeSelection({ x: direction.x * GRID, y: direction.y * GRID });
  if (direction) return () => goTowards(direction);
  if (key === "Escape") return () => select(NOTHING);
  // On a button, or on something that is not selected yet, Enter has its usual meaning.
  const isTaken = document.activeElement?.matches("button, a, .react-flow__edge, .react-flow__node:not(.selected)");
  return key === "Enter" && !isTaken ? editSelection : undefined;
}

function onKeyDown(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || !hasKeyboard()) return;
  const action = actionFor(event);
  if (action) {
    event.preventDefault();
    event.stopPropagation();
    action();
  } else if (/^\p{L}$/u.test(event.key) || event.key === "Process") {
    // The box takes the focus before the key takes effect, so the letter lands in it.
    flushSync(() => openQuickAdd());
  }
}

function onClipboard(event: ClipboardEvent): void {
  // Text that is selected elsewhere, such as a line of a log, is what the user means to copy.
  const copiesText = event.type !== "paste" && document.activeElement === document.body && getSelection()?.toString();
  if (hasKeyboard() && !copiesText) onClipboardEvent(event);
}

export function useCanvasKeyboard(): void {
  useEffect(() => {
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    window.addEventListener("keydown", onKeyDown, options);
    for (const type of CLIPBOARD_EVENTS) document.addEventListener(type, onClipboard, options);
    return () => listening.abort();
  }, []);
}
