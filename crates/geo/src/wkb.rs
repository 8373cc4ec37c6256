//! Well-known binary. PostGIS's extended form is read too.

use geo::{Coord, Geometry, GeometryCollection, LineString, MultiLineString, MultiPoint, MultiPolygon, Point, Polygon};

pub const MAX_DEPTH: usize = 16;

const HAS_SRID: u32 = 0x2000_0000;
pub const WGS84: u32 = 4326;

/// None, and the two systems of degrees that differ by less than a metre: WGS 84 and China's 2000.
pub const DEGREES: [u32; 3] = [0, WGS84, 4490];

pub type Read<T> = Result<T, &'static str>;

pub const NOT_FLAT: &str = "it has heights or measures, and only two dimensions are kept";

pub const NOT_DEGREES: &str = "its SRID is neither 4326 nor 4490";
pub const EMPTY_POINT: &str = "a point is empty";

struct Reader<'a> {
    bytes: &'a [u8],
    is_little: bool,
}

impl Reader<'_> {
    /// In little-endian order.
    fn take<const COUNT: usize>(&mut self) -> Read<[u8; COUNT]> {
        let (first, rest) = self.bytes.split_first_chunk().ok_or("it ends early")?;
        let mut first: [u8; COUNT] = *first;
        if !self.is_little {
            first.reverse();
        }
        self.bytes = rest;
        Ok(first)
    }

    fn number(&mut self) -> Read<u32> {
        self.take().map(u32::from_le_bytes)
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        let count = self.number()? as usize;
        let mut items = Vec::with_capacity(count.min(self.bytes.len() / size_of::<T>()));
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn coord(&mut self) -> Read<Coord> {
        let (x, y) = (f64::from_le_bytes(self.take()?), f64::from_le_bytes(self.take()?));
        if x.is_finite() && y.is_finite() { Ok(Coord { x, y }) } else { Err(EMPTY_POINT) }
    }

    fn line(&mut self) -> Read<LineString> {
        let length = (self.number()? as usize).saturating_mul(2 * size_of::<f64>());
        let (own, rest) = self.bytes.split_at_checked(length).ok_or("it ends early")?;
        let number = |bytes| if self.is_little { f64::from_le_bytes(bytes) } else { f64::from_be_bytes(bytes) };
        let coords =
            Vec::from_iter(own.as_chunks().0.as_chunks().0.iter().map(|[x, y]| Coord { x: number(*x), y: number(*y) }));
        self.bytes = rest;
        if coords.iter().all(|coord| coord.x.is_finite() && coord.y.is_finite()) {
            line(coords)
        } else {
            Err(EMPTY_POINT)
        }
    }

    fn parts<T: TryFrom<Geometry>>(&mut self, depth: usize) -> Read<Vec<T>> {
        self.list(|reader| reader.geometry(depth + 1)?.try_into().map_err(|_| "a part has the wrong type"))
    }

    fn geometry(&mut self, depth: usize) -> Read<Geometry> {
        self.is_little = match self.take()? {
            [order @ (0 | 1)] if depth < MAX_DEPTH => order == 1,
            _ => return Err("it is not WKB"),
        };
        let kind = self.number()?;
        if kind & HAS_SRID != 0 && !DEGREES.contains(&self.number()?) {
            return Err(NOT_DEGREES);
        }
        Ok(match kind & !HAS_SRID {
            1 => Point(self.coord()?).into(),
            2 => self.line()?.into(),
            3 => polygon(self.list(Self::line)?)?.into(),
            4 => MultiPoint(self.parts(depth)?).into(),
            5 => MultiLineString(self.parts(depth)?).into(),
            6 => MultiPolygon(self.parts(depth)?).into(),
            7 => Geometry::GeometryCollection(GeometryCollection(self.parts(depth)?)),
            kind if (1..=7).contains(&(kind & 0x0fff_ffff).rem_euclid(1000)) => return Err(NOT_FLAT),
            _ => return Err("it is not WKB"),
        })
    }
}

pub fn line(coords: Vec<Coord>) -> Read<LineString> {
    if coords.len() == 1 { Err("a line has only one point") } else { Ok(LineString(coords)) }
}

