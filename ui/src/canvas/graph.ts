// The document as React Flow's nodes and edges. The document is the only truth: the canvas holds nothing of its own
// but what is being dragged or resized, which becomes one edit when the pointer lets go.

import type { Edge, EdgeChange, Node, NodeChange } from "@xyflow/react";
import { useCallback, useMemo, useState } from "react";
import type { Drawing, Step } from "../document/drawing";
import { moveSteps } from "../document/edits";
import { distinctSteps, formatSource, hopsOf, MAIN_PORT, type Hop } from "../document/hops";
import { positionOf, STEP_SIZE, type Point } from "../document/layout";
import { changeNotes, selectedNotes, selectionOf, sizeOf } from "../document/notes";
import { edit, select, useDocument } from "../document/store";
import { useText } from "../i18n/language";
import { bottleneck } from "../runs/bottleneck";
import { useCurrentReport } from "../runs/store";
import { laneOf } from "./detour";
import { takeAimedHop, withStepInHop } from "./insertion";
import { useUnchanged } from "./useUnchanged";

/** It has none of the step's settings, so that editing one leaves the canvas alone. */
type StepData = Pick<Step, "type" | "label"> & {
  hasInputs: boolean;
  /** The ports that hops leave from. */
  usedPorts: string[];
  isBottleneck: boolean;
};

export type StepNode = Node<StepData, "step">;
export type NoteNode = Node<{ index: number }, "note">;
export type HopEdge = Edge<HopData, "hop">;

type HopData = {
  hop: Hop;
  /** Where the order of inputs matters, the place from the top. It follows the sources' heights, so hops never cross. */
  slot?: number;
  /** For a hop that takes a detour, the height at which it passes the steps on its way. */
  lane?: number;
};

function slotOf(hop: Hop, hops: Hop[], layout: Drawing["layout"]): number | undefined {
  if (hop.inputCount === 1) return undefined;
  const height = ({ from }: Hop) => positionOf(layout, from.step).y + (from.port === MAIN_PORT ? 0 : STEP_SIZE.height);
  const siblings = hops.filter(({ to }) => to === hop.to);
  return siblings.sort((a, b) => height(a) - height(b)).indexOf(hop);
}

const NOTE_PREFIX = "note:";

const noteId = (index: number) => `${NOTE_PREFIX}${index}`;
const isNoteId = (id: string) => id.startsWith(NOTE_PREFIX);

/** Undefined if the changes select nothing and deselect nothing. */
function toggled(selected: string[], changes: (NodeChange | EdgeChange)[]): string[] | undefined {
  const toggles = changes.filter((change) => change.type === "select");
  if (toggles.length === 0) return undefined;
  const ids = new Set(selected);
  for (const toggle of toggles) {
    if (toggle.selected) ids.add(toggle.id);
    else ids.delete(toggle.id);
  }
  return [...ids];
}

function selectNodes(changes: NodeChange[]): void {
  const { selection } = useDocument.getState();
  const ids = toggled([...selection.steps, ...selectedNotes(selection).map(noteId)], changes);
  if (!ids) return;
  const steps = ids.filter((id) => !isNoteId(id));
  const notes = ids.filter(isNoteId).map((id) => Number(id.slice(NOTE_PREFIX.length)));
  select({ ...selectionOf(steps, notes), hops: selection.hops });
}

function onEdgesChange(changes: { toArray: () => EdgeChange[] }): void {
  const { selection } = useDocument.getState();
  const hops = toggled(selection.hops, changes.toArray());
  if (hops) select({ ...selection, hops });
}

type Reshaping = Partial<{ position: Point; width: number; height: number }>;

function reshapingsIn(changes: NodeChange[]): Map<string, Reshaping> {
  const reshapings = new Map<string, Reshaping>();
  for (const change of changes) {
    if (change.type === "position" && change.position) reshapings.set(change.id, { position: change.position });
    // A mere measurement does not say `resizing`.
    if (change.type === "dimensions" && change.resizing !== undefined && change.dimensions) {
      reshapings.set(change.id, change.dimensions);
    }
  }
  return reshapings;
}

