import { BaseEdge, EdgeLabelRenderer, getBezierPath, getSmoothStepPath, type EdgeProps } from "@xyflow/react";
import { Trash } from "lucide-react";
import { memo } from "react";
import { IconButton } from "../controls/IconButton";
import { remove } from "../document/edits";
import { MAIN_PORT } from "../document/hops";
import { edit } from "../document/store";
import { useText } from "../i18n/language";
import { formatCount, formatShortCount } from "../i18n/numbers";
import { useCurrentReport } from "../runs/store";
import { detourPath } from "./detour";
import type { HopEdge } from "./graph";

const at = (x: number, y: number) => ({ transform: `translate(-50%, -50%) translate(${x}px, ${y}px)` });

/** Hops into one step end side by side. */
function endOffset(slot: number, count: number): number {
  return (slot - (count - 1) / 2) * Math.min(24, 48 / count);
}

export const HopLine = memo(function HopLine({ data, selected, ...ends }: EdgeProps<HopEdge>) {
  const text = useText();
  const hop = data?.hop;
  const rows = useCurrentReport(
    (report) =>
      report?.hops.find(({ from, port, to }) => from === hop?.from.step && port === hop.from.port && to === hop.to)
        ?.rows,
  );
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
      <BaseEdge path={path} className="hop" data-port={hop.from.port} />
      {lane !== undefined && targetX < ends.sourceX && (
        <path className="hop-arrow" data-port={hop.from.port} d={`M${x + 4} ${y - 5}l-9 5l9 5z`} />
      )}
      <EdgeLabelRenderer>
        {numbered && (
          <span className="hop-order" style={at(ends.targetX - 3, targetY)}>
            {hop.index + 1}
          </span>
        )}
        {selected ? (
          <IconButton
            icon={Trash}
            label={text.canvas.deleteHop}
            className="hop-delete nopan"
            style={at(x, y)}
            onClick={() => edit((drawing) => remove(drawing, [], [hop.id]))}
          />
        ) : (
          rows !== undefined && (
            <span className="hop-count" data-to={hop.to} title={formatCount(rows)} style={at(x, y)}>
              {formatShortCount(rows, text.locale)}
            </span>
          )
        )}
      </EdgeLabelRenderer>
    </>
  );
});
