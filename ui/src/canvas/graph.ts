// The document as React Flow's nodes and edges. The document is the only truth: the canvas holds nothing of its own
// but the positions of steps in mid-drag.

import type { Edge, EdgeChange, Node, NodeChange } from "@xyflow/react";
import { useCallback, useMemo, useState } from "react";
import type { Drawing, Step } from "../document/drawing";
import { moveSteps } from "../document/edits";
import { distinctSteps, formatSource, hopsOf, MAIN_PORT, type Hop } from "../document/hops";
import { positionOf, STEP_SIZE, type Point } from "../document/layout";
import { edit, select, useDocument, type Selection } from "../document/store";
import { useText } from "../i18n/language";
import { laneOf } from "./detour";

/** `usedPorts` are the ports that hops leave from. */
export type StepNode = Node<{ step: Step; usedPorts: string[] }, "step">;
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

function applySelection(kind: keyof Selection, changes: (NodeChange | EdgeChange)[]): void {
  const toggles = changes.filter((change) => change.type === "select");
  if (toggles.length === 0) return;
  const { selection } = useDocument.getState();
  const ids = new Set(selection[kind]);
  for (const { id, selected } of toggles) {
    if (selected) ids.add(id);
    else ids.delete(id);
  }
  select({ ...selection, [kind]: [...ids] });
}

function onEdgesChange(changes: { toArray: () => EdgeChange[] }): void {
  applySelection("hops", changes.toArray());
}

export function useGraph() {
  const text = useText();
  const kind = useDocument((state) => state.kind);
  const steps = useDocument((state) => state.drawing.steps);
  const layout = useDocument((state) => state.drawing.layout);
  const selection = useDocument((state) => state.selection);
  const [dragged, setDragged] = useState<ReadonlyMap<string, Point>>();

  const hops = useMemo(() => hopsOf(steps), [steps]);
  const contents = useMemo(
    () =>
      distinctSteps(steps).map((step) => ({
        step,
        usedPorts: hops.filter((hop) => hop.from.step === step.name).map((hop) => hop.from.port),
      })),
    [steps, hops],
  );
  const resting = useMemo(
    () =>
      contents.map((data): StepNode => ({
        id: data.step.name,
        type: "step",
        data,
        position: positionOf(layout, data.step.name),
        selected: selection.steps.includes(data.step.name),
        ariaLabel: data.step.name,
        ...STEP_SIZE,
        measured: STEP_SIZE,
      })),
    [contents, layout, selection.steps],
  );
  const nodes = useMemo(
    () =>
      resting.map((node) => {
        const position = dragged?.get(node.id);
        return position ? { ...node, position } : node;
      }),
    [resting, dragged],
  );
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
        selected: selection.hops.includes(hop.id),
        ariaLabel: text.canvas.hop(formatSource(hop.from), hop.to),
      })),
    [kind, hops, layout, selection.hops, text],
  );

  const onNodesChange = useCallback((changeset: { toArray: () => NodeChange[] }) => {
    const changes = changeset.toArray();
    applySelection("steps", changes);
    const moves = changes.filter((change) => change.type === "position");
    if (moves.length === 0) return;
    const positions = new Map(moves.flatMap(({ id, position }) => (position ? [[id, position] as const] : [])));
    const dragging = moves.some((move) => move.dragging);
    setDragged(dragging ? positions : undefined);
    if (!dragging) edit((drawing) => moveSteps(drawing, positions));
  }, []);

  return { nodes, edges, onNodesChange, onEdgesChange };
}
