/** The text control that has the focus, if one has. */
export function focusedTextControl(): HTMLElement | undefined {
  const element = document.activeElement;
  const takesText = element?.matches("input:not([type=checkbox]), textarea, [contenteditable=true]");
  return takesText ? (element as HTMLElement) : undefined;
}

/** Makes a control that applies its text on blur, such as a step's name, apply it now. */
export function applyPendingText(): void {
  const control = focusedTextControl();
  if (control?.hasAttribute("data-applies-on-blur")) control.blur();
}
