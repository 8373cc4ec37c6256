import { useCallback, useEffect } from "react";
import { call } from "../backend/call";
import { lookUp } from "../backend/records";
import { useAnswer } from "../backend/useAnswer";
import { revealStep } from "../canvas/reveal";
import type { Drawing } from "../document/drawing";
import { findStep, formatSource, type Source } from "../document/hops";
import { useDocument } from "../document/store";
import { useSubject } from "../document/subject";
import { useText } from "../i18n/language";
import { useLineage } from "./store";
import "./lineage.css";

/** The steps of a lineage that ends at `last`, each after those that feed it. */
function inOrder(lineage: Record<string, string[]>, drawing: Drawing, last: string): string[] {
  const seen = new Set<string>();
  function upTo(name: string): string[] {
    if (seen.has(name) || !lookUp(lineage, name)) return [];
    seen.add(name);
    return [...(findStep(drawing, name)?.inputs ?? []).flatMap(({ step }) => upTo(step)), name];
  }
  return upTo(last);
}

/** Names the steps that a field came through, and lights them on the canvas for as long as it is on show. */
export function FieldPath({ source, field }: { source: Source; field: string }) {
  const text = useText().preview.profile;
  const subject = useSubject();
  const drawing = useDocument((state) => state.drawing);
  const step = formatSource(source);
  const { answer } = useAnswer(useCallback(() => call("lineage", { subject, step, field }), [subject, step, field]));
  useEffect(() => {
    useLineage.setState(answer ?? {}, true);
    return () => useLineage.setState({}, true);
  }, [answer]);
  return (
    <ol className="field-path" aria-label={text.path}>
      {inOrder(answer ?? {}, drawing, source.step).map((name) => (
        <li key={name}>
          <button type="button" title={text.path} onClick={() => revealStep(name)}>
            {name} <code>{lookUp(answer, name)?.join(", ")}</code>
          </button>
        </li>
      ))}
    </ol>
  );
}
