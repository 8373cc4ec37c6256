import { useParameterFiller } from "../document/parameters";
import { useProject } from "./store";

/** The project's document that a setting names, if it names one. */
export function useNamedDocument(setting: unknown): string | undefined {
  const fill = useParameterFiller();
  const path = typeof setting === "string" ? fill(setting).replace(/^\.\//, "") : undefined;
  return useProject(({ tree }) => tree?.documents.find((document) => document === path));
}
