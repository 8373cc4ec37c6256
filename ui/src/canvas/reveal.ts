// Requests from other panes to bring a step, one of its settings or a run control into view.

import { create } from "zustand";
import { findStep } from "../document/hops";
import { NOTHING, onlyStep, select, useDocument } from "../document/store";

export const useReveal = create<{ request?: { step?: string; at?: string } }>(() => ({}));

export function revealStep(step: string, at?: string): void {
  if (!findStep(useDocument.getState().drawing, step)) return;
  select(onlyStep(step));
  useReveal.setState({ request: { step, at } });
}

export function revealControl(at: string): void {
  select(NOTHING);
  useReveal.setState({ request: { at } });
}
