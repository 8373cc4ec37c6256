import type { RunRecord } from "../generated/api";
import { useText } from "../i18n/language";
import { formatDuration } from "../i18n/numbers";
import { StateIcon } from "./StateIcon";

export function StatusIcon({ status }: Pick<RunRecord, "status">) {
  return <StateIcon state={status === "invalid" ? "failed" : status === "cancelled" ? "stopped" : status} />;
}

export function hasStarted({ status }: Pick<RunRecord, "status">): boolean {
  return status !== "invalid" && status !== "skipped";
}

/** `words` replace those of a real run. */
export function RunStatus({
  run,
  words,
}: {
  run: Pick<RunRecord, "status" | "elapsed_ms">;
  words?: Partial<Record<RunRecord["status"], string>>;
}) {
  const text = useText().runs;
  return (
    <>
      <span className="run-status" role="status" data-status={run.status}>
        <StatusIcon status={run.status} />
        {words?.[run.status] ?? text.status[run.status]}
      </span>
      {hasStarted(run) && <span className="muted run-time">{formatDuration(run.elapsed_ms)}</span>}
    </>
  );
}
