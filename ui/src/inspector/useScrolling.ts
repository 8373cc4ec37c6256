import { useEffect, useRef } from "react";
import { useReveal } from "../canvas/reveal";

/** Scrolls to the top for each step, and to the setting that a click on a problem asked for. */
export function useScrolling(step?: string) {
  const body = useRef<HTMLDivElement>(null);
  const request = useReveal((state) => state.request);
  useEffect(() => {
    body.current?.scrollTo({ top: 0 });
  }, [step]);
  useEffect(() => {
    if (!request) return;
    useReveal.setState({ request: undefined });
    const key = request.at?.split("/")[0];
    if (key) body.current?.querySelector(`[data-setting="${CSS.escape(key)}"]`)?.scrollIntoView({ block: "nearest" });
  }, [request]);
  return body;
}
