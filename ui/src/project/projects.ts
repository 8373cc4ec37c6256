// Entering and leaving a project. A page shows one project for its whole life: another project gets a fresh page, so
// that no store can carry anything over.

import { isDesktop, knownProjects, openProject, openSamples } from "../backend/desktop";
import { problemsOf } from "../backend/failure";
import { loadCatalog } from "../catalog/store";
import { ask } from "../controls/Dialog";
import type { ProjectTree } from "../generated/api";
import { currentText } from "../i18n/language";
import { isImported, showImport } from "../imports/store";
import { reportFailure } from "../problems/report";
import { isAnyRunning } from "../runs/store";
import { followChanges } from "./changes";
import { openDocument, settleEdits } from "./documents";
import { keepWritingDrafts, readDrafts, withDraft, type Draft } from "./drafts";
import { readTab } from "./files";
import { refreshProject, useProject } from "./store";
import { addTab, bringToFront, keepRememberingTabs, rememberedTabs, type Remembered } from "./tabs";

/** Opens the tabs of last time and every document that has a draft. A first visit shows the first document. */
async function restoreTabs({ root, documents }: ProjectTree, drafts: ReadonlyMap<string, Draft>): Promise<void> {
  const last: Remembered = rememberedTabs(root) ?? { paths: drafts.size > 0 ? [] : documents.slice(0, 1) };
  const paths = new Set([...last.paths.filter((path) => documents.includes(path)), ...drafts.keys()]);
  const tabs = await Promise.all([...paths].map(async (path) => withDraft(await readTab(path), drafts.get(path))));
  const recovered = tabs.filter((tab) => tab.isRecovered);
  const candidates = recovered.length > 0 ? recovered : tabs;
  tabs.forEach(addTab);
  keepRememberingTabs(root);
  bringToFront((candidates.find((tab) => tab.path === last.front) ?? candidates[0])?.path);
}

async function openFile(path: string): Promise<void> {
  if (/\.(pipeline|workflow)\.yaml$/.test(path)) await openDocument(path);
  else if (await isImported(path)) showImport(path);
}

export async function loadProject(): Promise<void> {
  try {
    const known = isDesktop ? await knownProjects() : undefined;
    if (known) useProject.setState({ isChosen: known.is_chosen, recent: known.recent });
    if (useProject.getState().isChosen) {
      const [tree, drafts] = await Promise.all([refreshProject(), readDrafts(), loadCatalog()]);
      await restoreTabs(tree, drafts);
      keepWritingDrafts();
      followChanges();
      if (known?.file) await openFile(known.file).catch(reportFailure);
    }
  } catch (thrown) {
    useProject.setState({ failure: problemsOf(thrown) });
  }
  useProject.setState({ ready: true });
}

/** Asks about a run under way and about unsaved edits. */
export async function mayLeaveProject(): Promise<boolean> {
  if (isAnyRunning()) {
    const { runningTitle, runningBody, stopAndLeave } = currentText().project;
    const answers = [{ value: "leave", label: stopAndLeave }];
    if (!(await ask({ title: runningTitle, body: runningBody, answers }))) return false;
  }
  const { ready, failure } = useProject.getState();
  // Until its tabs are open, a project's drafts would look abandoned.
  return !ready || failure !== undefined || settleEdits();
}

async function leaveFor(open: () => Promise<boolean>): Promise<void> {
  try {
    if ((await mayLeaveProject()) && (await open())) location.reload();
  } catch (thrown) {
    reportFailure(thrown);
  }
}

/** Without `folder`, the user picks one. */
export function switchProject(folder?: string): Promise<void> {
  return leaveFor(() => openProject(currentText().project.start.openFolder, folder));
}

export function switchToSamples(): Promise<void> {
  return leaveFor(() => openSamples().then(() => true));
}