/// The first ring is the outer one.
pub fn polygon(mut rings: Vec<LineString>) -> Read<Polygon> {
    if rings.iter().any(|ring| ring.0.len() < 4 || !ring.is_closed()) {
        return Err("a ring is not closed");
    }
    Ok(Polygon::new(if rings.is_empty() { LineString::empty() } else { rings.remove(0) }, rings))
}

pub fn rings(polygon: &Polygon) -> impl Iterator<Item = &LineString> + Clone {
    [polygon.exterior()].into_iter().filter(|ring| !ring.0.is_empty()).chain(polygon.interiors())
}

pub fn read(bytes: &[u8]) -> Read<Geometry> {
    let mut reader = Reader { bytes, is_little: true };
    reader
        .geometry(0)
        .and_then(|geometry| if reader.bytes.is_empty() { Ok(geometry) } else { Err("bytes follow its end") })
}

fn put_list<T>(items: impl Iterator<Item = T> + Clone, out: &mut Vec<u8>, put: impl Fn(T, &mut Vec<u8>)) {
    out.extend((items.clone().count() as u32).to_le_bytes());
    items.for_each(|item| put(item, out));
}

fn put_coord(coord: &Coord, out: &mut Vec<u8>) {
    out.extend_from_slice([coord.x.to_le_bytes(), coord.y.to_le_bytes()].as_flattened());
}

fn put_line(line: &LineString, out: &mut Vec<u8>) {
    put_list(line.0.iter(), out, put_coord);
}

fn put_polygon(polygon: &Polygon, out: &mut Vec<u8>) {
    put_list(rings(polygon), out, put_line);
}

fn start(kind: u8, out: &mut Vec<u8>) -> &mut Vec<u8> {
    out.extend([1, kind, 0, 0, 0]);
    out
}

pub fn write(geometry: &Geometry, out: &mut Vec<u8>) {
    match geometry {
        Geometry::Point(point) => put_coord(&point.0, start(1, out)),
        Geometry::LineString(line) => put_line(line, start(2, out)),
        Geometry::Polygon(polygon) => put_polygon(polygon, start(3, out)),
        Geometry::MultiPoint(all) => {
            put_list(all.0.iter(), start(4, out), |point, out| put_coord(&point.0, start(1, out)))
        }
        Geometry::MultiLineString(all) => {
            put_list(all.0.iter(), start(5, out), |line, out| put_line(line, start(2, out)))
        }
        Geometry::MultiPolygon(all) => {
            put_list(all.0.iter(), start(6, out), |polygon, out| put_polygon(polygon, start(3, out)))
        }
        Geometry::GeometryCollection(all) => put_list(all.0.iter(), start(7, out), write),
        Geometry::Line(line) => write(&LineString::from(*line).into(), out),
        Geometry::Rect(rect) => write(&rect.to_polygon().into(), out),
        Geometry::Triangle(triangle) => write(&triangle.to_polygon().into(), out),
    }
}

/// As PostGIS spells a geometry. Neither this nor [`hex`] branches on a digit, which makes them several times as fast as the library.
pub fn read_hex(text: &str) -> Read<Geometry> {
    let (pairs, odd) = text.as_bytes().as_chunks();
    if !odd.is_empty()
        || !text
            .bytes()
            .fold(true, |all, byte| all & ((byte.wrapping_sub(b'0') < 10) | ((byte | 32).wrapping_sub(b'a') < 6)))
    {
        return Err("it is not WKB");
    }
    let digit = |byte: u8| (byte & 15) + 9 * (byte >> 6);
    read(&Vec::from_iter(pairs.iter().map(|[high, low]| (digit(*high) << 4) | digit(*low))))
}

pub fn hex(bytes: &[u8]) -> Vec<u8> {
    let digit = |half: u8| half + b'0' + 7 * u8::from(half > 9);
    Vec::from_iter(bytes.iter().map(|byte| [digit(byte >> 4), digit(byte & 15)])).into_flattened()
}

/// Gives an SRID to what [`write`] has made.
pub fn extend(wkb: &mut Vec<u8>, srid: u32) {
    wkb[4] = HAS_SRID.to_le_bytes()[3];
    wkb.splice(5..5, srid.to_le_bytes());
}
