import { useEffect } from "react";
import { CANVAS_ID } from "../canvas/viewport";
import { focusedTextControl } from "../controls/focus";
import { deleteSelection } from "../document/actions";
import { redo, undo } from "../document/store";
import { requestRun } from "../progress/interruption";
import { saveDocument } from "../project/documents";

const MODIFIER = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl+";

export const SHORTCUT_NAMES = {
  save: `${MODIFIER}S`,
  undo: `${MODIFIER}Z`,
  redo: `${MODIFIER}Shift+Z`,
  run: `${MODIFIER}Enter`,
};

function actionFor(event: KeyboardEvent): (() => unknown) | undefined {
  const key = event.key.toLowerCase();
  if (!event.ctrlKey && !event.metaKey) {
    const focus = document.activeElement;
    const onCanvas = focus === document.body || focus?.closest(`#${CANVAS_ID}`);
    return onCanvas && (key === "delete" || key === "backspace") ? deleteSelection : undefined;
  }
  if (event.altKey) return undefined;
  if (key === "s") return saveDocument;
  if (key === "enter") return requestRun;
  // Text that is not part of the document, such as a search, keeps the browser's undo.
  if (focusedTextControl()?.hasAttribute("data-own-undo")) return undefined;
  if (key === "z") return event.shiftKey ? redo : undo;
  return key === "y" ? redo : undefined;
}

export function useShortcuts(): void {
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      const isBlocked =
        document.querySelector("dialog[open]") && !document.activeElement?.closest("[data-edits-document]");
      const action = event.isComposing || isBlocked ? undefined : actionFor(event);
      if (!action) return;
      event.preventDefault();
      event.stopPropagation();
      action();
    }
    window.addEventListener("keydown", onKeyDown, { capture: true });
    return () => window.removeEventListener("keydown", onKeyDown, { capture: true });
  }, []);
}
