// Dropping a step on a hop. While the step is in the air, the hop that would take it is lit.

import { create } from "zustand";
import { currentStepType } from "../catalog/store";
import type { Drawing, Step } from "../document/drawing";
import { insertInHop } from "../document/edits";
import { findHop, MAIN_PORT, type Hop } from "../document/hops";
import { makeRoom, STEP_SIZE, type Point } from "../document/layout";
import { useDocument } from "../document/store";
import type { StepType } from "../generated/api";
import { toScreen } from "./viewport";

/** Heights around a step's centre at which a hop counts as under it. */
const PROBES = [0, -14, 14];

export const useAimedHop = create<string | undefined>(() => undefined);

export function aimAt(hop: Hop | undefined): void {
  useAimedHop.setState(hop?.id, true);
}

export function takeAimedHop(): Hop | undefined {
  const hop = findHop(useDocument.getState().drawing, useAimedHop.getState());
  aimAt(undefined);
  return hop;
}

export function fitsInHop(type: StepType | undefined): boolean {
  return type !== undefined && type.inputs.max !== 0 && type.ports.includes(MAIN_PORT);
}

/** The hop at this point of the screen, if a step of this type can go into one. */
export function hopUnder({ x, y }: Point, type: StepType | undefined): Hop | undefined {
  if (!fitsInHop(type)) return undefined;
  for (const offset of PROBES) {
    const edge = document.elementsFromPoint(x, y + offset).find((element) => element.closest(".react-flow__edge"));
    if (edge) return findHop(useDocument.getState().drawing, edge.closest<SVGElement>("[data-id]")?.dataset.id);
  }
  return undefined;
}

/** Only a step with no hops of its own goes into one, so that tidying up never rewires. */
export function aimWithStep(step: Step, { x, y }: Point): void {
  const { steps } = useDocument.getState().drawing;
  if (step.inputs.length > 0 || steps.some(({ inputs }) => inputs.some((from) => from.step === step.name))) return;
  const centre = toScreen({ x: x + STEP_SIZE.width / 2, y: y + STEP_SIZE.height / 2 });
  aimAt(hopUnder(centre, currentStepType(step.type)));
}

export function withStepInHop(drawing: Drawing, name: string, hop: Hop): Drawing {
  return insertInHop(makeRoom(drawing, name, hop), name, hop);
}
