import type { Text } from "../i18n/texts";

/** Something that the user can do from the command palette, a menu or the keyboard. */
export interface Command {
  id: string;
  title: (text: Text) => string;
  /** Such as `Mod+Shift+Z`, where `Mod` is Ctrl or ⌘. */
  keys?: string[];
  /** Whether its keys work while the user is typing in a field. */
  whileTyping?: boolean;
  isEnabled?: () => boolean;
  run: () => unknown;
}
