import type { ItemPlan } from "../generated/api";
import { useText } from "../i18n/language";

const DAY_MS = 86_400_000;
const LANES = 5;

type Period = ItemPlan["periods"][number];

const dayOf = (date: string) => Date.parse(date) / DAY_MS;
const dateOf = (day: number) => new Date(day * DAY_MS).toISOString().slice(0, 10);

/** Its first and its last day, with the year once. */
function nameOf([first, after]: Period): string {
  const last = dateOf(dayOf(after) - 1);
  return last === first ? first : `${first} – ${last.slice(0, 4) === first.slice(0, 4) ? last.slice(5) : last}`;
}

/** A lane for each period. Of many, those in the middle share one. */
export function Windows({ today, periods }: Pick<ItemPlan, "today" | "periods">) {
  const text = useText().aggregates;
  const days = periods.flat().map(dayOf);
  const [first, end, now] = [Math.min(...days), Math.max(...days), dayOf(today)];
  // A run long after a backfill would leave its periods no room.
  const showsRun = Math.max(now - end, first - now) <= Math.max(end - first, 31);
  const [from, to] = showsRun ? [Math.min(first, now), Math.max(end, now + 1)] : [first, end];
  const share = (count: number) => `${(100 * count) / (to - from)}%`;
  const alone = (period: Period) => ({ name: nameOf(period), held: [period] });
  const middle = { name: text.morePeriods(periods.length - 4), held: periods.slice(2, -2) };
  const lanes =
    periods.length <= LANES
      ? periods.map(alone)
      : [...periods.slice(0, 2).map(alone), middle, ...periods.slice(-2).map(alone)];
  return (
    <figure className="windows" aria-label={text.windows}>
      <ol>
        {lanes.map(({ name, held }, lane) => (
          <li key={lane}>
            <span>{name}</span>
            <svg aria-hidden>
              {held.map(([start, after], index) => (
                <rect
                  key={index}
                  y={4}
                  height={8}
                  x={share(dayOf(start) - from)}
                  width={share(dayOf(after) - dayOf(start))}
                />
              ))}
              {showsRun && <line x1={share(now + 0.5 - from)} x2={share(now + 0.5 - from)} y2="100%" />}
            </svg>
          </li>
        ))}
      </ol>
      <figcaption>
        <span>{text.periods(periods.length)}</span>
        <span className={showsRun ? "run-day" : undefined}>{text.runDay(today)}</span>
      </figcaption>
    </figure>
  );
}
