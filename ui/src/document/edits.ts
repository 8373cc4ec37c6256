// Pure edits of a drawing. Each shares whatever it does not change, so identity tells what needs checking again.

import type { Drawing, Step } from "./drawing";
import { findStep, hopId, MAIN_PORT, type Hop, type Source } from "./hops";
import type { Point } from "./layout";

export type Settings = Record<string, unknown>;

const STEP_NAME = /^[\p{Alphabetic}\p{N}_]{1,64}$/u;

export function isStepName(name: string): boolean {
  return STEP_NAME.test(name);
}

export function isNameTaken(steps: Step[], name: string): boolean {
  return steps.some((step) => step.name.toLowerCase() === name.toLowerCase());
}

/** An unused step name that is close to `wanted`. */
export function freshName(drawing: Drawing, wanted: string): string {
  const base = wanted.replace(/[^\p{Alphabetic}\p{N}_]/gu, "_").slice(0, 60);
  let name = base;
  for (let suffix = 2; isNameTaken(drawing.steps, name); suffix++) name = `${base}_${suffix}`;
  return name;
}

export function changeStep(drawing: Drawing, name: string, change: (step: Step) => Step): Drawing {
  const target = findStep(drawing, name);
  return { ...drawing, steps: drawing.steps.map((step) => (step === target ? change(step) : step)) };
}

export function addStep(drawing: Drawing, step: Step, at: Point): Drawing {
  return moveSteps({ ...drawing, steps: [...drawing.steps, step] }, new Map([[step.name, at]]));
}

export function moveSteps(drawing: Drawing, positions: ReadonlyMap<string, Point>): Drawing {
  const moved = [...positions].map(([name, { x, y }]) => [name, { x: Math.round(x), y: Math.round(y) }] as const);
  return { ...drawing, layout: { ...drawing.layout, ...Object.fromEntries(moved) } };
}

export function connect(drawing: Drawing, from: Source, to: string): Drawing {
  return changeStep(drawing, to, (step) => ({ ...step, inputs: [...step.inputs, from] }));
}

/** Leads a hop through a step, which takes the hop's place among the inputs of its target. */
export function insertInHop(drawing: Drawing, name: string, { from, to, index }: Hop): Drawing {
  return changeStep(connect(drawing, from, name), to, (step) => ({
    ...step,
    inputs: step.inputs.with(index, { step: name, port: MAIN_PORT }),
  }));
}

export function switchHops(drawing: Drawing, hops: Hop[], isOn: boolean): Drawing {
  return hops.reduce(
    (changed, { from, to, index }) =>
      changeStep(changed, to, (step) => ({
        ...step,
        inputs: step.inputs.with(index, { ...from, disabled: isOn ? undefined : true }),
      })),
    drawing,
  );
}

/** Removes steps, every hop that touches them, and the hops with the given ids. */
export function remove(drawing: Drawing, names: string[], hops: string[]): Drawing {
  const steps = drawing.steps
    .filter((step) => !names.includes(step.name))
    .map((step) => {
      const { inputs } = step;
      const kept = inputs.filter(
        (from, index) => !names.includes(from.step) && !hops.includes(hopId(step.name, index)),
      );
      return kept.length === inputs.length ? step : { ...step, inputs: kept };
    });
  const layout = Object.entries(drawing.layout ?? {}).filter(([name]) => !names.includes(name));
  return { ...drawing, steps, layout: Object.fromEntries(layout) };
}

/** A hop matches names without regard to case. This spells each as its step does, so that edits can compare them. */
export function withExactReferences(drawing: Drawing): Drawing {
  const exact = ({ step, port, disabled }: Source): Source => {
    const matches = drawing.steps.filter(({ name }) => name.toLowerCase() === step.toLowerCase());
    return { step: (matches.length === 1 ? matches[0]?.name : undefined) ?? step, port: port.toLowerCase(), disabled };
  };
  const steps = drawing.steps.map((step) => {
    const { inputs } = step;
    const respelled = inputs.map(exact);
    return JSON.stringify(respelled) === JSON.stringify(inputs) ? step : { ...step, inputs: respelled };
  });
  return { ...drawing, steps };
}

/** Renames a step. The hops that leave it and its position follow. */
export function renameStep(drawing: Drawing, name: string, renamed: string): Drawing {
  const follow = (other: string) => (other === name ? renamed : other);
  const steps = changeStep(drawing, name, (step) => ({ ...step, name: renamed })).steps.map((step) => {
    const { inputs } = step;
    if (!inputs.some((from) => from.step === name)) return step;
    return { ...step, inputs: inputs.map((from) => ({ ...from, step: follow(from.step) })) };
  });
  const layout = Object.entries(drawing.layout ?? {}).map(([other, at]) => [follow(other), at] as const);
  return { ...drawing, steps, layout: Object.fromEntries(layout) };
}
