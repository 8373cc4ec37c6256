// Edits that several parts of the designer offer, with the rules and the selection that go with them.

import { findStepType, useCatalog } from "../catalog/store";
import { notify } from "../controls/Notices";
import { currentText } from "../i18n/language";
import { connect, remove } from "./edits";
import { findStep, refusalOf, type Refusal, type Source } from "./hops";
import { edit, NOTHING, useDocument } from "./store";

export function hopRefusal(from: Source, to: string): Refusal | undefined {
  const { pipeline } = useDocument.getState();
  const target = findStep(pipeline, to);
  return target && refusalOf(pipeline, from, target, findStepType(useCatalog.getState(), target.type));
}

/** Adds a hop, or tells the user why it cannot be added. */
export function addHop(from: Source, to: string): void {
  const refusal = hopRefusal(from, to);
  if (refusal) notify(currentText().canvas.refusals[refusal](to));
  else edit((pipeline) => connect(pipeline, from, to));
}

export function deleteSelection(): void {
  const { steps, hops } = useDocument.getState().selection;
  if (steps.length + hops.length > 0) edit((pipeline) => remove(pipeline, steps, hops), { select: NOTHING });
}
