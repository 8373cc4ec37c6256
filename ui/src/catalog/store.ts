import { create } from "zustand";
import { call } from "../backend/call";
import { drawnPort, type Kind } from "../document/drawing";
import { useDocument } from "../document/store";
import type { Schema } from "../form/schema";
import type { Catalog, StepType } from "../generated/api";
import { useLanguage, useText } from "../i18n/language";

export const useCatalog = create<Catalog>(() => ({ steps: [], actions: [], controls: {}, messages: {} }));

/** Loads the step types and problem texts in the current language. */
export async function loadCatalog(): Promise<void> {
  const language = useLanguage.getState();
  const catalog = await call("catalog", { language });
  const actions = catalog.actions.map((type) => ({ ...type, ports: type.ports.map(drawnPort) }));
  if (language === useLanguage.getState()) useCatalog.setState({ ...catalog, actions });
}

/** What a document of this kind is drawn from. A step and an action may share a type's name. */
export function typesOf(catalog: Catalog, kind: Kind): StepType[] {
  return kind === "workflow" ? catalog.actions : catalog.steps;
}

export function findStepType(catalog: Catalog, kind: Kind, type: string | undefined): StepType | undefined {
  return typesOf(catalog, kind).find((candidate) => candidate.type === type);
}

/** The schema of the open document's run controls. */
export function useControls(): Schema {
  const text = useText().document;
  const kind = useDocument((state) => state.kind);
  const controls = useCatalog((catalog) => catalog.controls);
  if (kind === "pipeline") return controls;
  const rounds: Schema = { type: "integer", title: text.rounds, description: text.roundsHint, default: 10_000 };
  return { properties: { "max-rounds": rounds } };
}

export function useStepType(type: string | undefined): StepType | undefined {
  const kind = useDocument((state) => state.kind);
  return useCatalog((catalog) => findStepType(catalog, kind, type));
}
