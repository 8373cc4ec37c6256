// Pure edits of a pipeline. Each shares whatever it does not change, so identity tells what needs checking again.

import { orderedRecord, withKey } from "../backend/records";
import type { Pipeline, StepEntry } from "../generated/api";
import { findStep, formatSource, hopId, inputsOf, type Source } from "./hops";
import type { Point } from "./layout";

export type Settings = Record<string, unknown>;

const STEP_NAME = /^[\p{Alphabetic}\p{N}_]{1,64}$/u;
const ENTRY_KEYS = ["name", "type", "label", "from"];

export function isStepName(name: string): boolean {
  return STEP_NAME.test(name);
}

export function isNameTaken(steps: StepEntry[], name: string): boolean {
  return steps.some((step) => step.name.toLowerCase() === name.toLowerCase());
}

/** An unused step name that is close to `wanted`. */
export function freshName(pipeline: Pipeline, wanted: string): string {
  const base = wanted.replace(/[^\p{Alphabetic}\p{N}_]/gu, "_").slice(0, 60);
  let name = base;
  for (let suffix = 2; isNameTaken(pipeline.steps, name); suffix++) name = `${base}_${suffix}`;
  return name;
}

export function settingsOf(step: StepEntry): Settings {
  return orderedRecord(Object.entries(step).filter(([key]) => !ENTRY_KEYS.includes(key)));
}

export function withSettings(step: StepEntry, settings: Settings): StepEntry {
  const entry = Object.entries(step).filter(([key]) => ENTRY_KEYS.includes(key));
  return orderedRecord([...entry, ...Object.entries(settings)]) as StepEntry;
}

export function withInputs(step: StepEntry, inputs: Source[]): StepEntry {
  const references = inputs.map(formatSource);
  return withKey(step, "from", references.length > 1 ? references : references[0]);
}

export function changeStep(pipeline: Pipeline, name: string, change: (step: StepEntry) => StepEntry): Pipeline {
  const target = findStep(pipeline, name);
  return { ...pipeline, steps: pipeline.steps.map((step) => (step === target ? change(step) : step)) };
}

export function addStep(pipeline: Pipeline, step: StepEntry, at: Point): Pipeline {
  return moveSteps({ ...pipeline, steps: [...pipeline.steps, step] }, new Map([[step.name, at]]));
}

export function moveSteps(pipeline: Pipeline, positions: ReadonlyMap<string, Point>): Pipeline {
  const moved = [...positions].map(([name, { x, y }]) => [name, { x: Math.round(x), y: Math.round(y) }] as const);
  return { ...pipeline, layout: { ...pipeline.layout, ...Object.fromEntries(moved) } };
}

export function connect(pipeline: Pipeline, from: Source, to: string): Pipeline {
  return changeStep(pipeline, to, (step) => withInputs(step, [...inputsOf(step), from]));
}

/** Removes steps, every hop that touches them, and the hops with the given ids. */
export function remove(pipeline: Pipeline, names: string[], hops: string[]): Pipeline {
  const steps = pipeline.steps
    .filter((step) => !names.includes(step.name))
    .map((step) => {
      const inputs = inputsOf(step);
      const kept = inputs.filter(
        (from, index) => !names.includes(from.step) && !hops.includes(hopId(step.name, index)),
      );
      return kept.length === inputs.length ? step : withInputs(step, kept);
    });
  const layout = Object.entries(pipeline.layout ?? {}).filter(([name]) => !names.includes(name));
  return { ...pipeline, steps, layout: Object.fromEntries(layout) };
}

/** `from` matches names without regard to case. This spells each as its step does, so that edits can compare them. */
export function withExactReferences(pipeline: Pipeline): Pipeline {
  const exact = ({ step, port }: Source): Source => {
    const matches = pipeline.steps.filter(({ name }) => name.toLowerCase() === step.toLowerCase());
    return { step: (matches.length === 1 ? matches[0]?.name : undefined) ?? step, port: port.toLowerCase() };
  };
  const steps = pipeline.steps.map((step) => {
    const inputs = inputsOf(step);
    const respelled = inputs.map(exact);
    return JSON.stringify(respelled) === JSON.stringify(inputs) ? step : withInputs(step, respelled);
  });
  return { ...pipeline, steps };
}

/** Renames a step. The hops that leave it and its position follow. */
export function renameStep(pipeline: Pipeline, name: string, renamed: string): Pipeline {
  const follow = (other: string) => (other === name ? renamed : other);
  const steps = changeStep(pipeline, name, (step) => withKey(step, "name", renamed)).steps.map((step) => {
    const inputs = inputsOf(step);
    if (!inputs.some((from) => from.step === name)) return step;
    return withInputs(
      step,
      inputs.map((from) => ({ ...from, step: follow(from.step) })),
    );
  });
  const layout = Object.entries(pipeline.layout ?? {}).map(([other, at]) => [follow(other), at] as const);
  return { ...pipeline, steps, layout: Object.fromEntries(layout) };
}
