import { chooseBadRows } from "../bad-rows/show";
import type { Report } from "../generated/api";
import { useText } from "../i18n/language";

/** What a run has done beyond its counts: what it committed, how far it read, and where its bad rows went. */
export function Outcome({ report, isStream }: { report: Report; isStream: boolean }) {
  const text = useText().runs;
  const { status, commits, locations, bad_row_files: files } = report;
  // Being stopped is how a stream ends.
  const fellShort = status === "failed" || (status === "cancelled" && !isStream);
  return (
    <ul className="outcome">
      {fellShort && commits > 0 && <li className="changed">{text.partlyCommitted(commits)}</li>}
      {!fellShort && commits > (status === "done" ? 1 : 0) && <li>{text.commits(commits)}</li>}
      {locations.map(({ step, start, end }) => (
        <li key={step} data-location={step}>
          <strong>{step}</strong>
          <span>{text.startLocation}</span>
          {start === undefined ? <em>{text.beginning}</em> : <code>{start}</code>}
          <span>{text.endLocation}</span>
          {end === undefined ? <em>{text.noLocation}</em> : <code>{end}</code>}
        </li>
      ))}
      {files.length > 0 && (
        <li>
          <button type="button" className="link-button" onClick={() => chooseBadRows({})}>
            {text.showBadRows}
          </button>
        </li>
      )}
    </ul>
  );
}
