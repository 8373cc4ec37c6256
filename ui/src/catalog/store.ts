import { create } from "zustand";
import { call } from "../backend/call";
import { drawnPort, type Kind } from "../document/drawing";
import { useDocument } from "../document/store";
import type { Schema } from "../form/schema";
import type { Catalog, StepType } from "../generated/api";
import { useLanguage, useText } from "../i18n/language";

export const useCatalog = create<Catalog>(() => ({ steps: [], actions: [], controls: {}, messages: {} }));

function withTitlesOf(others: StepType[], types: StepType[]): StepType[] {
  return types.map((type) => {
    const title = others.find((other) => other.type === type.type)?.title ?? type.title;
    return { ...type, aliases: [...new Set([title, ...type.aliases])] };
  });
}

/** Loads the step types and problem texts in the current language. A type's title in the other one is an alias. */
export async function loadCatalog(): Promise<void> {
  const language = useLanguage.getState();
  const [catalog, other] = await Promise.all([
    call("catalog", { language }),
    call("catalog", { language: language === "en" ? "zh" : "en" }),
  ]);
  const steps = withTitlesOf(other.steps, catalog.steps);
  const actions = withTitlesOf(other.actions, catalog.actions).map((type) => ({
    ...type,
    ports: type.ports.map(drawnPort),
  }));
  if (language === useLanguage.getState()) useCatalog.setState({ ...catalog, steps, actions });
}

/** What a document of this kind is drawn from. A step and an action may share a type's name. */
export function typesOf(catalog: Catalog, kind: Kind): StepType[] {
  return kind === "workflow" ? catalog.actions : catalog.steps;
}

export function findStepType(catalog: Catalog, kind: Kind, type: string | undefined): StepType | undefined {
  return typesOf(catalog, kind).find((candidate) => candidate.type === type);
}

/** A type that the open document can hold, for code outside a component. */
export function currentStepType(type: string | undefined): StepType | undefined {
  return findStepType(useCatalog.getState(), useDocument.getState().kind, type);
}

/** The schema of the open document's run controls. */
export function useControls(): Schema {
  const text = useText().document;
  const kind = useDocument((state) => state.kind);
  const controls = useCatalog((catalog) => catalog.controls);
  if (kind === "pipeline") return controls;
  const rounds: Schema = { type: "integer", title: text.rounds, description: text.roundsHint, default: 10_000 };
  const turns: Schema = { type: "boolean", title: text.turns, description: text.turnsHint, default: false };
  const kept: Schema = { type: "array", items: { type: "string" }, title: text.private, description: text.privateHint };
  return { properties: { "max-rounds": rounds, "one-at-a-time": turns, "private-variables": kept } };
}

export function useStepType(type: string | undefined): StepType | undefined {
  const kind = useDocument((state) => state.kind);
  return useCatalog((catalog) => findStepType(catalog, kind, type));
}
