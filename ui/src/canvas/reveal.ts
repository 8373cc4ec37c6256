// Requests from other panes to bring a step, one of its settings or a run control into view.

import { create } from "zustand";
import { findStep } from "../document/hops";
import { NOTHING, onlyStep, select, useDocument } from "../document/store";

export const useReveal = create<{ request?: { step?: string; at?: string } }>(() => ({}));

/** A name such as `caller/step` is on no canvas, and leads to the step that it lies within. */
export function revealStep(name: string, at?: string): void {
  const step = [name, name.replace(/\/.*/, "")].find((each) => findStep(useDocument.getState().drawing, each));
  if (step === undefined) return;
  select(onlyStep(step));
  useReveal.setState({ request: { step, at: step === name ? at : undefined } });
}

export function revealControl(at: string): void {
  select(NOTHING);
  useReveal.setState({ request: { at } });
}
