// The one box or menu that is open over the canvas.

import { create } from "zustand";
import { findHop } from "../document/hops";
import { COLUMN, positionOf, STEP_SIZE, type Point } from "../document/layout";
import { useDocument } from "../document/store";
import { selectedSource, type Place } from "../palette/adding";
import { focusCanvas, spotAtPointer, toScreen } from "./viewport";

/** `screen` is where its top left corner should be. */
export type Popup = { screen: Point } & (
  { kind: "add"; place: Place } | { kind: "connect"; step: string } | { kind: "menu" }
);

export const usePopup = create<Popup | undefined>(() => undefined);

export function openPopup(popup: Popup | undefined): void {
  usePopup.setState(popup, true);
}

export function closePopup(): void {
  openPopup(undefined);
  focusCanvas();
}

function beside(step: string): Point {
  const { x, y } = positionOf(useDocument.getState().drawing.layout, step);
  return toScreen({ x: x + (STEP_SIZE.width + COLUMN) / 2, y });
}

/** In the selected hop, after the selected step, or else at the pointer. */
function impliedPlace(): Place {
  const { drawing, selection } = useDocument.getState();
  const hop = selection.hops.length === 1 ? findHop(drawing, selection.hops[0]) : undefined;
  const from = selectedSource();
  return hop ? { hop } : from ? { from } : { at: spotAtPointer() };
}

export function openQuickAdd(place = impliedPlace()): void {
  const source = place.hop?.from ?? place.from;
  const screen = !place.at && source ? beside(source.step) : toScreen(place.at ?? spotAtPointer());
  openPopup({ kind: "add", place, screen });
}

export function openConnector(): void {
  const [step, ...others] = useDocument.getState().selection.steps;
  if (step !== undefined && others.length === 0) openPopup({ kind: "connect", step, screen: beside(step) });
}
