import type { Report } from "../generated/api";
import { useText } from "../i18n/language";
import { formatDuration } from "../i18n/numbers";

/** An estimate from less than this would swing wildly. */
const LEAST = { ms: 1000, progress: 0.001 };

/** How much of its input a run has read, where the size is known. */
export function RunProgress({ report: { progress, elapsed_ms: elapsed } }: { report: Report }) {
  const text = useText().runs;
  if (progress === undefined) return null;
  const percent = Math.floor(progress * 100);
  const canTell = elapsed >= LEAST.ms && progress >= LEAST.progress;
  const seconds = Math.ceil((elapsed * (1 - progress)) / progress / 1000);
  const left = seconds < 60 ? `${seconds} s` : formatDuration(seconds * 1000);
  return (
    <div className="run-progress">
      <div role="progressbar" aria-label={text.progress} aria-valuenow={percent}>
        <i style={{ width: `${progress * 100}%` }} />
      </div>
      <strong>{percent}%</strong>
      <span className="muted">{progress >= 1 ? text.allRead : canTell && text.timeLeft(left)}</span>
    </div>
  );
}
