import { create } from "zustand";

export type Pane = "preview" | "run" | "rehearsal" | "badRows" | "history" | "problems";

/** The pane that the dock under the canvas shows. */
export const usePane = create<Pane>(() => "preview");

export function showPane(pane: Pane): void {
  usePane.setState(pane, true);
}
