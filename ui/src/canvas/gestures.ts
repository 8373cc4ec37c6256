// What the pointer does on the canvas, as React Flow's handlers.

import type { Connection, Edge, OnConnectEnd, OnNodeDrag } from "@xyflow/react";
import type { MouseEvent as ReactMouseEvent } from "react";
import { addHop, hopRefusal } from "../document/actions";
import { findStep, MAIN_PORT, type Source } from "../document/hops";
import { STEP_SIZE } from "../document/layout";
import { selectionOf } from "../document/notes";
import { NOTHING, onlyStep, select, useDocument } from "../document/store";
import { isRunning, useRun } from "../runs/store";
import { showPane, usePane } from "../shell/panes";
import type { HopEdge, NoteNode, StepNode } from "./graph";
import { aimWithStep } from "./insertion";
import { openPopup, openQuickAdd } from "./popups";
import { isOnCanvas, pointOf, stepAt, toDrawing } from "./viewport";

function sourceOf({ source, sourceHandle }: Connection | Edge): Source {
  return { step: source, port: sourceHandle ?? MAIN_PORT };
}

/** A hop may be dropped anywhere on a step, which gives its reason if it refuses. Empty space offers a new step. */
const onConnectEnd: OnConnectEnd = (event, { isValid, fromHandle, toNode }) => {
  const pointer = event instanceof MouseEvent ? event : event.changedTouches[0];
  if (isValid || fromHandle?.type !== "source" || !pointer) return;
  const from = { step: fromHandle.nodeId, port: fromHandle.id ?? MAIN_PORT };
  const screen = pointOf(pointer);
  const to = document.elementFromPoint(screen.x, screen.y)?.closest<HTMLElement>(".step")?.dataset.step ?? toNode?.id;
  if (to !== undefined) {
    if (to !== from.step) addHop(from, to);
  } else if (isOnCanvas(screen)) {
    const { x, y } = toDrawing(screen);
    openQuickAdd({ from, at: { x, y: y - STEP_SIZE.height / 2 } });
  }
};

const onNodeDrag: OnNodeDrag<StepNode | NoteNode> = (_event, node, all) => {
  const step = all.length === 1 ? findStep(useDocument.getState().drawing, node.id) : undefined;
  if (node.type === "step" && step) aimWithStep(step, node.position);
};

export const GESTURES = {
  isValidConnection: (connection: Connection | Edge) => !hopRefusal(sourceOf(connection), connection.target),
  onConnect: (connection: Connection) => addHop(sourceOf(connection), connection.target),
  onConnectEnd,
  onNodeDrag,
  onNodeClick: (_event: unknown, node: StepNode | NoteNode) => {
    if (node.type !== "step" || useDocument.getState().kind === "workflow") return;
    if (usePane.getState() === "run" && !isRunning(useRun.getState())) showPane("preview");
  },
  onDoubleClick: (event: ReactMouseEvent) => {
    if ((event.target as Element).matches(".react-flow__pane")) openQuickAdd({ at: stepAt(pointOf(event)) });
  },
  // These three choose what the menu is about, before `openMenu` gets the event.
  onPaneContextMenu: () => select(NOTHING),
  onNodeContextMenu: (_event: unknown, node: StepNode | NoteNode) => {
    if (!node.selected) select(node.type === "note" ? selectionOf([], [node.data.index]) : onlyStep(node.id));
  },
  onEdgeContextMenu: (_event: unknown, edge: HopEdge) => {
    if (!edge.selected) select({ steps: [], hops: [edge.id] });
  },
};

export function openMenu(event: ReactMouseEvent): void {
  if (event.target instanceof HTMLTextAreaElement) return;
  event.preventDefault();
  openPopup({ kind: "menu", screen: pointOf(event) });
}
