// The open pipeline, its selection, and the one history that the canvas and the settings share.
// Every step of the open pipeline has a position, and the selection names only what exists.

import { create } from "zustand";
import type { Pipeline, StepEntry } from "../generated/api";
import { withExactReferences } from "./edits";
import { findStep } from "./hops";
import { withLayout } from "./layout";

export interface Selection {
  steps: string[];
  hops: string[];
}

interface Snapshot {
  pipeline: Pipeline;
  selection: Selection;
}

interface DocumentState extends Snapshot {
  /** Relative to the project. Undefined while no document is open. */
  path: string | undefined;
  saved: Pipeline;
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
export const EMPTY_PIPELINE: Pipeline = { version: 1, steps: [] };

const GROUP_PAUSE_MS = 2000;
const HISTORY_LENGTH = 500;

function opened(path: string | undefined, pipeline: Pipeline): DocumentState {
  return { path, pipeline, saved: pipeline, selection: NOTHING, past: [], future: [], lastEdit: undefined };
}

export const useDocument = create<DocumentState>(() => opened(undefined, EMPTY_PIPELINE));

export function showDocument(path: string, pipeline: Pipeline): void {
  useDocument.setState(opened(path, withLayout(withExactReferences(pipeline))));
}

export function closeDocument(): void {
  useDocument.setState(opened(undefined, EMPTY_PIPELINE));
}

export function markSaved(path: string, saved: Pipeline): void {
  if (useDocument.getState().path === path) useDocument.setState({ saved, lastEdit: undefined });
}

export function edit(change: (pipeline: Pipeline) => Pipeline, { group, select }: EditOptions = {}): void {
  const { pipeline, selection, past, lastEdit } = useDocument.getState();
  const changed = withLayout(change(pipeline));
  if (JSON.stringify(changed) === JSON.stringify(pipeline)) return;
  const time = performance.now();
  const continues = group !== undefined && lastEdit?.group === group && time - lastEdit.time < GROUP_PAUSE_MS;
  useDocument.setState({
    pipeline: changed,
    // A hop's id is its place among a step's inputs, which an edit may change.
    selection: select ?? { steps: selection.steps, hops: [] },
    past: continues ? past : [...past.slice(1 - HISTORY_LENGTH), { pipeline, selection }],
    future: [],
    lastEdit: { group, time },
  });
}

export function undo(): void {
  const { pipeline, selection, past, future } = useDocument.getState();
  const previous = past.at(-1);
  if (!previous) return;
  useDocument.setState({
    ...previous,
    past: past.slice(0, -1),
    future: [...future, { pipeline, selection }],
    lastEdit: undefined,
  });
}

export function redo(): void {
  const { pipeline, selection, past, future } = useDocument.getState();
  const next = future.at(-1);
  if (!next) return;
  useDocument.setState({
    ...next,
    past: [...past, { pipeline, selection }],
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
  return state.pipeline !== state.saved;
}

/** The selected step, if there is exactly one. */
export function selectedStep({ pipeline, selection }: DocumentState): StepEntry | undefined {
  return selection.steps.length === 1 ? findStep(pipeline, selection.steps[0]) : undefined;
}
