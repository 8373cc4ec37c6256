import type { Problem } from "../generated/api";
import { useText } from "../i18n/language";
import { ProblemNotes } from "../problems/ProblemList";

const MOST_SHOWN = 1000;

interface Props {
  title: string;
  /** What to say in place of no times. */
  empty: string;
  times: string[] | undefined;
  failure: Problem[] | undefined;
  loading: boolean;
}

export function TimeList({ title, empty, times = [], failure, loading }: Props) {
  const text = useText().schedules;
  return (
    <div className="setting">
      <span className="setting-title">{title}</span>
      <div className="time-list" aria-busy={loading}>
        <ProblemNotes problems={failure ?? []} />
        <ol aria-label={title}>
          {times.slice(0, MOST_SHOWN).map((time, index) => (
            <li key={index}>{time}</li>
          ))}
        </ol>
        {times.length > MOST_SHOWN && <p className="muted">{text.more(times.length - MOST_SHOWN)}</p>}
        {times.length === 0 && !failure && !loading && <p className="muted">{empty}</p>}
      </div>
    </div>
  );
}
