// Parameter values for checks, previews and runs. They belong to a document but are never saved in it.

import { useMemo } from "react";
import { create } from "zustand";
import { lookUp } from "../backend/records";
import type { Drawing } from "./drawing";
import { useDocument } from "./store";

export const BIZDATE = "bizdate";

type Values = Record<string, string>;

const useValuesByPath = create<Record<string, Values>>(() => ({}));

function namesOf(declared: Drawing["parameters"]): string[] {
  return [...new Set([...Object.keys(declared ?? {}), BIZDATE])];
}

function givenValues(declared: Drawing["parameters"], values: Values | undefined): Values {
  const names = namesOf(declared);
  return Object.fromEntries(Object.entries(values ?? {}).filter(([name, value]) => value && names.includes(name)));
}

/** The names that `${...}` may hold in the open document. */
export function useParameterNames(): string[] {
  const declared = useDocument((state) => state.drawing.parameters);
  return useMemo(() => namesOf(declared), [declared]);
}

export function useParameterValues(): Values {
  const path = useDocument((state) => state.path ?? "");
  const declared = useDocument((state) => state.drawing.parameters);
  const values = useValuesByPath((all) => lookUp(all, path));
  return useMemo(() => givenValues(declared, values), [declared, values]);
}

/** Puts the open document's parameters into a setting. Other names, such as variables, are left to the backend. */
export function useParameterFiller(): (setting: string) => string {
  const declared = useDocument((state) => state.drawing.parameters);
  const values = useParameterValues();
  return (setting) =>
    setting.replace(
      /\$?\$\{([^}]*)\}/g,
      (found, name: string) =>
        (found.startsWith("$$") ? found : (lookUp(values, name) ?? lookUp(declared, name)?.default)) ?? found,
    );
}

/** Text as a setting must spell it, so that none of it is taken for a parameter. */
export function asLiteral(text: string): string {
  return text.replaceAll("${", () => "$${");
}

export function currentParameterValues(): Values {
  const { path = "", drawing } = useDocument.getState();
  return givenValues(drawing.parameters, lookUp(useValuesByPath.getState(), path));
}

export function setParameterValue(name: string, value: string): void {
  const { path = "" } = useDocument.getState();
  useValuesByPath.setState((all) => ({ [path]: { ...lookUp(all, path), [name]: value } }));
}
