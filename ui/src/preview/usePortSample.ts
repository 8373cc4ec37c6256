import { useCallback, useState } from "react";
import { call } from "../backend/call";
import { useAnswer } from "../backend/useAnswer";
import { formatSource, type Source } from "../document/hops";
import { useSubject } from "../document/subject";
import { useOutline } from "../problems/outline";

interface Options {
  /** A preview stops the earlier one of its pane. */
  pane: string;
  rows: number;
  /** The step that these rows enter. Edits to it cannot change them, so its source is not read again for each. */
  entering?: string;
}

/** The first rows on a port, which follow the document's edits. */
export function usePortSample(source: Source | undefined, { pane, rows, entering }: Options) {
  const latest = useSubject();
  const pinned = useOutline((outline) => outline.pinned.join());
  const steps = latest.pipeline.steps.filter(({ name }) => name !== entering);
  const key = JSON.stringify([
    latest.path,
    latest.parameters,
    latest.environment,
    latest.engine,
    { ...latest.pipeline, steps },
    pinned,
  ]);
  const [held, setHeld] = useState({ key, subject: latest });
  if (held.key !== key) setHeld({ key, subject: latest });
  const step = source && formatSource(source);
  return useAnswer(
    useCallback(
      async () => (step === undefined ? undefined : call("preview", { subject: held.subject, step, rows, pane })),
      [held, step, rows, pane],
    ),
  );
}
