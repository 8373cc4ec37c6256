// The open documents. The front tab's document is also in `useDocument`, and the two are kept the same, so the rest of
// the designer knows of one document only.

import { create } from "zustand";
import { applyPendingText } from "../controls/focus";
import { isDirty, NO_DOCUMENT, useDocument, type DocumentState } from "../document/store";
import type { Problem } from "../generated/api";
import { closeTable } from "../preview/table";
import { showPane, usePane, type Pane } from "../shell/panes";

/** A hash of a file, or null if there is no file. */
export type Stamp = string | null;

export interface Tab {
  path: string;
  /** Undefined if the file cannot be opened, and then `failure` says why. */
  document?: DocumentState;
  failure?: Problem[];
  /** The version of the file that the document stems from. */
  stamp: Stamp;
  /** The version last seen on disk. */
  found: Stamp;
  /** Whether its edits came from a draft, and the user has yet to take note. */
  isRecovered?: boolean;
  /** The dock's pane when the tab was last in front. */
  pane?: Pane;
}

interface Tabs {
  tabs: Tab[];
  /** Undefined while the start page is in front. */
  front?: string;
}

export const useTabs = create<Tabs>(() => ({ tabs: [] }));

export function findTab(path: string | undefined, { tabs }: Tabs = useTabs.getState()): Tab | undefined {
  return tabs.find((tab) => tab.path === path);
}

export function frontTab(state: Tabs = useTabs.getState()): Tab | undefined {
  return findTab(state.front, state);
}

export function hasEdits(tab: Tab | undefined): tab is Tab & { document: DocumentState } {
  return tab?.document !== undefined && isDirty(tab.document);
}

function showFrontDocument(): void {
  useDocument.setState(frontTab()?.document ?? NO_DOCUMENT, true);
}

export function updateTab(path: string, change: Partial<Tab>): void {
  useTabs.setState(({ tabs }) => ({ tabs: tabs.map((tab) => (tab.path === path ? { ...tab, ...change } : tab)) }));
  showFrontDocument();
}

useDocument.subscribe(() => {
  // Not the listener's argument, which is stale if an earlier listener has changed the document again.
  const document = useDocument.getState();
  const tab = findTab(document.path);
  if (tab && tab.document !== document) updateTab(tab.path, { document });
});

export function addTab(tab: Tab): void {
  if (!findTab(tab.path)) useTabs.setState(({ tabs }) => ({ tabs: [...tabs, tab] }));
}

export function bringToFront(path: string | undefined): void {
  const { front } = useTabs.getState();
  if (path === front) return;
  applyPendingText();
  if (front !== undefined) updateTab(front, { pane: usePane.getState() });
  useTabs.setState({ front: path });
  showFrontDocument();
  closeTable();
  const pane = path === undefined ? "preview" : findTab(path)?.pane;
  if (pane) showPane(pane);
}

export function removeTab(path: string): void {
  const { tabs, front } = useTabs.getState();
  const index = tabs.findIndex((tab) => tab.path === path);
  if (path === front) bringToFront((tabs[index + 1] ?? tabs[index - 1])?.path);
  useTabs.setState((state) => ({ tabs: state.tabs.filter((tab) => tab.path !== path) }));
}

export function turnTab(by: 1 | -1): void {
  const { tabs, front } = useTabs.getState();
  const index = tabs.findIndex((tab) => tab.path === front);
  bringToFront(tabs.at((index + by) % tabs.length)?.path);
}

export interface Remembered {
  paths: string[];
  front?: string;
}

const storageKey = (root: string) => `samovar.tabs:${root}`;

/** The tabs that this project last had. Undefined the first time. */
export function rememberedTabs(root: string): Remembered | undefined {
  const stored = localStorage.getItem(storageKey(root));
  return stored === null ? undefined : (JSON.parse(stored) as Remembered);
}

export function keepRememberingTabs(root: string): void {
  let last: string | undefined;
  useTabs.subscribe(({ tabs, front }) => {
    const now = JSON.stringify({ paths: tabs.map(({ path }) => path), front } satisfies Remembered);
    if (now !== last) localStorage.setItem(storageKey(root), now);
    last = now;
  });
}
