import { create } from "zustand";
import { useDocument } from "../document/store";

/** Until the user chooses, only a drawing of this many steps has a minimap. */
const MANY_STEPS = 12;

const useChoice = create<boolean | undefined>(() => undefined);

export function useHasMinimap(): boolean {
  const isLarge = useDocument((state) => state.drawing.steps.length >= MANY_STEPS);
  return useChoice() ?? isLarge;
}

export function toggleMinimap(): void {
  useChoice.setState((choice) => !(choice ?? useDocument.getState().drawing.steps.length >= MANY_STEPS), true);
}
