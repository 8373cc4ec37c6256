// What is compared between two runs: the same three figures for a pipeline's steps and for a workflow's actions.

import type { WatchedRun } from "./useWatchedRun";

export interface Figures {
  time: number;
  rows: number;
  bad: number;
}

/** By step, or by action over all of its rounds. A step on a cluster has none. */
export function figuresOf({ record, ledger }: WatchedRun): Map<string, Partial<Figures>> {
  const all = new Map<string, Partial<Figures>>();
  for (const step of record?.steps ?? [])
    all.set(step.name, step.is_uncounted ? {} : { time: step.busy_ms, rows: step.rows_out, bad: step.rows_bad });
  for (const { entry } of ledger?.actions ?? []) {
    const { time = 0, rows = 0, bad = 0 } = all.get(entry.action) ?? {};
    all.set(entry.action, { time: time + entry.elapsed_ms, rows: rows + entry.rows, bad: bad + entry.bad_rows });
  }
  return all;
}
