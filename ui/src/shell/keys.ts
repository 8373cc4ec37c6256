// Keys are spelled as in `Mod+Shift+Z`, where `Mod` is Ctrl or ⌘.

const IS_MAC = navigator.userAgent.includes("Mac");

/** The keys that a tooltip or a hint names, besides the command that has them. */
export const KEYS = {
  save: "Mod+S",
  undo: "Mod+Z",
  redo: "Mod+Shift+Z",
  run: "Mod+Enter",
  commands: "Mod+K",
  shortcuts: "F1",
};

const CAPS: Partial<Record<string, string>> = {
  Mod: IS_MAC ? "⌘" : "Ctrl",
  Alt: IS_MAC ? "⌥" : "Alt",
  Escape: "Esc",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
};

/** The last part may itself be `+`. */
const partsOf = (keys: string) => keys.split(/\+(?!$)/);

export function keyCaps(keys: string): string[] {
  return partsOf(keys).map((part) => CAPS[part] ?? part);
}

export function keyName(keys: string): string {
  return keyCaps(keys).join(IS_MAC ? "" : "+");
}

/** With ⌥, or on a keyboard that is not Latin, a key types something other than its name. */
function pressedKey({ key, code }: KeyboardEvent): string {
  const onCap = /^(?:Key|Digit)(.)$/.exec(code)?.[1];
  return (onCap !== undefined && !/^[ -~]$/.test(key) ? onCap : key).toLowerCase();
}

export function isPressed(keys: string, event: KeyboardEvent): boolean {
  const parts = partsOf(keys);
  const key = parts.pop()?.toLowerCase() ?? "";
  // Which signs need Shift depends on the keyboard.
  const isSign = /^[^a-z0-9]$/.test(key);
  return (
    key === pressedKey(event) &&
    parts.includes("Mod") === (event.ctrlKey || event.metaKey) &&
    parts.includes("Alt") === event.altKey &&
    (isSign || parts.includes("Shift") === event.shiftKey)
  );
}
