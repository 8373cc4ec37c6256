import { create } from "zustand";

type Overlay = "commands" | "shortcuts" | undefined;

/** The shell's own dialog that is open, if one is. */
export const useOverlay = create<{ overlay?: Overlay }>(() => ({}));

export function showOverlay(overlay: Overlay): void {
  useOverlay.setState({ overlay });
}
