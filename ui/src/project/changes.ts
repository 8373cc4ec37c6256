// Follows what other programs, such as git, do to the project. Edits give way only when the user says so.

import { call } from "../backend/call";
import { Failure } from "../backend/failure";
import { sleep } from "../backend/polling";
import { lookUp } from "../backend/records";
import { notify } from "../controls/Notices";
import { redrawn } from "../document/store";
import { currentText } from "../i18n/language";
import { reportFailure } from "../problems/report";
import { inTurn, readTab } from "./files";
import { documentName } from "./paths";
import { useProject } from "./store";
import { findTab, hasEdits, updateTab, useTabs, type Tab } from "./tabs";

const TABS_PAUSE_MS = 1000;
const TREE_PAUSE_MS = 2000;
/** A look is followed by a pause at least this many times as long, so that a large project costs little. */
const IDLE_FACTOR = 20;

function adopt(read: Tab): void {
  const before = findTab(read.path)?.document;
  const saved = read.document?.drawing;
  const document = before && saved ? { ...redrawn(before, saved), saved } : read.document;
  updateTab(read.path, { ...read, document, isRecovered: false });
}

/** Shows the file as it is on disk. Undo brings the edits back, and they stay if the file cannot be read. */
export async function loadFile(path: string): Promise<void> {
  const read = await readTab(path);
  if (read.failure && hasEdits(findTab(path))) reportFailure(new Failure(read.failure));
  else adopt(read);
}

/** Settles a clash for the edits, so that the next save replaces the file without asking. */
export function keepEdits({ path, found, document }: Tab): void {
  // No drawing in the history matches the file any more.
  const unsaved = document && { ...document, saved: { ...document.saved } };
  updateTab(path, { stamp: found, document: unsaved, isRecovered: false });
}

async function lookAtTabs(): Promise<void> {
  const paths = useTabs.getState().tabs.map(({ path }) => path);
  if (paths.length === 0) return;
  const stamps = await call("stamps", { paths });
  for (const path of paths) {
    const found = lookUp(stamps, path) ?? null;
    const tab = findTab(path);
    if (!tab) continue;
    if (found === null || found === tab.stamp || hasEdits(tab)) {
      if (found !== tab.found) updateTab(path, { found });
      continue;
    }
    const read = await readTab(path);
    // The user may have begun to edit meanwhile.
    if (hasEdits(findTab(path))) continue;
    adopt(read);
    const isOnShow = tab.document && read.document && path === useTabs.getState().front;
    if (isOnShow) notify(currentText().project.file.reloaded(documentName(path)));
  }
}

/** A new tree sets off checks and previews, so one that says nothing new is dropped. */
async function lookAtTree(): Promise<void> {
  const before = useProject.getState().tree;
  const tree = await call("project", {});
  const isNews = useProject.getState().tree === before && JSON.stringify(tree) !== JSON.stringify(before);
  if (isNews) useProject.setState({ tree });
}

async function repeat(look: () => Promise<void>, pause: number): Promise<never> {
  for (let took = 0; ;) {
    await sleep(Math.min(Math.max(pause, took * IDLE_FACTOR), pause * 5));
    const start = performance.now();
    // Nobody asked for this look, so its failure is left for the user's next action to report.
    if (!document.hidden) await look().catch(() => undefined);
    took = performance.now() - start;
  }
}

export function followChanges(): void {
  void repeat(() => inTurn(lookAtTabs), TABS_PAUSE_MS);
  void repeat(lookAtTree, TREE_PAUSE_MS);
}
