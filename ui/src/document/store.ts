// The document in the front tab, its selection, and the one history that the canvas and the settings share.
// Every step of the open document has a position, and the selection names only what exists.

import { create } from "zustand";
import { kindOf } from "../project/paths";
import { EMPTY_DRAWING, type Drawing, type Kind, type Step } from "./drawing";
import { withExactReferences } from "./edits";
import { findStep } from "./hops";
import { withLayout, withoutOverlaps } from "./layout";

export interface Selection {
  steps: string[];
  hops: string[];
}

interface Snapshot {
  drawing: Drawing;
  selection: Selection;
}

export interface DocumentState extends Snapshot {
  /** Relative to the project. Undefined while no document is open. */
  path: string | undefined;
  kind: Kind;
  saved: Drawing;
  past: Snapshot[];
  future: Snapshot[];
  lastEdit: { group: unknown; time: number } | undefined;
}

interface EditOptions {
  /** Edits of one group that follow each other closely are undone together. */
  group?: unknown;
  select?: Selection;
}

export const NOTHING: Selection = { steps: [], hops: [] };

const GROUP_PAUSE_MS = 2000;
const HISTORY_LENGTH = 500;

function opened(path: string | undefined, drawing: Drawing): DocumentState {
  const kind = kindOf(path ?? "");
  return { path, kind, drawing, saved: drawing, selection: NOTHING, past: [], future: [], lastEdit: undefined };
}

export const NO_DOCUMENT = opened(undefined, EMPTY_DRAWING);

export const useDocument = create<DocumentState>(() => NO_DOCUMENT);

export function freshDocument(path: string, drawing: Drawing): DocumentState {
  return opened(path, withoutOverlaps(withLayout(withExactReferences(drawing))));
}

/** The document with a whole other drawing, as one step that Undo takes back. */
export function redrawn(state: DocumentState, drawing: Drawing): DocumentState {
  const steps = state.selection.steps.filter((name) => findStep(drawing, name));
  const past = [...state.past.slice(1 - HISTORY_LENGTH), { drawing: state.drawing, selection: state.selection }];
  return { ...state, drawing, selection: { steps, hops: [] }, past, future: [], lastEdit: undefined };
}

export function edit(change: (drawing: Drawing) => Drawing, { group, select }: EditOptions = {}): void {
  const { drawing, selection, past, lastEdit } = useDocument.getState();
  const changed = withLayout(change(drawing));
  if (JSON.stringify(changed) === JSON.stringify(drawing)) return;
  const time = performance.now();
  const continues = group !== undefined && lastEdit?.group === group && time - lastEdit.time < GROUP_PAUSE_MS;
  useDocument.setState({
    drawing: changed,
    // A hop's id is its place among a step's inputs, which an edit may change.
    selection: select ?? { steps: selection.steps, hops: [] },
    past: continues ? past : [...past.slice(1 - HISTORY_LENGTH), { drawing, selection }],
    future: [],
    lastEdit: { group, time },
  });
}

export function undo(): void {
  const { drawing, selection, past, future } = useDocument.getState();
  const previous = past.at(-1);
  if (!previous) return;
  useDocument.setState({
    ...previous,
    past: past.slice(0, -1),
    future: [...future, { drawing, selection }],
    lastEdit: undefined,
  });
}

export function redo(): void {
  const { drawing, selection, past, future } = useDocument.getState();
  const next = future.at(-1);
  if (!next) return;
  useDocument.setState({
    ...next,
    past: [...past, { drawing, selection }],
    future: future.slice(0, -1),
    lastEdit: undefined,
  });
}

export function select(selection: Selection): void {
  useDocument.setState({ selection });
}

export function onlyStep(name: string): Selection {
  return { steps: [name], hops: [] };
}

export function isDirty(state: DocumentState): boolean {
  return state.drawing !== state.saved;
}

/** The selected step, if there is exactly one. */
export function selectedStep({ drawing, selection }: DocumentState): Step | undefined {
  return selection.steps.length === 1 ? findStep(drawing, selection.steps[0]) : undefined;
}
