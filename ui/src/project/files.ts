// Documents on disk.

import { call } from "../backend/call";
import { problemsOf } from "../backend/failure";
import { queue } from "../backend/queue";
import { lookUp } from "../backend/records";
import { fromPipeline, fromWorkflow, toPipeline, toWorkflow, type Drawing } from "../document/drawing";
import { freshDocument } from "../document/store";
import { kindOf } from "./paths";
import type { Stamp, Tab } from "./tabs";

/** Saves and looks at the disk take turns, so that a save is never taken for another program's change. */
export const inTurn = queue();

export async function stampOf(path: string): Promise<Stamp> {
  return lookUp(await call("stamps", { paths: [path] }), path) ?? null;
}

/** A tab for the file as it is now. */
export async function readTab(path: string): Promise<Tab> {
  let stamp: Stamp = null;
  try {
    // The stamp comes first, so that a change between the two is noticed later.
    stamp = await stampOf(path);
    const drawing =
      kindOf(path) === "workflow"
        ? fromWorkflow(await call("open_workflow", { path }))
        : fromPipeline(await call("open", { path }));
    return { path, stamp, found: stamp, document: freshDocument(path, drawing), failure: undefined };
  } catch (thrown) {
    return { path, stamp, found: stamp, document: undefined, failure: problemsOf(thrown) };
  }
}

export function write(path: string, drawing: Drawing, create?: boolean): Promise<null> {
  return kindOf(path) === "workflow"
    ? call("save_workflow", { path, workflow: toWorkflow(drawing), create })
    : call("save", { path, pipeline: toPipeline(drawing), create });
}
