// Edits that several parts of the designer offer, with the rules and the selection that go with them.

import { findStepType, useCatalog } from "../catalog/store";
import { notify } from "../controls/Notices";
import { currentText } from "../i18n/language";
import { connect, remove } from "./edits";
import { findStep, refusalOf, type Refusal, type Source } from "./hops";
import { edit, NOTHING, useDocument } from "./store";

export function hopRefusal(from: Source, to: string): Refusal | undefined {
  const { kind, drawing } = useDocument.getState();
  const target = findStep(drawing, to);
  return target && refusalOf(kind, drawing, from, target, findStepType(useCatalog.getState(), kind, target.type));
}

/** Adds a hop, or tells the user why it cannot be added. */
export function addHop(from: Source, to: string): void {
  const refusal = hopRefusal(from, to);
  if (refusal) notify(currentText().canvas.refusals[refusal](to));
  else edit((drawing) => connect(drawing, from, to));
}

export function deleteSelection(): void {
  const { steps, hops } = useDocument.getState().selection;
  if (steps.length + hops.length > 0) edit((drawing) => remove(drawing, steps, hops), { select: NOTHING });
}
