// The latest rehearsal of the open pipeline. Leaving the document stops it and forgets it.

import { create } from "zustand";
import { call } from "../backend/call";
import { problemsOf } from "../backend/failure";
import { applyPendingText } from "../controls/focus";
import { useDocument } from "../document/store";
import { currentDrawn, pipelineSubject, type Drawn } from "../document/subject";
import type { Report } from "../generated/api";
import { reportFailure } from "../problems/report";
import { STARTING } from "../runs/store";
import { showPane, usePane } from "../shell/panes";

export const useRehearsal = create<{ drawn?: Drawn; report?: Report }>(() => ({}));

export function isRehearsing({ report }: { report?: Report }): boolean {
  return report?.status === "running";
}

export async function rehearse(): Promise<void> {
  applyPendingText();
  const drawn = currentDrawn();
  useRehearsal.setState({ drawn, report: STARTING });
  showPane("rehearsal");
  const report = await call("rehearse", { subject: pipelineSubject(drawn) }).catch((thrown: unknown): Report => ({
    ...STARTING,
    status: "invalid",
    problems: problemsOf(thrown),
  }));
  if (useRehearsal.getState().drawn === drawn) useRehearsal.setState({ report });
}

export function stopRehearsal(): void {
  call("stop_rehearsal", {}).catch(reportFailure);
}

useDocument.subscribe(({ path }) => {
  const state = useRehearsal.getState();
  if (!state.drawn || state.drawn.path === path) return;
  if (isRehearsing(state)) stopRehearsal();
  useRehearsal.setState({}, true);
  if (usePane.getState() === "rehearsal") showPane("preview");
});
