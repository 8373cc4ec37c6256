// The parts of the window, as the keyboard moves between them and makes room for them.

import { createRef } from "react";
import type { PanelImperativeHandle } from "react-resizable-panels";

export const DOCK_SIZE = "40%";
const LARGE_DOCK_PERCENT = 78;

export const sidebarPanel = createRef<PanelImperativeHandle>();
export const dockPanel = createRef<PanelImperativeHandle>();

/** What may take the focus in each region, best first. */
const ENTRIES = {
  project: ['[aria-current="true"]', ".side-item", "button"],
  palette: ["input"],
  canvas: [".canvas", "button"],
  dock: ['[aria-selected="true"]'],
  settings: [":is(input, select, textarea, .cm-content):not(:disabled)", "button"],
};

export type Region = keyof typeof ENTRIES;
export const REGIONS = Object.keys(ENTRIES) as Region[];

export function entryOf(region: Region): HTMLElement | undefined {
  const element = document.querySelector(`[data-region="${region}"]`);
  return ENTRIES[region].map((selector) => element?.querySelector<HTMLElement>(selector)).find(Boolean) ?? undefined;
}

export function focusRegion(region: Region): void {
  if (region === "project" || region === "palette") sidebarPanel.current?.expand();
  entryOf(region)?.focus();
}

export function focusNextRegion(by: 1 | -1): void {
  const present = REGIONS.filter(entryOf);
  const current = document.activeElement?.closest<HTMLElement>("[data-region]")?.dataset.region;
  const next = present.at((present.findIndex((region) => region === current) + by) % present.length);
  if (next) focusRegion(next);
}

export function toggleSidebar(): void {
  const panel = sidebarPanel.current;
  if (panel?.isCollapsed()) panel.expand();
  else panel?.collapse();
}

export function toggleDock(): void {
  const panel = dockPanel.current;
  panel?.resize(panel.getSize().asPercentage < LARGE_DOCK_PERCENT - 10 ? `${LARGE_DOCK_PERCENT}%` : DOCK_SIZE);
}
