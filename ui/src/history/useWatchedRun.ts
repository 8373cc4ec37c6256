import { useEffect, useMemo, useState } from "react";
import { call } from "../backend/call";
import { poll } from "../backend/polling";
import type { Problem, RunRecord } from "../generated/api";
import { LedgerReader, type Ledger } from "../ledger/ledger";
import { useProject } from "../project/store";
import { hasStarted } from "../runs/RunStatus";
import { SHOW_MS, useRuns } from "../runs/store";

export interface WatchedRun {
  record?: RunRecord;
  /** Only a workflow that started has one. */
  ledger?: Ledger;
  failure?: Problem[];
}

/** A piece of no more entries than this leaves no backlog. */
const CAUGHT_UP = 100;
const NOTHING: WatchedRun = {};

async function read(run: string, reader: LedgerReader): Promise<WatchedRun> {
  // The record comes first, so that the ledger of a run that has ended is whole.
  const record = await call("run_record", { run });
  if (!record.is_workflow || !hasStarted(record)) return { record };
  const live = record.status === "running";
  // A fast loop never lets its reader reach the end, and chasing it would take a core from the run.
  while ((await reader.readOn()) > (live ? CAUGHT_UP : 0));
  return { record, ledger: reader.snapshot(live) };
}

/** A run of the history, whoever started it. It is followed while it runs, and looked at again when it may have resumed. */
export function useWatchedRun(id: string | undefined): WatchedRun {
  const tree = useProject((state) => state.tree);
  const resumed = useRuns((all) => [...all.values()].find(({ run }) => run?.id === id)?.run?.started);
  const source = useMemo(() => (id === undefined ? undefined : { id, reader: new LedgerReader(id) }), [id]);
  const [seen, setSeen] = useState<{ id?: string; run: WatchedRun }>({ run: NOTHING });
  useEffect(() => {
    if (!source) return;
    const { id, reader } = source;
    return poll({
      ask: () => read(id, reader),
      show: (run) => {
        setSeen({ id, run });
        return run.record?.status === "running" ? SHOW_MS : undefined;
      },
      fail: (failure) => setSeen((last) => ({ id, run: { ...(last.id === id && last.run), failure } })),
    });
  }, [source, tree, resumed]);
  return seen.id === id ? seen.run : NOTHING;
}
