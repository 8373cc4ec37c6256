// The latest rehearsal of each pipeline. The backend has one at a time, so starting another stops it.

import { call } from "../backend/call";
import { problemsOf } from "../backend/failure";
import { applyPendingText } from "../controls/focus";
import { currentDrawn, pipelineSubject, type Drawn } from "../document/subject";
import type { Report } from "../generated/api";
import { reportFailure } from "../problems/report";
import { perDocument } from "../runs/perDocument";
import { STARTING } from "../runs/store";
import { showPane } from "../shell/panes";

const rehearsals = perDocument<{ drawn?: Drawn; report?: Report }>({});

export const useRehearsal = rehearsals.useActive;

export function isRehearsing({ report }: { report?: Report }): boolean {
  return report?.status === "running";
}

export async function rehearse(): Promise<void> {
  applyPendingText();
  const drawn = currentDrawn();
  const { path } = drawn;
  if (path === undefined) return;
  rehearsals.set(path, { drawn, report: STARTING });
  showPane("rehearsal");
  const report = await call("rehearse", { subject: pipelineSubject(drawn) }).catch((thrown: unknown): Report => ({
    ...STARTING,
    status: "invalid",
    problems: problemsOf(thrown),
  }));
  if (rehearsals.get(path).drawn === drawn) rehearsals.set(path, { drawn, report });
}

export function stopRehearsal(): void {
  call("stop_rehearsal", {}).catch(reportFailure);
}
