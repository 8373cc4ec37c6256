// Renames that later uses follow. Only the backend can tell where a formula or a query uses a name.

import { createElement } from "react";
import { call } from "../backend/call";
import { notify } from "../controls/Notices";
import { fromPipeline, toPipeline, type Drawing, type Step } from "../document/drawing";
import * as edits from "../document/edits";
import { formatSource, type Source } from "../document/hops";
import { followingActions } from "../document/references";
import { edit, onlyStep, useDocument } from "../document/store";
import { currentDrawn, pipelineSubject } from "../document/subject";
import type { Problem, Subject } from "../generated/api";
import { currentText } from "../i18n/language";
import type { Text } from "../i18n/texts";
import { reportFailure } from "../problems/report";
import { UnchangedUses } from "./UnchangedUses";

/** With the layout and the notes, since the answer takes the document's place. */
function wholeSubject(): Subject {
  return { ...pipelineSubject(currentDrawn()), pipeline: toPipeline(useDocument.getState().drawing) };
}

function listUnchanged(name: string, uses: Problem[]): void {
  if (uses.length > 0) notify(createElement(UnchangedUses, { name, uses }), { lasting: true });
}

/** Why the step `from` cannot be called `to`, if it cannot. */
export function stepNameFault(from: string, to: string, text: Text): string | undefined {
  const { kind, drawing } = useDocument.getState();
  if (to === from) return undefined;
  if (!edits.isStepName(to)) return text.inspector.nameInvalid;
  const others = drawing.steps.filter(({ name }) => name !== from);
  return edits.isNameTaken(others, to) ? text.kinds[kind].nameTaken : undefined;
}

/** The name and the hops change at once, so that what is typed or saved next has them. Queries follow in the same undo. */
export async function renameStep(from: string, to: string): Promise<void> {
  const fault = stepNameFault(from, to, currentText());
  if (fault) notify(fault);
  if (fault || from === to) return;
  const subject = wholeSubject();
  const group = Symbol();
  const renamed = ({ steps, ...rest }: Drawing) =>
    edits.renameStep({ ...rest, steps: steps.map((step) => followingActions(step, new Map([[from, to]]))) }, from, to);
  edit(renamed, { group, select: onlyStep(to) });
  const { kind, path, drawing: asked } = useDocument.getState();
  if (kind === "workflow") return;
  try {
    const { pipeline, unchanged } = await call("rename_step", { subject, from, to });
    if (useDocument.getState().path !== path) return;
    const answered = fromPipeline(pipeline).steps;
    // A step that was edited meanwhile keeps its edit, and an undo leaves nothing to follow.
    const follow = (step: Step) => ({ ...step, settings: (answered[asked.steps.indexOf(step)] ?? step).settings });
    edit((now) => (now.steps.some(({ name }) => name === to) ? { ...now, steps: now.steps.map(follow) } : now), {
      group,
    });
    listUnchanged(from, unchanged);
  } catch (thrown) {
    reportFailure(thrown);
  }
}

/** Renames a field that leaves `source`. It rejects with the problems of a name that cannot be given. */
export async function renameField(source: Source, from: string, to: string): Promise<void> {
  const { path, drawing } = useDocument.getState();
  const step = formatSource(source);
  const { pipeline, unchanged } = await call("rename_field", { subject: wholeSubject(), step, from, to });
  if (useDocument.getState().path !== path) return;
  // The answer would drop an edit that was made meanwhile.
  if (useDocument.getState().drawing !== drawing) return renameField(source, from, to);
  edit(() => fromPipeline(pipeline));
  listUnchanged(from, unchanged);
}
