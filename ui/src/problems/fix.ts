// Applies a problem's suggestion: the name that the check did not know gives way to the nearest one that it does.

import { isRecord, lookUp, orderedRecord, withKey } from "../backend/records";
import { findStepType } from "../catalog/store";
import { INPUT_KEYS, type Drawing, type Kind, type Step } from "../document/drawing";
import { changeStep, type Settings } from "../document/edits";
import { findStep } from "../document/hops";
import { quoteName } from "../editor/completion";
import { usesOf } from "../editor/names";
import { parameterReference, type Schema } from "../form/schema";
import type { Catalog, Problem } from "../generated/api";

interface Swap {
  from: string;
  to: string;
  /** Whether the name is a key, even where the value under it is spelled the same. */
  isKey: boolean;
}

const CODE_FORMATS = ["formula", "sql", "sort-key"];

function inText(text: string, schema: Schema | undefined, { from, to }: Swap): string {
  const reference = parameterReference(from);
  if (text.includes(reference)) return text.split(reference).join(parameterReference(to));
  if (!CODE_FORMATS.includes(schema?.format ?? "")) return text === from ? to : text;
  return usesOf([from], text).reduceRight(
    (code, use) => code.slice(0, use.from) + quoteName(to) + code.slice(use.to),
    text,
  );
}

function isSame(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** Swaps the name at the path `at` below `value`. An empty path means anywhere in it. */
function swapped(value: unknown, schema: Schema | undefined, at: string, swap: Swap): unknown {
  const below = (key: string) => (at === "" || `${at}/`.startsWith(`${key}/`) ? at.slice(key.length + 1) : undefined);
  if (typeof value === "string") return inText(value, schema?.items ?? schema, swap);
  if (Array.isArray(value)) {
    return value.map((item: unknown, index) => {
      const rest = below(String(index));
      return rest === undefined ? item : swapped(item, schema?.items, rest, swap);
    });
  }
  if (!isRecord(value)) return value;
  const others = typeof schema?.additionalProperties === "object" ? schema.additionalProperties : undefined;
  const entries = Object.entries(value).map(([key, item]): [string, unknown] => {
    const rest = below(key);
    if (rest === undefined) return [key, item];
    const changed = swapped(item, lookUp(schema?.properties, key) ?? others, rest, swap);
    const isTheName = key === swap.from && !Object.hasOwn(value, swap.to) && (swap.isKey || isSame(changed, item));
    return isTheName ? [swap.to, item] : [key, changed];
  });
  return orderedRecord(entries);
}

function fixedStep(step: Step, { code, at = "" }: Problem, swap: Swap, kind: Kind, catalog: Catalog): Step {
  const { from, to } = swap;
  if (code === "UNKNOWN_STEP_TYPE" || code === "UNKNOWN_ACTION_TYPE") return { ...step, type: to };
  if (at.split("/")[0] === INPUT_KEYS[kind]) {
    const part = code === "UNKNOWN_PORT" || code === "UNKNOWN_HOP" ? "port" : "step";
    return { ...step, inputs: step.inputs.map((each) => (each[part] === from ? { ...each, [part]: to } : each)) };
  }
  if (code === "COLUMN_NOT_MAPPED") {
    const { mapping } = step.settings;
    return {
      ...step,
      settings: withKey(step.settings, "mapping", withKey(isRecord(mapping) ? mapping : {}, from, to)),
    };
  }
  const schema = findStepType(catalog, kind, step.type)?.schema;
  return { ...step, settings: swapped(step.settings, schema, at, swap) as Settings };
}

/** The drawing with the suggestion taken, or undefined where the name is not found. */
export function fixFor(problem: Problem, kind: Kind, drawing: Drawing, catalog: Catalog): Drawing | undefined {
  const [from, to] = [lookUp(problem.args, "name"), problem.suggestion];
  if (from === undefined || to === undefined) return undefined;
  const swap = { from, to, isKey: problem.code === "UNKNOWN_COLUMN" || problem.code === "UNKNOWN_SETTING" };
  const step = findStep(drawing, problem.step);
  if (step) {
    const fixed = fixedStep(step, problem, swap, kind, catalog);
    return isSame(fixed, step) ? undefined : changeStep(drawing, step.name, () => fixed);
  }
  const control = problem.at?.split("/")[0] ?? "";
  if (problem.step !== undefined || !lookUp((catalog.controls as Schema).properties, control)) return undefined;
  const fixed = swapped(drawing, catalog.controls, problem.at ?? "", swap) as Drawing;
  return isSame(fixed, drawing) ? undefined : fixed;
}
