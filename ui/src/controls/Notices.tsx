import { X } from "lucide-react";
import { useEffect, type ReactNode } from "react";
import { create } from "zustand";
import { useText } from "../i18n/language";
import { IconButton } from "./IconButton";

const SHOWN_MS = 5000;

const useNotice = create<{ notice?: { content: ReactNode; lasting: boolean } }>(() => ({}));

/** Shows a message over the window, in place of the one before. A lasting one stays until it is dismissed. */
export function notify(content: ReactNode, { lasting = false } = {}): void {
  useNotice.setState({ notice: { content, lasting } });
}

export function dismissNotice(): void {
  useNotice.setState({ notice: undefined });
}

export function Notices() {
  const text = useText();
  const notice = useNotice((state) => state.notice);
  useEffect(() => {
    if (!notice || notice.lasting) return;
    const timer = setTimeout(dismissNotice, SHOWN_MS);
    return () => clearTimeout(timer);
  }, [notice]);
  if (!notice) return null;
  return (
    <div className="notice" role="alert">
      <div>{notice.content}</div>
      <IconButton icon={X} label={text.dialog.dismiss} onClick={dismissNotice} />
    </div>
  );
}
