// Requests from other panes to bring a step, and perhaps one of its settings, into view.

import { create } from "zustand";
import { findStep } from "../document/hops";
import { onlyStep, select, useDocument } from "../document/store";

export const useReveal = create<{ request?: { step: string; at?: string } }>(() => ({}));

export function revealStep(step: string, at?: string): void {
  if (!findStep(useDocument.getState().pipeline, step)) return;
  select(onlyStep(step));
  useReveal.setState({ request: { step, at } });
}
