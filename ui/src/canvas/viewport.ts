// Conversions between the screen and the drawing, for commands and panes that stand outside the canvas.

import type { ReactFlowInstance } from "@xyflow/react";
import { STEP_SIZE, type Point } from "../document/layout";

export const CANVAS_ID = "canvas";
export const FIT = { padding: "32px", maxZoom: 1 } as const;

const VIEW_MARGIN = 40;

type View = Pick<
  ReactFlowInstance,
  "screenToFlowPosition" | "flowToScreenPosition" | "fitView" | "zoomIn" | "zoomOut" | "getViewport" | "setViewport"
>;

let view: View | undefined;
let pointer: Point | undefined;

export function attachView(shown: View | undefined): void {
  view = shown;
}

export function trackPointer(screen: Point | undefined): void {
  pointer = screen;
}

export function pointOf({ clientX, clientY }: { clientX: number; clientY: number }): Point {
  return { x: clientX, y: clientY };
}

function bounds(): DOMRect {
  return document.getElementById(CANVAS_ID)?.getBoundingClientRect() ?? new DOMRect();
}

export function isOnCanvas({ x, y }: Point): boolean {
  const { left, right, top, bottom } = bounds();
  return x > left && x < right && y > top && y < bottom;
}

export function focusCanvas(): void {
  document.getElementById(CANVAS_ID)?.focus();
}

export function toDrawing(screen: Point): Point {
  return view?.screenToFlowPosition(screen, { snapToGrid: false }) ?? screen;
}

export function toScreen(at: Point): Point {
  return view?.flowToScreenPosition(at) ?? at;
}

/** The position of a step whose centre is at this point of the screen, or as near as leaves its name in view. */
export function stepAt(screen: Point): Point {
  const [{ x, y }, corner] = [toDrawing(screen), toDrawing(bounds())];
  const least = (edge: number) => edge + VIEW_MARGIN / 2;
  return {
    x: Math.max(x - STEP_SIZE.width / 2, least(corner.x)),
    y: Math.max(y - STEP_SIZE.height / 2, least(corner.y)),
  };
}

/** Where a step goes when nothing else says: at the left, with room for those that follow. */
export function defaultSpot(): Point {
  const { left, top, height } = bounds();
  return toDrawing({ x: left + 48, y: top + height / 3 });
}

export function spotAtPointer(): Point {
  return pointer ? stepAt(pointer) : defaultSpot();
}

/** Pans just far enough to show a step at this position. */
export function bringIntoView(at: Point): void {
  if (!view) return;
  const { left, right, top, bottom } = bounds();
  const [start, end] = [toScreen(at), toScreen({ x: at.x + STEP_SIZE.width, y: at.y + STEP_SIZE.height })];
  const shift = (before: number, after: number) =>
    before < 0 ? VIEW_MARGIN - before : after < 0 ? after - VIEW_MARGIN : 0;
  const [dx, dy] = [shift(start.x - left, right - end.x), shift(start.y - top, bottom - end.y)];
  const { x, y, zoom } = view.getViewport();
  if (dx !== 0 || dy !== 0) void view.setViewport({ x: x + dx, y: y + dy, zoom });
}

export const fitView = () => void view?.fitView(FIT);
export const zoomIn = () => void view?.zoomIn();
export const zoomOut = () => void view?.zoomOut();
