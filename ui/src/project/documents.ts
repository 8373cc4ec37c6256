// Opening, creating, saving and closing. Nothing here drops edits, or another program's change, without asking.

import { call } from "../backend/call";
import { ask } from "../controls/Dialog";
import { applyPendingText } from "../controls/focus";
import { dismissNotice } from "../controls/Notices";
import type { Drawing } from "../document/drawing";
import { redrawn } from "../document/store";
import { currentText } from "../i18n/language";
import { reportFailure } from "../problems/report";
import { loadFile } from "./changes";
import { writeDrafts } from "./drafts";
import { inTurn, readTab, stampOf, write } from "./files";
import { documentName } from "./paths";
import { refreshProject } from "./store";
import { addTab, bringToFront, findTab, hasEdits, removeTab, updateTab, useTabs } from "./tabs";

let latestWanted: string | undefined;

/** Brings the document's tab to the front, opening one if it has none. */
export async function openDocument(path: string): Promise<void> {
  latestWanted = path;
  if (!findTab(path)) addTab(await readTab(path));
  if (path === latestWanted) bringToFront(path);
}

/** Creates a document and opens it. Rejects if the file exists. */
export async function createDocument(path: string, drawing: Drawing): Promise<void> {
  await write(path, drawing, true);
  await Promise.all([refreshProject(), openDocument(path)]);
}

async function mayOverwrite(path: string): Promise<boolean> {
  const text = currentText().project.file;
  const answer = await ask({
    title: text.overwriteTitle(documentName(path)),
    body: text.overwriteBody,
    answers: [
      { value: "overwrite", label: text.overwrite },
      { value: "load", label: text.load },
    ],
  });
  if (answer === "load") await loadFile(path);
  return answer === "overwrite";
}

async function save(path: string): Promise<boolean> {
  const tab = findTab(path);
  if (!tab?.document || (tab.found !== null && !hasEdits(tab))) return true;
  const saved = tab.document.drawing;
  const found = await stampOf(path);
  if (found !== null && found !== tab.stamp && !(await mayOverwrite(path))) return false;
  await write(path, saved);
  const stamp = await stampOf(path);
  const latest = findTab(path)?.document;
  const document = latest && { ...latest, saved, lastEdit: undefined };
  updateTab(path, { stamp, found: stamp, isRecovered: false, document });
  dismissNotice();
  await writeDrafts();
  return true;
}

/** False if the document was not saved, which the user then knows. */
export async function saveDocument(path = useTabs.getState().front): Promise<boolean> {
  applyPendingText();
  try {
    return path === undefined || (await inTurn(() => save(path)));
  } catch (thrown) {
    reportFailure(thrown);
    return false;
  }
}

export async function saveAll(): Promise<void> {
  applyPendingText();
  for (const { path } of useTabs.getState().tabs.filter(hasEdits)) if (!(await saveDocument(path))) return;
}

/** Shows a document that has edits and offers to save it. False if the user wants to stay. */
async function mayDrop(path: string): Promise<boolean> {
  applyPendingText();
  // A save may be under way.
  if (!(await inTurn(() => Promise.resolve(hasEdits(findTab(path)))))) return true;
  bringToFront(path);
  const text = currentText();
  const answer = await ask({
    title: text.project.unsavedTitle(documentName(path)),
    body: text.project.unsavedBody,
    answers: [
      { value: "discard", label: text.project.discard },
      { value: "save", label: text.toolbar.save },
    ],
  });
  return answer === "save" ? saveDocument(path) : answer === "discard";
}

export async function closeDocument(path = useTabs.getState().front): Promise<void> {
  if (path === undefined || !(await mayDrop(path))) return;
  removeTab(path);
  await writeDrafts();
}

export async function deleteDocument(path = useTabs.getState().front): Promise<void> {
  if (path === undefined) return;
  const { project, dialog } = currentText();
  const answers = [{ value: "delete", label: dialog.delete }];
  if (!(await ask({ title: project.deleteTitle(path), body: project.deleteBody, answers }))) return;
  await inTurn(() => call("delete_document", { path }));
  removeTab(path);
  await Promise.all([writeDrafts(), refreshProject()]);
}

/** Asks about each document with edits. If the user never cancels, no edits and no drafts are left. */
export async function settleEdits(): Promise<boolean> {
  for (const { path } of useTabs.getState().tabs) if (!(await mayDrop(path))) return false;
  for (const { path, document } of useTabs.getState().tabs.filter(hasEdits)) {
    updateTab(path, { document: redrawn(document, document.saved), isRecovered: false });
  }
  await writeDrafts();
  return true;
}
