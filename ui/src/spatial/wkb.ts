// Reads WKB, in ISO's form or PostGIS's, from the hex that a preview gives. Heights and measures are passed over.

import type { Geometry, Position } from "geojson";

const HEX = /^(?:0x|\\x)?(0[01][\da-f]{16,})$/i;
const [HAS_Z, HAS_M, HAS_SRID] = [1 << 31, 1 << 30, 1 << 29];
const DEEPEST = 32;

function read(view: DataView): Geometry {
  let offset = 0;
  const take = (bytes: number) => (offset += bytes) - bytes;

  function geometry(depth: number): Geometry {
    const order = view.getUint8(take(1));
    const integer = () => view.getUint32(take(4), order === 1);
    const code = integer();
    if (code & HAS_SRID) integer();
    const iso = code & ~(HAS_Z | HAS_M | HAS_SRID);
    const isoExtras = [0, 1, 1, 2][Math.floor(iso / 1000)];
    if (order > 1 || depth > DEEPEST || isoExtras === undefined) throw new RangeError();
    const extras = isoExtras + (code & HAS_Z ? 1 : 0) + (code & HAS_M ? 1 : 0);

    function position(): Position {
      const start = take(8 * (2 + extras));
      return [view.getFloat64(start, order === 1), view.getFloat64(start + 8, order === 1)];
    }
    /** A count that the bytes do not bear out ends with them. */
    function several<Part>(part: () => Part): Part[] {
      const parts: Part[] = [];
      for (let left = integer(); left > 0; left--) parts.push(part());
      return parts;
    }
    function members<Type extends "Point" | "LineString" | "Polygon">(type: Type) {
      const all = several(() => geometry(depth + 1));
      if (all.some((member) => member.type !== type)) throw new RangeError();
      return all as Extract<Geometry, { type: Type }>[];
    }

    switch (iso % 1000) {
      case 1:
        return { type: "Point", coordinates: position() };
      case 2:
        return { type: "LineString", coordinates: several(position) };
      case 3:
        return { type: "Polygon", coordinates: several(() => several(position)) };
      case 4:
        return { type: "MultiPoint", coordinates: members("Point").map((each) => each.coordinates) };
      case 5:
        return { type: "MultiLineString", coordinates: members("LineString").map((each) => each.coordinates) };
      case 6:
        return { type: "MultiPolygon", coordinates: members("Polygon").map((each) => each.coordinates) };
      case 7:
        return { type: "GeometryCollection", geometries: several(() => geometry(depth + 1)) };
      default:
        throw new RangeError();
    }
  }

  const whole = geometry(0);
  if (offset !== view.byteLength) throw new RangeError();
  return whole;
}

/** Several times as fast as `parseInt`, which tells on a sample of detailed borders. */
function digit(hex: string, at: number): number {
  const code = hex.charCodeAt(at);
  return (code & 15) + (code >> 6) * 9;
}

/** Undefined for anything but one whole geometry. An empty point has NaN for its coordinates. */
export function parseWkb(text: string): Geometry | undefined {
  const hex = HEX.exec(text)?.[1];
  if (hex === undefined || hex.length % 2 !== 0) return undefined;
  const bytes = new Uint8Array(hex.length / 2);
  for (let at = 0; at < bytes.length; at++) bytes[at] = 16 * digit(hex, 2 * at) + digit(hex, 2 * at + 1);
  try {
    return read(new DataView(bytes.buffer));
  } catch {
    return undefined;
  }
}
