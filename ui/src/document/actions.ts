// Edits that several parts of the designer offer, with the rules and the selection that go with them.

import { currentStepType } from "../catalog/store";
import { notify } from "../controls/Notices";
import { currentText } from "../i18n/language";
import { connect, moveSteps, remove, switchHops } from "./edits";
import { findStep, hopsOf, refusalOf, type Hop, type Refusal, type Source } from "./hops";
import { positionOf, type Point } from "./layout";
import { changeNotes, removeNotes, selectedNotes, selectionOf } from "./notes";
import { edit, NOTHING, select, useDocument } from "./store";

export function hopRefusal(from: Source, to: string): Refusal | undefined {
  const { kind, drawing } = useDocument.getState();
  const target = findStep(drawing, to);
  return target && refusalOf(kind, drawing, from, target, currentStepType(target.type));
}

/** Adds a hop, or tells the user why it cannot be added. */
export function addHop(from: Source, to: string): void {
  const refusal = hopRefusal(from, to);
  if (refusal) notify(currentText().canvas.refusals[refusal](to));
  else edit((drawing) => connect(drawing, from, to));
}

export function hasSelection(): boolean {
  const { selection } = useDocument.getState();
  return selection.steps.length + selection.hops.length + selectedNotes(selection).length > 0;
}

export function deleteSelection(): void {
  if (!hasSelection()) return;
  const { selection } = useDocument.getState();
  edit((drawing) => removeNotes(remove(drawing, selection.steps, selection.hops), selectedNotes(selection)), {
    select: NOTHING,
  });
}

export function selectAll(): void {
  const { steps, notes = [] } = useDocument.getState().drawing;
  select(
    selectionOf(
      steps.map(({ name }) => name),
      [...notes.keys()],
    ),
  );
}

/** The selected hops, or else those into the selected steps. */
export function chosenHops(): Hop[] {
  const { drawing, selection } = useDocument.getState();
  return hopsOf(drawing.steps).filter(({ id, to }) =>
    selection.hops.length > 0 ? selection.hops.includes(id) : selection.steps.includes(to),
  );
}

export function areHopsOff(hops: Hop[]): boolean {
  return hops.length > 0 && hops.every(({ from }) => from.disabled);
}

export function toggleHops(hops: Hop[]): void {
  edit((drawing) => switchHops(drawing, hops, areHopsOff(hops)), { select: useDocument.getState().selection });
}

/** Moves the selected steps and notes. */
export function nudgeSelection(by: Point): void {
  const { selection } = useDocument.getState();
  const moved = ({ x, y }: Point) => ({ x: x + by.x, y: y + by.y });
  edit(
    (drawing) => {
      const positions = selection.steps.map((name) => [name, moved(positionOf(drawing.layout, name))] as const);
      const notes = selectedNotes(selection);
      return changeNotes(moveSteps(drawing, new Map(positions)), (note, index) =>
        notes.includes(index) ? moved(note) : undefined,
      );
    },
    { group: selection.steps },
  );
}
