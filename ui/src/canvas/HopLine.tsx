import { BaseEdge, EdgeLabelRenderer, getBezierPath, type EdgeProps } from "@xyflow/react";
import { Trash } from "lucide-react";
import { memo } from "react";
import { IconButton } from "../controls/IconButton";
import { remove } from "../document/edits";
import type { Hop } from "../document/hops";
import { edit } from "../document/store";
import { useText } from "../i18n/language";
import { formatCount, formatShortCount } from "../i18n/numbers";
import { useCurrentReport } from "../runs/store";
import type { HopEdge } from "./graph";

const at = (x: number, y: number) => ({ transform: `translate(-50%, -50%) translate(${x}px, ${y}px)` });

/** Hops into one step end side by side, in the order of its inputs. */
function endOffset({ index, inputCount }: Hop): number {
  return (index - (inputCount - 1) / 2) * Math.min(24, 48 / inputCount);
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
  const targetY = ends.targetY + endOffset(hop);
  const [path, x, y] = getBezierPath({ ...ends, targetY });
  return (
    <>
      <BaseEdge path={path} className="hop" data-port={hop.from.port} />
      <EdgeLabelRenderer>
        {hop.inputCount > 1 && (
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
