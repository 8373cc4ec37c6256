// How far earlier runs of each pipeline got: its watermarks, and a copy that was cut short.

import { useEffect } from "react";
import { call } from "../backend/call";
import { useDocument } from "../document/store";
import { currentDrawn, pipelineSubject, useSubject } from "../document/subject";
import type { Pipeline, Progress } from "../generated/api";
import { KAFKA_INPUT } from "../kafka/types";
import { refreshProject, useProject } from "../project/store";
import { perDocument } from "../runs/perDocument";
import { isRunning, useRun } from "../runs/store";

const PAUSE_MS = 200;
const NONE: Progress = { watermarks: [] };

const known = perDocument<Progress & { environment?: string }>(NONE);

export const useProgress = known.useActive;

/** Asking plans the pipeline a second time, which most pipelines can be spared. */
function keepsProgress({ restore, steps }: Pipeline): boolean {
  return restore !== undefined || steps.some((step) => step.incremental !== undefined || step.type === KAFKA_INPUT);
}

/** Asks again after each pause in editing, each commit and each run. */
export function useContinuousProgress(): void {
  const kind = useDocument((state) => state.kind);
  const subject = useSubject();
  const tree = useProject((state) => state.tree);
  const commits = useRun((state) => state.run?.report.commits);
  const running = useRun(isRunning);

  useEffect(() => {
    const { path, environment } = subject;
    if (path === undefined) return;
    const last = known.get(path);
    const keeps = kind === "pipeline" && keepsProgress(subject.pipeline);
    if (last !== NONE && (!keeps || last.environment !== environment)) known.set(path, NONE);
    // A copy under way is not an interrupted one, and must not look like one in the moment after it ends.
    else if (running && last.interrupted) known.set(path, { ...last, interrupted: undefined });
    if (!keeps) return;
    let current = true;
    const timer = setTimeout(() => {
      void call("progress", { subject })
        // The check reports what is wrong with the pipeline.
        .catch(() => NONE)
        .then(({ watermarks, interrupted }) => {
          if (current) known.set(path, { environment, watermarks, interrupted: running ? undefined : interrupted });
        });
    }, PAUSE_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [kind, subject, tree, commits, running]);
}

/** Without a value, the next run starts from the beginning. */
export async function setWatermark(step: string, value: string | undefined): Promise<void> {
  const subject = pipelineSubject(currentDrawn());
  await call("set_watermark", { subject, step, value });
  const { path, environment } = subject;
  if (path !== undefined) known.set(path, { environment, ...(await call("progress", { subject })) });
  // The preview shows the rows after the watermark.
  await refreshProject();
}
