// The one shape in which the designer holds both kinds of document. A workflow's actions are its steps, and their
// success is their main port. Settings sit apart, since an action may have one that is called `from`.

import { orderedRecord } from "../backend/records";
import type { Pipeline, Workflow } from "../generated/api";
import type { Settings } from "./edits";
import { formatSource, MAIN_PORT, parseSource, type Source } from "./hops";

export type Kind = "pipeline" | "workflow";

export interface Step {
  name: string;
  type: string;
  label?: string;
  inputs: Source[];
  settings: Settings;
}

export interface Drawing extends Omit<Pipeline, "steps">, Omit<Workflow, "actions"> {
  steps: Step[];
}

type Entry = Pick<Step, "name" | "type" | "label"> & Settings;

export const EMPTY_DRAWING: Drawing = { version: 1, steps: [] };

/** The key under which a file names a step's inputs. */
export const INPUT_KEYS = { pipeline: "from", workflow: "after" };

export function drawnPort(actionPort: string): string {
  return actionPort.toLowerCase() === "success" ? MAIN_PORT : actionPort;
}

function sourcesIn(references: unknown, kind: Kind): Source[] {
  const sources = [references ?? []].flat().map(String).map(parseSource);
  return kind === "workflow" ? sources.map(({ step, port }) => ({ step, port: drawnPort(port) })) : sources;
}

function referencesTo(sources: Source[]): string | string[] | undefined {
  const references = sources.map(formatSource);
  return references.length > 1 ? references : references[0];
}

function stepOf(entry: Entry, kind: Kind): Step {
  const { name, type, label } = entry;
  const own = ["name", "type", "label", "disabled", INPUT_KEYS[kind]];
  const spelling = (source: Source) => formatSource({ ...source, port: source.port.toLowerCase() }).toLowerCase();
  const disabled = sourcesIn(entry.disabled, kind).map(spelling);
  const inputs = sourcesIn(entry[INPUT_KEYS[kind]], kind).map((source): Source =>
    disabled.includes(spelling(source)) ? { ...source, disabled: true } : source,
  );
  const settings = orderedRecord(Object.entries(entry).filter(([key]) => !own.includes(key)));
  return { name, type, label, inputs, settings };
}

function entryOf({ name, type, label, inputs, settings }: Step, kind: Kind): Entry {
  const disabled = referencesTo(inputs.filter((source) => source.disabled));
  const own = { name, type, label, [INPUT_KEYS[kind]]: referencesTo(inputs), disabled };
  return orderedRecord([...Object.entries(own), ...Object.entries(settings)]) as Entry;
}

export function fromPipeline({ steps, ...rest }: Pipeline): Drawing {
  return { ...rest, steps: steps.map((entry) => stepOf(entry, "pipeline")) };
}

export function fromWorkflow({ actions, ...rest }: Workflow): Drawing {
  return { ...rest, steps: actions.map((entry) => stepOf(entry, "workflow")) };
}

export function toPipeline({ steps, ...rest }: Drawing): Pipeline {
  return { ...rest, steps: steps.map((step) => entryOf(step, "pipeline")) };
}

export function toWorkflow({ steps, ...rest }: Drawing): Workflow {
  return { ...rest, actions: steps.map((step) => entryOf(step, "workflow")) };
}
