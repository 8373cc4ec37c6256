import { useText } from "../i18n/language";
import { useDocument } from "./store";

/** The texts that speak of steps in a pipeline, and of actions in a workflow. */
export function useKindText() {
  return useText().kinds[useDocument((state) => state.kind)];
}
