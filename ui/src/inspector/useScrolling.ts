import { useEffect, useRef } from "react";
import { useReveal } from "../canvas/reveal";

const CONTROL = "input, select, textarea, [contenteditable]";
const INVALID = '[aria-invalid="true"], [data-invalid="true"] [contenteditable]';

/** The innermost setting on the path `at`. */
function settingAt(body: HTMLElement, at: string): HTMLElement | undefined {
  const all = [...body.querySelectorAll<HTMLElement>("[data-setting]")];
  return all.findLast(({ dataset }) => `${at}/`.startsWith(`${dataset.setting ?? ""}/`));
}

/** Scrolls to the top for each step, and puts the caret in the setting that a click on a problem asked for. */
export function useScrolling(step?: string) {
  const body = useRef<HTMLDivElement>(null);
  const request = useReveal((state) => state.request);
  useEffect(() => {
    body.current?.scrollTo({ top: 0 });
  }, [step]);
  useEffect(() => {
    if (!request) return;
    useReveal.setState({ request: undefined });
    const setting = body.current && request.at ? settingAt(body.current, request.at) : undefined;
    setting?.scrollIntoView({ block: "nearest" });
    (setting?.querySelector<HTMLElement>(INVALID) ?? setting?.querySelector<HTMLElement>(CONTROL))?.focus();
  }, [request]);
  return body;
}
