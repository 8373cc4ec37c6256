// Ties the designer to the window that holds it, for as long as the page lives.

import { guardWindowClose, isDesktop, onFilesDropped } from "../backend/desktop";
import { addCaught } from "../canvas/sources";
import { loadCatalog } from "../catalog/store";
import { applyPendingText } from "../controls/focus";
import { isDirty, useDocument } from "../document/store";
import { currentText, useLanguage } from "../i18n/language";
import { reportFailure } from "../problems/report";
import { mayLeaveProject } from "../project/projects";
import { documentName } from "../project/paths";
import { refreshProject, useProject } from "../project/store";
import { hasEdits, useTabs } from "../project/tabs";
import { bindKeys, bindNativeMenus } from "./shortcuts";

export function attachToWindow(): void {
  bindKeys();

  // The language decides which regional forms of Chinese characters the font shows.
  document.documentElement.lang = currentText().locale;
  useLanguage.subscribe(() => {
    document.documentElement.lang = currentText().locale;
    if (useProject.getState().isChosen) loadCatalog().catch(reportFailure);
  });

  useDocument.subscribe((state) => {
    const name = state.path === undefined ? "" : `${documentName(state.path)} – `;
    document.title = `${isDirty(state) ? "● " : ""}${name}Samovar`;
  });

  // Files may have changed while another program had the focus.
  window.addEventListener("focus", () => {
    if (useProject.getState().tree) refreshProject().catch(reportFailure);
  });

  window.addEventListener("beforeunload", (event) => {
    applyPendingText();
    if (useTabs.getState().tabs.some(hasEdits)) event.preventDefault();
  });

  if (!isDesktop) return;
  bindNativeMenus();
  onFilesDropped((paths, screen) => void addCaught(paths, screen).catch(reportFailure)).catch(reportFailure);
  guardWindowClose(mayLeaveProject).catch(reportFailure);
  // The webview's own menu offers Back and Reload. Keep it only where it offers Copy and Paste.
  window.addEventListener("contextmenu", (event) => {
    const inText = event.target instanceof Element && event.target.closest("input, textarea, [contenteditable]");
    if (!inText && !getSelection()?.toString()) event.preventDefault();
  });
}
