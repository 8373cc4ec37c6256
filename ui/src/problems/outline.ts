// The latest check of the open document: its problems, and the fields on every port.
// A step that cannot be planned keeps its last known fields, so that they are still offered while a name is half typed.

import { useEffect, useMemo } from "react";
import { create } from "zustand";
import { useShallow } from "zustand/react/shallow";
import { call } from "../backend/call";
import { problemsOf } from "../backend/failure";
import { lookUp } from "../backend/records";
import type { Source } from "../document/hops";
import { useDocument } from "../document/store";
import { pipelineSubject, useDrawn, workflowSubject, type Drawn } from "../document/subject";
import type { Field, Outline, Problem } from "../generated/api";
import { useProject } from "../project/store";
import { useCurrentReport } from "../runs/store";

/** The backend sends each distinct list of fields once. Here each port has its own. */
interface Checked extends Omit<Outline, "lists" | "steps"> {
  steps: Record<string, Record<string, Field[]>>;
}

const PATIENCE_MS = 500;
const UNCHECKED: Checked = {
  problems: [],
  steps: {},
  proposals: {},
  mappings: {},
  pinned: [],
  off: [],
  placements: {},
};

export const useOutline = create<Checked>(() => UNCHECKED);

const useRechecks = create(() => 0);

/** For a change that the document does not show, such as a pinned sample. */
export function checkAgain(): void {
  useRechecks.setState((count) => count + 1, true);
}

/** One at a time, since a check may wait for a database. Of the edits made meanwhile, only the last is checked. */
let lastCheck = Promise.resolve();

function unpacked({ lists, steps, ...rest }: Outline): Checked {
  const fieldsOf = (ports: Record<string, number>) =>
    Object.fromEntries(Object.entries(ports).map(([port, list]) => [port, lists[list] ?? []]));
  return { ...rest, steps: Object.fromEntries(Object.entries(steps).map(([step, ports]) => [step, fieldsOf(ports)])) };
}

async function check(drawn: Drawn): Promise<Checked> {
  if (drawn.kind === "pipeline") return unpacked(await call("check", { subject: pipelineSubject(drawn) }));
  return { ...UNCHECKED, ...(await call("check_workflow", { subject: workflowSubject(drawn) })) };
}

/** Checks the document again after each edit, and when the project's files or tables may have changed. */
export function useContinuousCheck(): void {
  const path = useDocument((state) => state.path);
  const drawn = useDrawn();
  const tree = useProject((state) => state.tree);
  const rechecks = useRechecks();

  useEffect(() => useOutline.setState(UNCHECKED), [path]);
  useEffect(() => {
    // An empty canvas says what to do next, and needs no error to say it again.
    if (drawn.drawing.steps.length === 0) {
      useOutline.setState(UNCHECKED);
      return;
    }
    let current = true;
    const isCurrent = () => current;
    // A server that does not answer must not hold up the edit that corrects its address.
    const turn = Promise.race([lastCheck, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
    lastCheck = turn.then(async () => {
      if (!isCurrent()) return;
      const outline = await check(drawn).catch((thrown: unknown) => ({ ...UNCHECKED, problems: problemsOf(thrown) }));
      if (isCurrent()) useOutline.setState((last) => ({ ...outline, steps: { ...last.steps, ...outline.steps } }));
    });
    return () => {
      current = false;
    };
  }, [path, drawn, tree, rechecks]);
}

export function fieldsAt(steps: Checked["steps"], { step, port }: Source): Field[] {
  return lookUp(lookUp(steps, step), port) ?? [];
}

/** The problems of the check, then those that only a run of this same document found. */
function useProblemsWhere(isWanted: (problem: Problem) => boolean): Problem[] {
  const checked = useOutline(useShallow(({ problems }) => problems.filter(isWanted)));
  const ran = useCurrentReport(useShallow((report) => report?.problems.filter(isWanted) ?? []));
  return useMemo(() => {
    const isNew = (problem: Problem) =>
      !checked.some((known) => known.step === problem.step && known.message === problem.message);
    return [...checked, ...ran.filter(isNew)];
  }, [checked, ran]);
}

export function useProblems(): Problem[] {
  return useProblemsWhere(() => true);
}

/** A check draws nothing again for a step that has none. */
export function useProblemsOf(step: string): Problem[] {
  return useProblemsWhere((problem) => problem.step === step);
}

export function worstSeverity(problems: Problem[]): Problem["severity"] | undefined {
  return problems.some((problem) => problem.severity === "error") ? "error" : problems[0]?.severity;
}
