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
  const numbered = hop.inputCount > 1;
  const targetX = ends.targetX - (numbered ? 8 : 0);
  const targetY = ends.targetY + endOffset(data.slot, hop.inputCount);
  // A curve from a port below a step would cut back through the step.
  const [path, x, y] =
    hop.from.port === MAIN_PORT
      ? getBezierPath({ ...ends, targetX, targetY })
      : getSmoothStepPath({ ...ends, targetX, targetY, borderRadius: 12, offset: 16 });
  return (
    <>
      <BaseEdge path={path} className="hop" data-port={hop.from.port} />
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
            onClick={() => edit((pipeline) => remove(pipeline, [], [hop.id]))}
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
