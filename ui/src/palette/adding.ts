// The ways in which a new step gets its place and its hops.

import { hopUnder, withStepInHop } from "../canvas/insertion";
import { bringIntoView, defaultSpot, focusCanvas, isOnCanvas, stepAt } from "../canvas/viewport";
import { currentStepType } from "../catalog/store";
import { addStep, freshName, type Settings } from "../document/edits";
import { MAIN_PORT, type Hop, type Source } from "../document/hops";
import { COLUMN, freeSpot, positionOf, snap, type Point } from "../document/layout";
import { edit, onlyStep, selectedStep, useDocument } from "../document/store";
import type { Schema } from "../form/schema";
import type { StepType } from "../generated/api";

/** What a step starts with, in place of its type's name and initial settings. */
export interface Preset {
  name: string;
  settings: Settings;
}

export interface Place {
  /** Without it, the step goes beside its input, or else in a free place. */
  at?: Point;
  from?: Source;
  /** The hop to lead through the step. */
  hop?: Hop;
}

export function placeStep(type: StepType, { at, from, hop }: Place, preset?: Preset): void {
  const { drawing } = useDocument.getState();
  const name = freshName(drawing, preset?.name ?? type.type);
  const settings = preset?.settings ?? (type.schema as Schema)["x-initial"] ?? {};
  const step = { name, type: type.type, inputs: from ? [from] : [], settings };
  const source = hop?.from ?? from;
  const anchor = source && positionOf(drawing.layout, source.step);
  const wanted = at ?? (anchor ? { x: anchor.x + COLUMN, y: anchor.y } : defaultSpot());
  const added = hop
    ? withStepInHop(addStep(drawing, step, snap(wanted)), name, hop)
    : addStep(drawing, step, freeSpot(drawing, wanted));
  edit(() => added, { select: onlyStep(name) });
  if (!at) bringIntoView(positionOf(added.layout, name));
}

/** Adds a step under a point of the screen, if the canvas is there. One that lands on a hop goes into it. */
export function dropStep(type: StepType, screen: Point): void {
  if (!isOnCanvas(screen)) return;
  placeStep(type, { at: stepAt(screen), hop: hopUnder(screen, type) });
  focusCanvas();
}

/** The main port of the selected step, if it has one. */
export function selectedSource(): Source | undefined {
  const step = selectedStep(useDocument.getState());
  return step && currentStepType(step.type)?.ports.includes(MAIN_PORT)
    ? { step: step.name, port: MAIN_PORT }
    : undefined;
}

/** Adds a step after the selected one and connects the two, or else adds it in a free place. */
export function appendStep(type: StepType, preset?: Preset): void {
  placeStep(type, { from: type.inputs.max === 0 ? undefined : selectedSource() }, preset);
}
