// What the backend checks, previews and runs: the open pipeline, with its parameter values and the environment.

import { useMemo } from "react";
import { useShallow } from "zustand/react/shallow";
import { currentEnvironment, useEnvironment } from "../environments/store";
import type { Pipeline, Subject } from "../generated/api";
import { currentParameterValues, useParameterValues } from "./parameters";
import { useDocument } from "./store";

/** Leaves out what has no bearing on the rows, so that moving a step asks for nothing. */
export function essenceOf(pipeline: Pipeline): Pipeline {
  return { ...pipeline, layout: undefined, description: undefined };
}

export function useSubject(): Subject {
  const path = useDocument((state) => state.path);
  const pipeline = useDocument(useShallow((state) => essenceOf(state.pipeline)));
  const parameters = useParameterValues();
  const environment = useEnvironment();
  return useMemo(() => ({ pipeline, path, parameters, environment }), [pipeline, path, parameters, environment]);
}

export function currentSubject(): Subject {
  const { pipeline, path } = useDocument.getState();
  return {
    pipeline: essenceOf(pipeline),
    path,
    parameters: currentParameterValues(),
    environment: currentEnvironment(),
  };
}
