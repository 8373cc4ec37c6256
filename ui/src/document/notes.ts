// Notes have no names, so each is known by its place in the document's list.

import type { Drawing } from "./drawing";
import type { Selection } from "./store";

export type Note = NonNullable<Drawing["notes"]>[number];

const LEAST = { width: 208, height: 96 };
const WIDEST = 560;
/** Generous for a Latin letter. A Chinese character takes two. */
const LETTER = { width: 6.6, height: 18 };
const PADDING = 24;

/** A note that has not been resized is as large as its text needs. */
export function sizeOf({ text, width, height }: Note): { width: number; height: number } {
  const lines = text
    .trimEnd()
    .split("\n")
    .map((line) => line.replace(/[\t\u2e80-\uffff]/g, "  ").length * LETTER.width);
  const longest = lines.reduce((most, line) => Math.max(most, line));
  const across = width ?? Math.ceil(Math.min(WIDEST, Math.max(LEAST.width, longest + PADDING)));
  const rows = lines.reduce((sum, line) => sum + Math.max(1, Math.ceil(line / (across - PADDING))), 0);
  return { width: across, height: height ?? Math.max(LEAST.height, rows * LETTER.height + PADDING) };
}

const NONE: number[] = [];

/** The notes that were selected along with a list of steps. They follow that list through edits, undo and tabs. */
const selectedWith = new WeakMap<Selection["steps"], number[]>();

export function selectionOf(steps: string[], notes: number[]): Selection {
  const selection = { steps: [...steps], hops: [] };
  selectedWith.set(selection.steps, notes);
  return selection;
}

export function selectedNotes({ steps }: Selection): number[] {
  return selectedWith.get(steps) ?? NONE;
}

function withNotes(drawing: Drawing, notes: Note[]): Drawing {
  return { ...drawing, notes: notes.length > 0 ? notes : undefined };
}

export function addNotes(drawing: Drawing, notes: Note[]): Drawing {
  return notes.length > 0 ? withNotes(drawing, [...(drawing.notes ?? []), ...notes]) : drawing;
}

export function removeNotes(drawing: Drawing, indexes: number[]): Drawing {
  return withNotes(drawing, drawing.notes?.filter((_note, index) => !indexes.includes(index)) ?? []);
}

function rounded({ text, x, y, width, height }: Note): Note {
  return {
    text,
    x: Math.round(x),
    y: Math.round(y),
    width: width && Math.round(width),
    height: height && Math.round(height),
  };
}

/** `change` gives what differs in a note, or undefined to leave it. */
export function changeNotes(
  drawing: Drawing,
  change: (note: Note, index: number) => Partial<Note> | undefined,
): Drawing {
  const changes = drawing.notes?.map(change);
  if (!changes?.some(Boolean)) return drawing;
  return withNotes(drawing, drawing.notes?.map((note, index) => rounded({ ...note, ...changes[index] })) ?? []);
}
