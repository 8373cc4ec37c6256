// The run that the open workflow shows: the one that this window started, or else its latest in the history.

import { useEffect, useLayoutEffect, useState } from "react";
import { create } from "zustand";
import { call } from "../backend/call";
import { poll } from "../backend/polling";
import { useDocument } from "../document/store";
import { HISTORY_POLL_MS } from "../history/store";
import { useWatchedRun, type WatchedRun } from "../history/useWatchedRun";
import { useProject } from "../project/store";
import { hasStarted } from "../runs/RunStatus";
import { useRun } from "../runs/store";

/** Enough to look past runs that a schedule skipped. */
const SEARCHED_RUNS = 20;

export const useLastRun = create<WatchedRun>(() => ({}));

export function useContinuousLastRun(): void {
  const document = useDocument(({ kind, path }) => (kind === "workflow" ? path : undefined));
  const tree = useProject((state) => state.tree);
  const own = useRun(({ run }) => (run?.path === document ? run?.id : undefined));
  const [latest, setLatest] = useState<{ document?: string; id?: string }>({});

  useEffect(() => {
    if (document === undefined) return;
    // The id outlives the window's run, so that the ledger stays while a start is refused.
    if (own !== undefined) {
      setLatest({ document, id: own });
      return;
    }
    return poll({
      ask: () => call("history", { document, limit: SEARCHED_RUNS }),
      show: (runs) => {
        setLatest({ document, id: runs.find(hasStarted)?.id });
        return HISTORY_POLL_MS;
      },
      // The History pane says what is wrong.
      fail: () => setLatest({}),
    });
  }, [document, own, tree]);

  const watched = useWatchedRun(own ?? (latest.document === document ? latest.id : undefined));
  // Before the next paint, so that no document shows the ledger of the one before.
  useLayoutEffect(() => useLastRun.setState(watched, true), [watched]);
}
