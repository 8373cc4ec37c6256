import { BaseEdge, EdgeLabelRenderer, getBezierPath, getSmoothStepPath, type EdgeProps } from "@xyflow/react";
import { Ban, Plus, Power, Trash } from "lucide-react";
import { memo, type MouseEvent } from "react";
import { lookUp } from "../backend/records";
import { IconButton } from "../controls/IconButton";
import { toggleHops } from "../document/actions";
import { remove } from "../document/edits";
import { MAIN_PORT, type Hop } from "../document/hops";
import { edit } from "../document/store";
import { useText } from "../i18n/language";
import { formatCount, formatShortCount } from "../i18n/numbers";
import { useLineage } from "../lineage/store";
import { useOutline } from "../problems/outline";
import { useCurrentReport } from "../runs/store";
import { detourPath } from "./detour";
import type { HopEdge } from "./graph";
import { useAimedHop } from "./insertion";
import { openQuickAdd } from "./popups";

const NEARLY_FULL = 0.8;

const at = (x: number, y: number) => ({ transform: `translate(-50%, -50%) translate(${x}px, ${y}px)` });

/** Hops into one step end side by side. */
function endOffset(slot: number, count: number): number {
  return (slot - (count - 1) / 2) * Math.min(24, 48 / count);
}

function Line({ data, selected, ...ends }: EdgeProps<HopEdge>) {
  const hop = data?.hop;
  const isAimedAt = useAimedHop((id) => id === ends.id);
  const isTraced = useLineage((lineage) => [ends.source, ends.target].every((step) => lookUp(lineage, step)));
  const isOff = useOutline((outline) => outline.off.includes(ends.source));
  if (!hop) return null;
  const { slot, lane } = data;
  const numbered = slot !== undefined;
  const targetX = ends.targetX - (numbered ? 8 : 0);
  const targetY = ends.targetY + (numbered ? endOffset(slot, hop.inputCount) : 0);
  const line = { ...ends, targetX, targetY };
  const isMain = hop.from.port === MAIN_PORT;
  // A curve from a port below a step would cut back through the step.
  const direct = isMain ? getBezierPath(line) : getSmoothStepPath({ ...line, borderRadius: 12, offset: 16 });
  const [path, x, y] = lane === undefined ? direct : detourPath(line, lane, isMain);
  return (
    <>
      <BaseEdge
        path={path}
        className="hop"
        data-port={hop.from.port}
        data-disabled={hop.from.disabled}
        data-off={isOff || undefined}
        data-traced={(isTraced && !hop.from.disabled) || undefined}
        data-aimed={isAimedAt || undefined}
      />
      {lane !== undefined && targetX < ends.sourceX && (
        <path className="hop-arrow" data-port={hop.from.port} d={`M${x + 4} ${y - 5}l-9 5l9 5z`} />
      )}
      <EdgeLabelRenderer>
        {numbered && (
          <span className="hop-order" style={at(ends.targetX - 3, targetY)}>
            {hop.index + 1}
          </span>
        )}
        <div className="hop-label" style={at(x, y)}>
          {selected ? <HopTools hop={hop} /> : hop.from.disabled ? <OffMark /> : <HopFigures hop={hop} />}
        </div>
      </EdgeLabelRenderer>
    </>
  );
}

export const HopLine = memo(Line);

function OffMark() {
  return <Ban size={13} className="hop-off" role="img" aria-label={useText().canvas.hopOff} />;
}

function HopTools({ hop }: { hop: Hop }) {
  const text = useText().canvas;
  // The button goes with the selection, and would take the focus along.
  const keepFocus = (event: MouseEvent) => event.preventDefault();
  return (
    <div className="hop-tools nopan" onMouseDown={keepFocus}>
      <IconButton icon={Plus} label={text.insertStep} onClick={() => openQuickAdd({ hop })} />
      <IconButton
        icon={hop.from.disabled ? Power : Ban}
        label={hop.from.disabled ? text.enableHop : text.disableHop}
        onClick={() => toggleHops([hop])}
      />
      <IconButton
        icon={Trash}
        label={text.deleteHop}
        onClick={() => edit((drawing) => remove(drawing, [], [hop.id]))}
      />
    </div>
  );
}

/** The rows so far and, during a run, their mean rate and the fill of the queue before the target. */
function HopFigures({ hop }: { hop: Hop }) {
  const text = useText();
  const metrics = useCurrentReport((report) =>
    report?.hops.find(({ from, port, to }) => from === hop.from.step && port === hop.from.port && to === hop.to),
  );
  const elapsed = useCurrentReport((report) =>
    report?.status === "running" && report.steps.find(({ name }) => name === hop.from.step)?.state === "running"
      ? report.elapsed_ms
      : 0,
  );
  if (!metrics) return null;
  const { rows, queue } = metrics;
  return (
    <>
      <span className="hop-count" data-to={hop.to} title={formatCount(rows)}>
        {formatShortCount(rows, text.locale)}
      </span>
      {elapsed > 0 && rows > 0 && (
        <span className="hop-rate">{text.canvas.rate(formatShortCount((rows * 1000) / elapsed, text.locale))}</span>
      )}
      {queue !== undefined && (
        <span
          className="hop-queue"
          role="meter"
          aria-label={text.canvas.queue}
          aria-valuenow={Math.round(queue * 100)}
          title={`${text.canvas.queue}: ${Math.round(queue * 100)}%`}
          data-full={queue >= NEARLY_FULL || undefined}
        >
          <i style={{ width: `${queue * 100}%` }} />
        </span>
      )}
    </>
  );
}
