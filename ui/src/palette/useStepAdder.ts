import { useReactFlow } from "@xyflow/react";
import { FIT, focusCanvas, isOnCanvas, useViewportGeometry } from "../canvas/viewport";
import { findStepType, useCatalog } from "../catalog/store";
import { addStep, freshName, type Settings } from "../document/edits";
import { MAIN_PORT } from "../document/hops";
import { freeSpot, positionOf, snap, STEP_GAP, STEP_SIZE, type Point } from "../document/layout";
import { edit, onlyStep, selectedStep, useDocument } from "../document/store";
import type { Schema } from "../form/schema";
import type { StepType } from "../generated/api";

/** What a step starts with, in place of its type's name and initial settings. */
interface Preset {
  name: string;
  settings: Settings;
}

function add(type: StepType, at: Point, from?: string, preset?: Preset): void {
  const name = freshName(useDocument.getState().drawing, preset?.name ?? type.type);
  const settings = preset?.settings ?? (type.schema as Schema)["x-initial"] ?? {};
  const step = { name, type: type.type, inputs: from === undefined ? [] : [{ step: from, port: MAIN_PORT }], settings };
  edit((drawing) => addStep(drawing, step, at), { select: onlyStep(name) });
}

export function useStepAdder() {
  const { fitView } = useReactFlow();
  const { stepAt, defaultSpot, isInView } = useViewportGeometry();
  return {
    /** Adds a step under a point of the screen, if the canvas is there. */
    drop: (type: StepType, screen: Point): void => {
      if (!isOnCanvas(screen)) return;
      add(type, snap(stepAt(screen)));
      focusCanvas();
    },

    /** Adds a step after the selected one and connects the two, or else adds it in a free place. */
    append: (type: StepType, preset?: Preset): void => {
      const state = useDocument.getState();
      const selected = selectedStep(state);
      const feeds = findStepType(useCatalog.getState(), state.kind, selected?.type)?.ports.includes(MAIN_PORT);
      const previous = feeds && type.inputs.max !== 0 ? selected : undefined;
      const anchor = previous && positionOf(state.drawing.layout, previous.name);
      const wanted = anchor ? { x: anchor.x + STEP_SIZE.width + STEP_GAP.x, y: anchor.y } : defaultSpot();
      const at = freeSpot(state.drawing, wanted);
      add(type, at, previous?.name, preset);
      if (!isInView(at)) void fitView(FIT);
    },
  };
}