function commit(reshapings: Map<string, Reshaping>): void {
  const moves = [...reshapings].flatMap(([id, { position }]) =>
    position && !isNoteId(id) ? [[id, position] as const] : [],
  );
  const [hop, name] = [takeAimedHop(), moves[0]?.[0]];
  edit((drawing) => {
    const moved = changeNotes(moveSteps(drawing, new Map(moves)), (_note, index) => {
      const reshaping = reshapings.get(noteId(index));
      return reshaping?.position ?? reshaping;
    });
    return hop && name !== undefined ? withStepInHop(moved, name, hop) : moved;
  });
}

function useRestingNodes(hops: Hop[]): (StepNode | NoteNode)[] {
  const text = useText().canvas;
  const steps = useDocument((state) => state.drawing.steps);
  const layout = useDocument((state) => state.drawing.layout);
  const notes = useDocument((state) => state.drawing.notes);
  const selection = useDocument((state) => state.selection);
  const slowest = useCurrentReport((report) => report && bottleneck(report));
  const contents = useMemo(() => {
    const used = new Map(steps.map(({ name }) => [name, new Array<string>()]));
    for (const { from } of hops) used.get(from.step)?.push(from.port);
    return distinctSteps(steps).map(({ name, type, label, inputs }) => ({
      id: name,
      data: {
        type,
        label,
        hasInputs: inputs.length > 0,
        usedPorts: used.get(name) ?? [],
        isBottleneck: name === slowest,
      },
    }));
  }, [steps, hops, slowest]);
  const cards = useUnchanged(contents);
  const nodes = useMemo(
    () => [
      ...(notes ?? []).map((note, index): NoteNode => ({
        id: noteId(index),
        type: "note",
        data: { index },
        position: { x: note.x, y: note.y },
        selected: selectedNotes(selection).includes(index),
        ariaLabel: text.note,
        zIndex: -1,
        ...sizeOf(note),
        measured: sizeOf(note),
      })),
      ...cards.map(({ id, data }): StepNode => ({
        id,
        type: "step",
        data,
        position: positionOf(layout, id),
        selected: selection.steps.includes(id),
        ariaLabel: id,
        ...STEP_SIZE,
        measured: STEP_SIZE,
      })),
    ],
    [cards, layout, notes, selection, text],
  );
  return useUnchanged(nodes);
}

function useEdges(hops: Hop[]): HopEdge[] {
  const text = useText().canvas;
  const kind = useDocument((state) => state.kind);
  const layout = useDocument((state) => state.drawing.layout);
  const selected = useDocument((state) => state.selection.hops);
  const edges = useMemo(
    () =>
      hops.map((hop): HopEdge => ({
        id: hop.id,
        type: "hop",
        data: {
          hop,
          slot: kind === "pipeline" ? slotOf(hop, hops, layout) : undefined,
          lane: laneOf(hop, hops, layout),
        },
        source: hop.from.step,
        sourceHandle: hop.from.port,
        target: hop.to,
        selected: false,
        ariaLabel: text.hop(formatSource(hop.from), hop.to),
      })),
    [kind, hops, layout, text],
  );
  return useUnchanged(
    useMemo(
      () => edges.map((edge) => (selected.includes(edge.id) ? { ...edge, selected: true } : edge)),
      [edges, selected],
    ),
  );
}

export function useGraph() {
  const steps = useDocument((state) => state.drawing.steps);
  const hops = useUnchanged(useMemo(() => hopsOf(steps), [steps]));
  const resting = useRestingNodes(hops);
  const [held, setHeld] = useState<ReadonlyMap<string, Reshaping>>();
  const nodes = useMemo(
    () => resting.map((node) => (held?.has(node.id) ? { ...node, ...held.get(node.id) } : node)),
    [resting, held],
  );

  const onNodesChange = useCallback((changeset: { toArray: () => NodeChange[] }) => {
    const changes = changeset.toArray();
    selectNodes(changes);
    const reshapings = reshapingsIn(changes);
    if (reshapings.size === 0) return;
    const isHeld = changes.some(
      (change) => (change.type === "position" && change.dragging) || (change.type === "dimensions" && change.resizing),
    );
    setHeld(isHeld ? reshapings : undefined);
    if (!isHeld) commit(reshapings);
  }, []);

  return { nodes, edges: useEdges(hops), onNodesChange, onEdgesChange };
}
