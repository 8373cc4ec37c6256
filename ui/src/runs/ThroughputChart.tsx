import { ChartSpline } from "lucide-react";
import { useState, type PointerEvent } from "react";
import { Placeholder } from "../controls/Placeholder";
import { useText } from "../i18n/language";
import { formatCount, formatDuration } from "../i18n/numbers";
import { ratesOf, type Moment, type Throughput } from "./throughput";
import "./chart.css";

const SERIES = ["read", "written"] as const;
const GRID = [0, 0.5, 1];

/** The least round number that is not below this one, and whose half is whole. */
function roundedUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return [2, 3, 4, 6, 8].map((lead) => lead * power).find((top) => top >= value && top % 2 === 0) ?? 10 * power;
}

export function ThroughputChart({ throughput, live }: { throughput: Throughput; live: boolean }) {
  const text = useText().runs;
  const [pointed, setPointed] = useState<number>();
  const rates = ratesOf(throughput);
  const [last, totals] = [rates.at(-1), throughput.moments.at(-1)];
  if (!last || !totals || rates.length < 2) {
    return <Placeholder icon={ChartSpline} title={live ? text.measuring : text.tooShort} />;
  }
  const top = roundedUp(Math.max(...rates.flatMap(({ read, written }) => [read, written])));
  const picked = pointed === undefined ? undefined : rates.find(({ at }) => at >= pointed * last.at);
  const average = { read: (totals.read * 1000) / totals.at, written: (totals.written * 1000) / totals.at };
  const shown = picked ?? (live ? last : average);
  const x = ({ at }: Moment) => ((at / last.at) * 100).toFixed(2);
  // The first rate holds from the start.
  const line = (key: (typeof SERIES)[number]) =>
    [...rates.slice(0, 1).map((first) => ({ ...first, at: 0 })), ...rates]
      .map((rate) => `${x(rate)},${(100 - (rate[key] / top) * 100).toFixed(2)}`)
      .join(" ");

  function point({ currentTarget, clientX }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPointed((clientX - left) / width);
  }

  return (
    <figure className="throughput">
      <figcaption>
        <span className="muted">{picked ? text.at(formatDuration(picked.at)) : live ? text.now : text.average}</span>
        {SERIES.map((key) => (
          <span key={key} data-series={key}>
            {text.series[key]} <strong>{formatCount(shown[key])}</strong> {text.rowsPerSecond}
          </span>
        ))}
      </figcaption>
      <div className="rate-axis">
        {GRID.map((share) => (
          <span key={share}>{formatCount(top * share)}</span>
        ))}
      </div>
      <svg
        viewBox="0 0 100 100"
        preserveAspectRatio="none"
        role="img"
        aria-label={text.views.throughput}
        onPointerMove={point}
        onPointerLeave={() => setPointed(undefined)}
      >
        {GRID.map((share) => (
          <line key={share} x2={100} y1={share * 100} y2={share * 100} />
        ))}
        {SERIES.map((key) => (
          <g key={key} data-series={key}>
            <polygon points={`0,100 ${line(key)} 100,100`} />
            <polyline points={line(key)} />
          </g>
        ))}
        {picked && <line className="pointed" x1={x(picked)} x2={x(picked)} y2={100} />}
      </svg>
      <div className="time-axis">
        {GRID.map((share) => (
          <span key={share}>{share === 0 ? 0 : formatDuration(last.at * share)}</span>
        ))}
      </div>
    </figure>
  );
}
