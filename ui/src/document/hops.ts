// A document has no list of hops: each step names its inputs in `from`. This module reads them as a graph.

import type { Pipeline, StepEntry, StepType } from "../generated/api";

export const MAIN_PORT = "main";

export interface Source {
  step: string;
  port: string;
}

export interface Hop {
  id: string;
  from: Source;
  to: string;
  /** The place among the inputs of `to`, from 0. */
  index: number;
  /** How many inputs `to` has. */
  inputCount: number;
}

export function parseSource(reference: string): Source {
  const dot = reference.indexOf(".");
  return dot < 0
    ? { step: reference, port: MAIN_PORT }
    : { step: reference.slice(0, dot), port: reference.slice(dot + 1) };
}

export function formatSource({ step, port }: Source): string {
  return port === MAIN_PORT ? step : `${step}.${port}`;
}

export function inputsOf(step: StepEntry): Source[] {
  return [step.from ?? []].flat().map(parseSource);
}

export function hopId(to: string, index: number): string {
  return `${to}#${index}`;
}

export function findStep(pipeline: Pipeline, name: string | undefined): StepEntry | undefined {
  return pipeline.steps.find((step) => step.name === name);
}

/** The first step of each name. A later namesake is a problem to report, and appears once the first is renamed. */
export function distinctSteps(steps: StepEntry[]): StepEntry[] {
  const seen = new Set<string>();
  return steps.filter(({ name }) => !seen.has(name) && seen.add(name));
}

/** The hops whose two ends exist. */
export function hopsOf(steps: StepEntry[]): Hop[] {
  const names = new Set(steps.map((step) => step.name));
  return distinctSteps(steps)
    .flatMap((step) =>
      inputsOf(step).map((from, index, all) => ({
        id: hopId(step.name, index),
        from,
        to: step.name,
        index,
        inputCount: all.length,
      })),
    )
    .filter((hop) => names.has(hop.from.step));
}

export type Refusal = "cycle" | "duplicate" | "no-input" | "full";

/** Why a hop cannot be added, if it cannot. A step of unknown type takes any number of inputs. */
export function refusalOf(
  pipeline: Pipeline,
  from: Source,
  to: StepEntry,
  type: StepType | undefined,
): Refusal | undefined {
  const inputs = inputsOf(to);
  const max = type?.inputs.max ?? Infinity;
  if (max === 0) return "no-input";
  if (inputs.some((input) => formatSource(input) === formatSource(from))) return "duplicate";
  if (inputs.length >= max) return "full";
  return upstreamOf(pipeline, from.step).has(to.name) ? "cycle" : undefined;
}

/** A step and all that feed it. */
function upstreamOf(pipeline: Pipeline, name: string): Set<string> {
  const byName = new Map(pipeline.steps.map((step) => [step.name, step]));
  const found = new Set([name]);
  for (const next of found) {
    const step = byName.get(next);
    if (step) for (const input of inputsOf(step)) found.add(input.step);
  }
  return found;
}
