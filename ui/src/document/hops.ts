// A document has no list of hops: each step names its inputs. This module reads them as a graph.

import type { StepType } from "../generated/api";
import type { Drawing, Kind, Step } from "./drawing";

export const MAIN_PORT = "main";

export interface Source {
  step: string;
  port: string;
  /** Marks an input whose hop is switched off. */
  disabled?: true;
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

export function hopId(to: string, index: number): string {
  return `${to}#${index}`;
}

export function findStep(drawing: Drawing, name: string | undefined): Step | undefined {
  return drawing.steps.find((step) => step.name === name);
}

export function findHop(drawing: Drawing, id: string | undefined): Hop | undefined {
  return hopsOf(drawing.steps).find((hop) => hop.id === id);
}

/** The first step of each name. A later namesake is a problem to report, and appears once the first is renamed. */
export function distinctSteps(steps: Step[]): Step[] {
  const seen = new Set<string>();
  return steps.filter(({ name }) => !seen.has(name) && seen.add(name));
}

/** The hops whose two ends exist. */
export function hopsOf(steps: Step[]): Hop[] {
  const names = new Set(steps.map((step) => step.name));
  return distinctSteps(steps)
    .flatMap((step) =>
      step.inputs.map((from, index, all) => ({
        id: hopId(step.name, index),
        from,
        to: step.name,
        index,
        inputCount: all.length,
      })),
    )
    .filter((hop) => names.has(hop.from.step));
}

/** The hops that close a cycle, found by walking from the steps that have no input. Only a workflow may have any. */
export function returningHops(steps: Step[]): Set<string> {
  const hops = hopsOf(steps);
  const returning = new Set<string>();
  const visits = new Map<string, "open" | "closed">();
  function visit(name: string) {
    if (visits.has(name)) return;
    visits.set(name, "open");
    for (const { id, to } of hops.filter(({ from }) => from.step === name)) {
      if (visits.get(to) === "open") returning.add(id);
      else visit(to);
    }
    visits.set(name, "closed");
  }
  for (const { name } of [...steps.filter(({ inputs }) => inputs.length === 0), ...steps]) visit(name);
  return returning;
}

export type Refusal = "cycle" | "duplicate" | "no-input" | "full";

/** Why a hop cannot be added, if it cannot. A step of unknown type takes any number of inputs. */
export function refusalOf(
  kind: Kind,
  drawing: Drawing,
  from: Source,
  to: Step,
  type: StepType | undefined,
): Refusal | undefined {
  const { inputs } = to;
  const max = type?.inputs.max ?? Infinity;
  if (max === 0) return "no-input";
  if (inputs.some((input) => formatSource(input) === formatSource(from))) return "duplicate";
  if (inputs.length >= max) return "full";
  return kind === "pipeline" && upstreamOf(drawing, from.step).has(to.name) ? "cycle" : undefined;
}

/** A step and all that it feeds. */
export function downstreamOf(drawing: Drawing, name: string): Set<string> {
  const found = new Set([name]);
  for (const next of found) {
    for (const step of drawing.steps) if (step.inputs.some((from) => from.step === next)) found.add(step.name);
  }
  return found;
}

/** A step and all that feed it. */
function upstreamOf(drawing: Drawing, name: string): Set<string> {
  const byName = new Map(drawing.steps.map((step) => [step.name, step]));
  const found = new Set([name]);
  for (const next of found) {
    const step = byName.get(next);
    if (step) for (const input of step.inputs) found.add(input.step);
  }
  return found;
}
