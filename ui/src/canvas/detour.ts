// A hop that leads to the left goes around the steps on its way: above them from a main port, below them from another.
// A hop from a port below a step passes between two rows if another step is in its way.

import type { Drawing } from "../document/drawing";
import { MAIN_PORT, type Hop } from "../document/hops";
import { positionOf, STEP_GAP, STEP_SIZE, type Point } from "../document/layout";

/** Leaves room for a step's counts above it, and for the names of its ports below. */
const CLEARANCE = 30;
const LANE_GAP = 10;
const STUB = 20;
const RADIUS = 10;

/** Whether a step covers the way from a port below `start`: down, and then right to `end`. */
function isBlocked(start: Point, end: Point, layout: Drawing["layout"]): boolean {
  return Object.values(layout ?? {}).some(({ x, y }) => {
    const isBelow = Math.abs(x - start.x) < STEP_SIZE.width && y > start.y && y <= end.y;
    return x < end.x && y > start.y && (isBelow || (x > start.x && Math.abs(y - end.y) < STEP_SIZE.height / 2));
  });
}

/** The height of the detour, or undefined for a hop that needs none. A longer one passes outside those it spans. */
export function laneOf(hop: Hop, hops: Hop[], layout: Drawing["layout"]): number | undefined {
  const endsOf = ({ from, to }: Hop) => [positionOf(layout, from.step), positionOf(layout, to)] as const;
  const isAbove = ({ from }: Hop) => from.port === MAIN_PORT;
  const [start, end] = endsOf(hop);
  if (end.x > start.x) {
    return !isAbove(hop) && isBlocked(start, end, layout) ? start.y + STEP_SIZE.height + STEP_GAP.y / 2 : undefined;
  }
  // A chain that wraps onto a lower row passes above that row.
  if (end.y - start.y >= STEP_SIZE.height + STEP_GAP.y) return end.y - STEP_GAP.y / 2;
  // To a step just below, it passes between the two.
  if (end.y - start.y > STEP_SIZE.height) return (start.y + STEP_SIZE.height + end.y) / 2;
  const spanned = hops.filter((other) => {
    const [from, to] = endsOf(other);
    const isInside = to.x <= from.x && to.x >= end.x && from.x <= start.x && from.x - to.x < start.x - end.x;
    return isInside && isAbove(other) === isAbove(hop);
  });
  const distance = CLEARANCE + spanned.length * LANE_GAP;
  return isAbove(hop) ? Math.min(start.y, end.y) - distance : Math.max(start.y, end.y) + STEP_SIZE.height + distance;
}

/** The point at most `RADIUS` from a corner, towards its neighbour. */
function nearCorner(corner: Point, neighbour: Point): string {
  const reach = (distance: number) => Math.sign(distance) * Math.min(RADIUS, Math.abs(distance) / 2);
  return `${corner.x + reach(neighbour.x - corner.x)} ${corner.y + reach(neighbour.y - corner.y)}`;
}

/** The path, and the middle of its lane. */
export function detourPath(
  { sourceX, sourceY, targetX, targetY }: Record<"sourceX" | "sourceY" | "targetX" | "targetY", number>,
  lane: number,
  fromMain: boolean,
): [string, number, number] {
  const [right, left] = [fromMain ? sourceX + STUB : sourceX, targetX - STUB];
  const points = [
    { x: sourceX, y: sourceY },
    { x: right, y: sourceY },
    { x: right, y: lane },
    { x: left, y: lane },
    { x: left, y: targetY },
    { x: targetX, y: targetY },
  ];
  const corners = points.map(
    (point, index) =>
      `L${nearCorner(point, points[index - 1] ?? point)}Q${point.x} ${point.y} ${nearCorner(point, points[index + 1] ?? point)}`,
  );
  return [`M${sourceX} ${sourceY}${corners.join("")}`, (left + right) / 2, lane];
}
