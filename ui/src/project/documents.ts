// Opening, creating and saving. Nothing here replaces the open document before its edits are saved or given up.

import { call } from "../backend/call";
import { pickProject } from "../backend/desktop";
import { problemsOf } from "../backend/failure";
import { loadCatalog } from "../catalog/store";
import { forgetListings } from "../connections/listings";
import { ask } from "../controls/Dialog";
import { applyPendingText } from "../controls/focus";
import { dismissNotice } from "../controls/Notices";
import {
  EMPTY_DRAWING,
  fromPipeline,
  fromWorkflow,
  toPipeline,
  toWorkflow,
  type Drawing,
  type Kind,
} from "../document/drawing";
import { forgetParameterValues } from "../document/parameters";
import { closeDocument, isDirty, markSaved, showDocument, useDocument } from "../document/store";
import { resetHistory } from "../history/store";
import { currentText } from "../i18n/language";
import { closeTable } from "../preview/table";
import { reportFailure } from "../problems/report";
import { forgetRun, isRunning, useRun } from "../runs/store";
import { documentName, kindOf } from "./paths";
import { refreshProject, setNaming, useProject } from "./store";

let latestLoad = 0;
/** Saves go out one at a time, so that the last one asked for is the one left on disk. */
let lastSave = Promise.resolve(true);

async function read(path: string): Promise<Drawing> {
  return kindOf(path) === "workflow"
    ? fromWorkflow(await call("open_workflow", { path }))
    : fromPipeline(await call("open", { path }));
}

function write(path: string, drawing: Drawing, create?: boolean): Promise<null> {
  return kindOf(path) === "workflow"
    ? call("save_workflow", { path, workflow: toWorkflow(drawing), create })
    : call("save", { path, pipeline: toPipeline(drawing), create });
}

export async function loadProject(): Promise<void> {
  try {
    const [tree] = await Promise.all([refreshProject(), loadCatalog()]);
    useProject.setState({ failure: undefined });
    if (tree.documents[0] !== undefined) await load(tree.documents[0]);
  } catch (thrown) {
    useProject.setState({ failure: { problems: problemsOf(thrown) } });
  }
  useProject.setState({ ready: true });
}

async function load(path: string): Promise<void> {
  const ticket = ++latestLoad;
  try {
    const drawing = await read(path);
    if (ticket !== latestLoad) return;
    showDocument(path, drawing);
    useProject.setState({ failure: undefined });
  } catch (thrown) {
    if (ticket !== latestLoad) return;
    closeDocument();
    useProject.setState({ failure: { path, problems: problemsOf(thrown) } });
  }
  closeTable();
}

export async function openDocument(path: string): Promise<void> {
  if (path !== useDocument.getState().path && (await mayLeaveDocument())) await load(path);
}

export async function askForNewDocument(kind: Kind): Promise<void> {
  if (await mayLeaveDocument()) setNaming(kind);
}

/** Creates an empty document and opens it. Rejects if the file exists. */
export async function createDocument(path: string): Promise<void> {
  await write(path, EMPTY_DRAWING, true);
  await Promise.all([refreshProject(), load(path)]);
}

/** False if the document could not be saved, which the user has then been told. */
export function saveDocument(): Promise<boolean> {
  applyPendingText();
  const state = useDocument.getState();
  const { path, drawing } = state;
  if (path === undefined || !isDirty(state)) return lastSave.then(() => true);
  lastSave = lastSave.then(async () => {
    try {
      await write(path, drawing);
      markSaved(path, drawing);
      dismissNotice();
      return true;
    } catch (thrown) {
      reportFailure(thrown);
      return false;
    }
  });
  return lastSave;
}

async function mayLeaveDocument(): Promise<boolean> {
  applyPendingText();
  await lastSave;
  const state = useDocument.getState();
  if (state.path === undefined || !isDirty(state)) return true;
  const text = currentText();
  const answer = await ask({
    title: text.project.unsavedTitle(documentName(state.path)),
    body: text.project.unsavedBody,
    answers: [
      { value: "discard", label: text.project.discard },
      { value: "save", label: text.toolbar.save },
    ],
  });
  return answer === "save" ? saveDocument() : answer === "discard";
}

/** Asks about a run under way and about unsaved edits. */
export async function mayLeaveProject(): Promise<boolean> {
  if (isRunning(useRun.getState())) {
    const { runningTitle, runningBody, stopAndLeave } = currentText().project;
    const answers = [{ value: "leave", label: stopAndLeave }];
    if (!(await ask({ title: runningTitle, body: runningBody, answers }))) return false;
  }
  return mayLeaveDocument();
}

export async function switchProject(): Promise<void> {
  if (!(await mayLeaveProject()) || !(await pickProject(currentText().project.openFolder))) return;
  useProject.setState({ ready: false });
  closeDocument();
  closeTable();
  forgetRun();
  resetHistory();
  forgetListings();
  forgetParameterValues();
  await loadProject();
}
