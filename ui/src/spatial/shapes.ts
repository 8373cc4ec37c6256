// The geometries in a sample's columns.

import { geoStream } from "d3-geo";
import type { Geometry } from "geojson";
import type { Sample } from "../generated/api";
import type { Text } from "../i18n/texts";
import { parseWkb } from "./wkb";

export type Bounds = [west: number, south: number, east: number, north: number];

export interface Shape {
  geometry: Geometry;
  /** How many points it has. A ring's last is its first, and does not count. */
  points: number;
  /** Undefined if it is empty. */
  bounds?: Bounds;
}

/** By row. Undefined for NULL, and for a value that is no geometry. */
export type Shapes = (Shape | undefined)[];

/** How many values decide whether a column holds geometries. */
const TRIED = 10;

function joined(one: Bounds | undefined, other: Bounds | undefined): Bounds | undefined {
  if (!one || !other) return one ?? other;
  const { min, max } = Math;
  return [min(one[0], other[0]), min(one[1], other[1]), max(one[2], other[2]), max(one[3], other[3])];
}

function shapeOf(value: string | null | undefined): Shape | undefined {
  const geometry = parseWkb(value ?? "");
  if (!geometry) return undefined;
  const shape: Shape = { geometry, points: 0 };
  const pass = () => undefined;
  geoStream(geometry, {
    point(x, y) {
      if (!Number.isFinite(x + y)) return;
      shape.points++;
      shape.bounds = joined(shape.bounds, [x, y, x, y]);
    },
    ...{ lineStart: pass, lineEnd: pass, polygonStart: pass, polygonEnd: pass },
  });
  return shape;
}

function find({ fields, rows }: Pick<Sample, "fields" | "rows">): Map<number, Shapes> {
  const found = new Map<number, Shapes>();
  fields.forEach(({ type }, column) => {
    if (type !== "binary" && type !== "string") return;
    const tried = rows.filter((row) => row[column] !== null).slice(0, TRIED);
    const shapes = tried.flatMap((row) => shapeOf(row[column]) ?? []);
    // A short number may read as an empty geometry by chance.
    if (2 * shapes.length < tried.length || !shapes.some(({ bounds }) => bounds)) return;
    found.set(
      column,
      rows.map((row) => shapeOf(row[column])),
    );
  });
  return found;
}

const known = new WeakMap<Sample["rows"], Map<number, Shapes>>();

/** By column number. No type marks a geometry, so the values tell: bytes of WKB, or the hex text that PostGIS gives. */
export function geometryColumns(sample: Pick<Sample, "fields" | "rows">): Map<number, Shapes> {
  const columns = known.get(sample.rows) ?? find(sample);
  known.set(sample.rows, columns);
  return columns;
}

export function boundsOf(shapes: Shapes): Bounds | undefined {
  return shapes.reduce<Bounds | undefined>((all, shape) => joined(all, shape?.bounds), undefined);
}

export function formatPosition(x: number, y: number, decimals = 6): string {
  return `${Number(x.toFixed(decimals))} ${Number(y.toFixed(decimals))}`;
}

/** A point as WKT, and any other by its kind and size. */
export function describe({ geometry, points, bounds }: Shape, text: Text["spatial"]): string {
  const kind = geometry.type.toUpperCase();
  if (!bounds) return `${kind} EMPTY`;
  return `${kind} (${geometry.type === "Point" ? formatPosition(bounds[0], bounds[1]) : text.points(points)})`;
}
