// Fits geometries into the map. Their edges are straight in degrees, as CQL takes them, and not great circles.

import { geoEquirectangular, geoPath, geoTransform } from "d3-geo";
import type { Geometry } from "geojson";
import { feature } from "topojson-client";
import type { Topology } from "topojson-specification";
import LAND from "world-atlas/land-110m.json?raw";
import type { Bounds } from "./shapes";

export const [WIDTH, HEIGHT] = [200, 160];
const MARGIN = 12;
const POINT_RADIUS = 2.6;
const METRES_IN_DEGREE = 111_195;
/** In degrees: the view around a lone point, and the narrowest in which so rough a coast helps. */
const [LONE_SPAN, LEAST_WITH_LAND] = [24, 3];

let land: string | undefined;

/** In degrees, with north up the page. */
function landPath(): string {
  if (land !== undefined) return land;
  const world = JSON.parse(LAND) as Topology;
  const degrees = geoEquirectangular()
    .scale(180 / Math.PI)
    .translate([0, 0]);
  land = Object.values(world.objects)
    .map((object) => geoPath(degrees)(feature(world, object)))
    .join("");
  return land;
}

export interface Projection {
  pathOf: (geometry: Geometry) => string;
  /** Missing close up, and where the coordinates cannot be degrees. */
  land?: { d: string; transform: string };
  /** A round distance, and its length on the map. Missing where the coordinates cannot be degrees. */
  scale?: { label: string; length: number };
}

function scaleOf(metresInUnit: number): Projection["scale"] {
  const most = (metresInUnit * WIDTH) / 4;
  const power = 10 ** Math.floor(Math.log10(most));
  const metres = power * ([5, 2].find((digit) => digit * power <= most) ?? 1);
  const label = metres >= 1000 ? `${metres / 1000} km` : `${Number(metres.toPrecision(1))} m`;
  return { label, length: metres / metresInUnit };
}

export function fitted([west, south, east, north]: Bounds): Projection {
  const inDegrees = west >= -180 && east <= 180 && south >= -90 && north <= 90;
  const [x, y] = [(west + east) / 2, (south + north) / 2];
  const squeeze = inDegrees ? Math.max(Math.cos((y * Math.PI) / 180), 0.2) : 1;
  const perUnit = Math.max(((east - west) * squeeze) / (WIDTH - 2 * MARGIN), (north - south) / (HEIGHT - 2 * MARGIN));
  const down = perUnit > 0 ? 1 / perUnit : HEIGHT / LONE_SPAN;
  const across = down * squeeze;
  const [left, top] = [WIDTH / 2 - x * across, HEIGHT / 2 + y * down];
  const plane = geoTransform({
    point(px, py) {
      if (Number.isFinite(px + py)) this.stream.point(left + px * across, top - py * down);
    },
  });
  const path = geoPath(plane).pointRadius(POINT_RADIUS).digits(1);
  const hasLand = inDegrees && HEIGHT / down >= LEAST_WITH_LAND;
  return {
    pathOf: (geometry) => path(geometry) ?? "",
    scale: inDegrees ? scaleOf(METRES_IN_DEGREE / down) : undefined,
    land: hasLand ? { d: landPath(), transform: `matrix(${across} 0 0 ${down} ${left} ${top})` } : undefined,
  };
}
