import { createContext, use, type ReactNode } from "react";
import { createPortal } from "react-dom";

export const ToolSlot = createContext<HTMLElement | null>(null);

/** Puts a pane's own controls beside the dock's tabs. */
export function PaneTools({ children }: { children: ReactNode }) {
  const slot = use(ToolSlot);
  return slot && createPortal(children, slot);
}
