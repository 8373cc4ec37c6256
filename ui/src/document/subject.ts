// What the backend checks, previews and runs: the open document, with its parameter values, environment and engine.

import { useMemo } from "react";
import { useShallow } from "zustand/react/shallow";
import { currentEngine, useEngine } from "../engines/store";
import { currentEnvironment, useEnvironment } from "../environments/store";
import type { Subject, WorkflowSubject } from "../generated/api";
import { toPipeline, toWorkflow, type Drawing, type Kind } from "./drawing";
import { currentParameterValues, useParameterValues } from "./parameters";
import { useDocument } from "./store";

export interface Drawn extends Omit<Subject, "pipeline"> {
  kind: Kind;
  drawing: Drawing;
}

/** Leaves out what has no bearing on a run, so that moving a step asks for nothing. */
export function essenceOf(drawing: Drawing): Drawing {
  return { ...drawing, layout: undefined, notes: undefined, description: undefined };
}

export function useDrawn(): Drawn {
  const kind = useDocument((state) => state.kind);
  const path = useDocument((state) => state.path);
  const drawing = useDocument(useShallow((state) => essenceOf(state.drawing)));
  const parameters = useParameterValues();
  const environment = useEnvironment();
  const engine = useEngine();
  return useMemo(
    () => ({ kind, drawing, path, parameters, environment, engine }),
    [kind, drawing, path, parameters, environment, engine],
  );
}

export function currentDrawn(): Drawn {
  const { kind, drawing, path } = useDocument.getState();
  return {
    kind,
    drawing: essenceOf(drawing),
    path,
    parameters: currentParameterValues(),
    environment: currentEnvironment(),
    engine: currentEngine(),
  };
}

export function pipelineSubject({ drawing, path, parameters, environment, engine }: Drawn): Subject {
  return { pipeline: toPipeline(drawing), path, parameters, environment, engine };
}

export function workflowSubject({ drawing, path, parameters, environment, engine }: Drawn): WorkflowSubject {
  return { workflow: toWorkflow(drawing), path, parameters, environment, engine };
}

/** For the parts that only a pipeline has. */
export function useSubject(): Subject {
  const drawn = useDrawn();
  return useMemo(() => pipelineSubject(drawn), [drawn]);
}
