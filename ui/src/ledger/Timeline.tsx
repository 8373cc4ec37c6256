// The ledger's lines as bars over time. Only the lines in view are drawn, so a loop's length does not matter.

import { ScanSearch } from "lucide-react";
import { IconButton } from "../controls/IconButton";
import { formatParameters } from "../history/ParameterList";
import { useText } from "../i18n/language";
import { formatDuration, formatMoment } from "../i18n/numbers";
import { StateIcon } from "../runs/StateIcon";
import { hasEnded, stateOf, type Branch, type Ledger } from "./ledger";
import "../runs/chart.css";
import "./timeline.css";

const TICKS = [0, 0.25, 0.5, 0.75, 1];

/** In milliseconds since 1970. */
export interface Span {
  start: number;
  end: number;
}

function spanOf(branch: Branch, ledger: Ledger): Span | undefined {
  const { started_ms: start, elapsed_ms: elapsed } = branch.entry;
  const state = stateOf(branch, ledger);
  if (start === undefined || state === "pending") return undefined;
  return { start, end: state === "running" ? Math.max(start, ledger.readAt) : start + elapsed };
}

/** From the first start to the last end among these. */
export function spanOfAll(branches: Branch[], ledger: Ledger): Span {
  let [start, end] = [Infinity, 0];
  for (const branch of branches) {
    const span = spanOf(branch, ledger);
    if (span) [start, end] = [Math.min(start, span.start), Math.max(end, span.end)];
  }
  return start > end ? { start: 0, end: 0 } : { start, end };
}

interface HeadingsProps {
  axis: Span;
  /** The moment that the axis counts from. */
  origin: number;
  isZoomed: boolean;
  onZoom: (isZoomed: boolean) => void;
}

export function TimelineHeadings({ axis: { start, end }, origin, isZoomed, onZoom }: HeadingsProps) {
  const text = useText().ledger;
  return (
    <>
      <th data-column="mark" aria-label={text.columns.state} />
      <th data-column="time">{text.columns.time}</th>
      <th data-column="bar">
        <div className="time-axis">
          {end > start &&
            TICKS.map((share) => <span key={share}>{formatDuration(start - origin + (end - start) * share)}</span>)}
        </div>
      </th>
      <th data-column="tool">
        <IconButton icon={ScanSearch} label={text.zoom} aria-pressed={isZoomed} onClick={() => onZoom(!isZoomed)} />
      </th>
    </>
  );
}

export function TimelineCells({ branch, ledger, axis }: { branch: Branch; ledger: Ledger; axis: Span }) {
  const state = stateOf(branch, ledger);
  const span = spanOf(branch, ledger);
  const percent = (moment: number) =>
    Math.min(100, Math.max(0, ((moment - axis.start) / Math.max(1, axis.end - axis.start)) * 100));
  const facts = [
    span && formatMoment(new Date(span.start).toISOString()),
    formatParameters(branch.entry.parameters, branch.parent?.varying),
  ];
  return (
    <>
      <td data-column="mark">
        <StateIcon state={state} />
      </td>
      <td data-column="time">{hasEnded(state) && formatDuration(branch.entry.elapsed_ms)}</td>
      <td data-column="bar" title={facts.filter(Boolean).join("\n")}>
        <div className="time-track">
          {span && (
            <i style={{ left: `${percent(span.start)}%`, width: `${percent(span.end) - percent(span.start)}%` }} />
          )}
        </div>
      </td>
    </>
  );
}
