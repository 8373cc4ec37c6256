import { useLayoutEffect, useRef, type HTMLAttributes } from "react";
import { createPortal } from "react-dom";
import type { Point } from "../document/layout";
import { closePopup, openPopup } from "./popups";
import "./popups.css";

const MARGIN = 8;

/** A box at a point of the screen, kept inside the window. It closes on Escape, or when the focus leaves it. */
export function Floating({ screen, className, onKeyDown, ...rest }: { screen: Point } & HTMLAttributes<HTMLElement>) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!box.current) return;
    const { style, offsetWidth, offsetHeight } = box.current;
    style.left = `${Math.max(MARGIN, Math.min(screen.x, innerWidth - offsetWidth - MARGIN))}px`;
    style.top = `${Math.max(MARGIN, Math.min(screen.y, innerHeight - offsetHeight - MARGIN))}px`;
    (box.current.querySelector("input") ?? box.current).focus();
  }, [screen]);
  useLayoutEffect(() => {
    // The canvas swallows a press, so the focus alone would not tell of it.
    const onPress = ({ target }: PointerEvent) => {
      if (!box.current?.contains(target as Node)) closePopup();
    };
    window.addEventListener("pointerdown", onPress, { capture: true });
    return () => window.removeEventListener("pointerdown", onPress, { capture: true });
  }, []);
  return createPortal(
    <div
      ref={box}
      className={`canvas-popup ${className ?? ""}`}
      tabIndex={-1}
      onContextMenu={(event) => event.preventDefault()}
      onBlur={({ relatedTarget }) => {
        if (relatedTarget && !relatedTarget.closest(".canvas-popup")) openPopup(undefined);
      }}
      onKeyDown={(event) => {
        if (event.nativeEvent.isComposing) return;
        if (event.key !== "Escape" && event.key !== "Tab") return onKeyDown?.(event);
        event.preventDefault();
        closePopup();
      }}
      {...rest}
    />,
    document.body,
  );
}
