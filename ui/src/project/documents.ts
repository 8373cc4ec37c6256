// Opening, creating and saving. Nothing here replaces the open document before its edits are saved or given up.

import { call } from "../backend/call";
import { pickProject } from "../backend/desktop";
import { problemsOf } from "../backend/failure";
import { loadCatalog } from "../catalog/store";
import { forgetListings } from "../connections/listings";
import { ask } from "../controls/Dialog";
import { applyPendingText } from "../controls/focus";
import { dismissNotice } from "../controls/Notices";
import { forgetParameterValues } from "../document/parameters";
import { closeDocument, EMPTY_PIPELINE, isDirty, markSaved, showDocument, useDocument } from "../document/store";
import { currentText } from "../i18n/language";
import { closeTable } from "../preview/table";
import { reportFailure } from "../problems/report";
import { forgetRun, isRunning, useRun } from "../runs/store";
import { documentName } from "./paths";
import { refreshProject, setNaming, useProject } from "./store";

let latestLoad = 0;
/** Saves go out one at a time, so that the last one asked for is the one left on disk. */
let lastSave = Promise.resolve(true);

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
    const pipeline = await call("open", { path });
    if (ticket !== latestLoad) return;
    showDocument(path, pipeline);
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

export async function askForNewDocument(): Promise<void> {
  if (await mayLeaveDocument()) setNaming(true);
}

/** Creates an empty pipeline and opens it. Rejects if the file exists. */
export async function createDocument(path: string): Promise<void> {
  await call("save", { path, pipeline: EMPTY_PIPELINE, create: true });
  await Promise.all([refreshProject(), load(path)]);
}

/** False if the document could not be saved, which the user has then been told. */
export function saveDocument(): Promise<boolean> {
  applyPendingText();
  const state = useDocument.getState();
  const { path, pipeline } = state;
  if (path === undefined || !isDirty(state)) return lastSave.then(() => true);
  lastSave = lastSave.then(async () => {
    try {
      await call("save", { path, pipeline });
      markSaved(path, pipeline);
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
  forgetListings();
  forgetParameterValues();
  await loadProject();
}
