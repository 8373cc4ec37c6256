// What the History pane shows. It lasts while another pane is in front.

import { create } from "zustand";
import { showPane } from "../shell/panes";

export const HISTORY_POLL_MS = 1500;

interface HistoryView {
  scope: "project" | "document" | "schedule";
  schedule?: string;
  /** The run on show in place of the list. */
  run?: string;
}

export const useHistory = create<HistoryView>(() => ({ scope: "project" }));

export function showRunsOf(schedule: string): void {
  useHistory.setState({ scope: "schedule", schedule }, true);
  showPane("history");
}
