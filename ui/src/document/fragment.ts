// A part of a drawing that can be put into another: steps with the hops among them, notes, and the parameters they use.

import { isRecord, lookUp, orderedRecord } from "../backend/records";
import { parseLossless } from "../backend/lossless";
import type { Pipeline, Workflow } from "../generated/api";
import { EMPTY_DRAWING, fromPipeline, fromWorkflow, toPipeline, toWorkflow, type Drawing, type Kind } from "./drawing";
import { addStep, freshName, withExactReferences } from "./edits";
import { distinctSteps } from "./hops";
import { freeSpot, positionOf, withLayout, type Point } from "./layout";
import { addNotes, selectedNotes, selectionOf } from "./notes";
import { followingActions } from "./references";
import type { Selection } from "./store";

export function fragmentOf(drawing: Drawing, selection: Selection): Drawing {
  const steps = distinctSteps(drawing.steps)
    .filter(({ name }) => selection.steps.includes(name))
    .map((step) => ({ ...step, inputs: step.inputs.filter((from) => selection.steps.includes(from.step)) }));
  const settings = JSON.stringify(steps);
  const used = Object.entries(drawing.parameters ?? {}).filter(([name]) => settings.includes(`\${${name}}`));
  return {
    ...EMPTY_DRAWING,
    parameters: used.length > 0 ? orderedRecord(used) : undefined,
    steps,
    layout: Object.fromEntries(steps.map(({ name }) => [name, positionOf(drawing.layout, name)])),
    notes: drawing.notes?.filter((_note, index) => selectedNotes(selection).includes(index)),
  };
}

/** A fragment travels as a document of its own, in JSON. */
export function formatFragment(kind: Kind, fragment: Drawing): string {
  return JSON.stringify(kind === "pipeline" ? toPipeline(fragment) : toWorkflow(fragment), null, 2);
}

function isListOf(list: unknown, types: Record<string, string[]>): boolean {
  const fits = (item: unknown) =>
    isRecord(item) && Object.entries(types).every(([key, allowed]) => allowed.includes(typeof item[key]));
  return Array.isArray(list) && list.every(fits);
}

const POINT = { x: ["number"], y: ["number"] };
const ENTRY = { name: ["string"], type: ["string"], label: ["string", "undefined"] };
const NOTE = { ...POINT, text: ["string"], width: ["number", "undefined"], height: ["number", "undefined"] };

/** Undefined for any other text. */
export function parseFragment(text: string): { kind: Kind; fragment: Drawing } | undefined {
  let parsed: unknown;
  try {
    parsed = parseLossless(text);
  } catch {
    return undefined;
  }
  if (!isRecord(parsed)) return undefined;
  const kind = "actions" in parsed ? "workflow" : "pipeline";
  const isSound =
    isListOf(kind === "workflow" ? parsed.actions : parsed.steps, ENTRY) &&
    isListOf(parsed.notes ?? [], NOTE) &&
    isListOf(Object.values(parsed.layout ?? {}), POINT) &&
    isListOf(Object.values(parsed.parameters ?? {}), {});
  if (!isSound) return undefined;
  const document: unknown = parsed;
  const drawing = kind === "workflow" ? fromWorkflow(document as Workflow) : fromPipeline(document as Pipeline);
  return { kind, fragment: withLayout(withExactReferences(drawing)) };
}

/** The top left corner of all that a fragment holds. */
export function cornerOf({ steps, layout, notes = [] }: Drawing): Point {
  const points = [...steps.map(({ name }) => positionOf(layout, name)), ...notes];
  return { x: Math.min(...points.map(({ x }) => x)), y: Math.min(...points.map(({ y }) => y)) };
}

/** Adds a fragment at or below `wanted`, under names that are free, and gives what was added as a selection. */
export function withFragment(drawing: Drawing, fragment: Drawing, wanted: Point): [Drawing, Selection] {
  const corner = cornerOf(fragment);
  const steps = distinctSteps(fragment.steps);
  const from = (origin: Point, { x, y }: Point) => ({ x: origin.x + x - corner.x, y: origin.y + y - corner.y });
  const offsets = steps.map(({ name }) => from({ x: 0, y: 0 }, positionOf(fragment.layout, name)));
  const spot = freeSpot(drawing, wanted, offsets);

  const names = new Map<string, string>();
  let named = drawing;
  for (const step of steps) {
    const name = freshName(named, step.name);
    names.set(step.name, name);
    named = addStep(named, { ...step, name }, from(spot, positionOf(fragment.layout, step.name)));
  }
  const added = named.steps.slice(drawing.steps.length).map((step) => ({
    ...followingActions(step, names),
    inputs: step.inputs.flatMap((input) => {
      const name = names.get(input.step);
      return name === undefined ? [] : [{ ...input, step: name }];
    }),
  }));

  const missing = Object.entries(fragment.parameters ?? {}).filter(([name]) => !lookUp(drawing.parameters, name));
  const parameters =
    missing.length > 0 ? orderedRecord([...Object.entries(drawing.parameters ?? {}), ...missing]) : drawing.parameters;
  const notes = (fragment.notes ?? []).map((note) => ({ ...note, ...from(spot, note) }));
  const indexes = notes.map((_note, index) => (drawing.notes?.length ?? 0) + index);
  return [
    addNotes({ ...named, parameters, steps: [...drawing.steps, ...added] }, notes),
    selectionOf([...names.values()], indexes),
  ];
}
