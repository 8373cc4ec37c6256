import { create } from "zustand";
import { call } from "../backend/call";
import type { Schema } from "../form/schema";
import type { Catalog, StepType } from "../generated/api";
import { useLanguage } from "../i18n/language";

export const useCatalog = create<Catalog>(() => ({ steps: [], controls: {}, messages: {} }));

/** Loads the step types and problem texts in the current language. */
export async function loadCatalog(): Promise<void> {
  const language = useLanguage.getState();
  const catalog = await call("catalog", { language });
  if (language === useLanguage.getState()) useCatalog.setState(catalog);
}

export function findStepType(catalog: Catalog, type: string | undefined): StepType | undefined {
  return catalog.steps.find((candidate) => candidate.type === type);
}

/** The schema of a pipeline's run controls. */
export function useControls(): Schema {
  return useCatalog((catalog) => catalog.controls);
}

export function useStepType(type: string | undefined): StepType | undefined {
  return useCatalog((catalog) => findStepType(catalog, type));
}
