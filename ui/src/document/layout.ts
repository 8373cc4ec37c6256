import { graphlib, layout } from "@dagrejs/dagre";
import { lookUp } from "../backend/records";
import type { Drawing } from "./drawing";
import { moveSteps } from "./edits";
import { downstreamOf, hopsOf, MAIN_PORT, returningHops, type Hop } from "./hops";

export interface Point {
  x: number;
  y: number;
}

export const STEP_SIZE = { width: 152, height: 48 };
export const STEP_GAP = { x: 72, y: 48 };
/** From a step to the one that follows it. */
export const COLUMN = STEP_SIZE.width + STEP_GAP.x;
export const GRID = 8;

export function snap({ x, y }: Point): Point {
  return { x: Math.round(x / GRID) * GRID, y: Math.round(y / GRID) * GRID };
}

export function positionOf(positions: Drawing["layout"], name: string): Point {
  return lookUp(positions, name) ?? { x: 0, y: 0 };
}

/**
 * Lays all steps out in columns, from sources on the left to outputs on the right. Rows follow the document's order,
 * and what leaves by a side port goes below, where that port is. A hop that goes back has no say.
 */
export function arrange(drawing: Drawing): Drawing {
  const graph = new graphlib.Graph();
  const id = (name: string) => `step:${name}`;
  const isSide = (hop: Hop) => Number(hop.from.port !== MAIN_PORT);
  const returning = returningHops(drawing.steps);
  const hops = hopsOf(drawing.steps).filter((hop) => !returning.has(hop.id));
  graph.setGraph({ rankdir: "LR", align: "UL", ranksep: STEP_GAP.x, nodesep: STEP_GAP.y, edgesep: STEP_GAP.y });
  for (const step of drawing.steps) graph.setNode(id(step.name), { ...STEP_SIZE });
  for (const hop of hops.toSorted((a, b) => isSide(a) - isSide(b))) {
    graph.setEdge(id(hop.from.step), id(hop.to), {});
  }
  layout(graph, { disableOptimalOrderHeuristic: true, useDynamic: false });
  const positions = drawing.steps.map(({ name }) => {
    const centre = graph.node(id(name)) as Point;
    return [name, snap({ x: centre.x - STEP_SIZE.width / 2, y: centre.y - STEP_SIZE.height / 2 })] as const;
  });
  return moveSteps(drawing, clearHops(new Map(positions), hops));
}

/** A hop is drawn straight, so a step in the way of one that skips a column moves down, with those below it. */
function clearHops(positions: Map<string, Point>, hops: Hop[]): Map<string, Point> {
  const points = [...positions.values()];
  for (const hop of hops.filter(({ from }) => from.port === MAIN_PORT)) {
    const [start, end] = [positions.get(hop.from.step), positions.get(hop.to)];
    if (!start || !end) continue;
    const lineAt = (x: number) => start.y + ((end.y - start.y) * (x - start.x)) / (end.x - start.x);
    for (const { x, y } of points.filter((point) => point.x > start.x && point.x < end.x)) {
      if (Math.abs(y - lineAt(x)) >= STEP_SIZE.height) continue;
      for (const point of points) if (point.x === x && point.y >= y) point.y += STEP_SIZE.height + STEP_GAP.y;
    }
  }
  return positions;
}

/** Gives a position to each step that has none, and moves no other. */
export function withLayout(drawing: Drawing): Drawing {
  const missing = drawing.steps.filter((step) => !lookUp(drawing.layout, step.name));
  if (missing.length === 0) return drawing;
  const arranged = arrange(drawing);
  if (missing.length === drawing.steps.length) return arranged;
  return missing.reduce(
    (placed, { name }) => moveSteps(placed, new Map([[name, freeSpot(placed, positionOf(arranged.layout, name))]])),
    drawing,
  );
}

/** Moves each step that covers another down, just clear of it. Those of an imported job may: its own were smaller. */
export function withoutOverlaps(drawing: Drawing): Drawing {
  const placed: Point[] = [];
  const moves = new Map<string, Point>();
  for (const [name, { x, y }] of Object.entries(drawing.layout ?? {}).sort(([, a], [, b]) => a.y - b.y)) {
    const spot = { x, y };
    for (const other of placed.filter((each) => Math.abs(each.x - x) < STEP_SIZE.width).sort((a, b) => a.y - b.y)) {
      if (Math.abs(other.y - spot.y) < STEP_SIZE.height) spot.y = other.y + STEP_SIZE.height + STEP_GAP.y / 2;
    }
    placed.push(spot);
    if (spot.y !== y) moves.set(name, spot);
  }
  return moves.size > 0 ? moveSteps(drawing, moves) : drawing;
}

/** The first place at or below `wanted` that no step covers. For a group, `offsets` are its steps' from that place. */
export function freeSpot(drawing: Drawing, wanted: Point, offsets: Point[] = [{ x: 0, y: 0 }]): Point {
  const taken = Object.values(drawing.layout ?? {});
  const spot = snap(wanted);
  const covers = ({ x, y }: Point) =>
    offsets.some(
      (offset) =>
        Math.abs(x - spot.x - offset.x) < STEP_SIZE.width + GRID &&
        Math.abs(y - spot.y - offset.y) < STEP_SIZE.height + GRID,
    );
  while (taken.some(covers)) spot.y += STEP_SIZE.height + STEP_GAP.y;
  return spot;
}

/** Puts a step between the ends of a hop, and pushes what follows to the right as far as that needs. */
export function makeRoom(drawing: Drawing, name: string, hop: Hop): Drawing {
  const at = (step: string) => positionOf(drawing.layout, step);
  const [start, end] = [at(hop.from.step), at(hop.to)];
  if (end.x <= start.x) return drawing;
  const x = Math.max(start.x + COLUMN, Math.min(at(name).x, end.x - COLUMN));
  const y = hop.from.port === MAIN_PORT && start.y === end.y ? end.y : at(name).y;
  const push = Math.max(0, x + COLUMN - end.x);
  const pushed = [...downstreamOf(drawing, hop.to)]
    .filter((step) => at(step).x >= end.x)
    .map((step) => [step, { x: at(step).x + push, y: at(step).y }] as const);
  return moveSteps(drawing, new Map([...pushed, [name, { x, y }]]));
}
