import { useMemo } from "react";
import { useShallow } from "zustand/react/shallow";
import type { Pipeline } from "../generated/api";
import { useParameterValues } from "./parameters";
import { useDocument } from "./store";

/** What the backend checks and previews. It leaves out the layout, so moving a step asks for nothing. */
export function useSubject(): { pipeline: Pipeline; parameters: Record<string, string> } {
  const pipeline = useDocument(
    useShallow((state) => ({ ...state.pipeline, layout: undefined, description: undefined })),
  );
  const parameters = useParameterValues();
  return useMemo(() => ({ pipeline, parameters }), [pipeline, parameters]);
}
