//! Well-known text, in two dimensions. Heights, open rings and trailing text are refused, and never dropped or mended.

use geo::{Coord, Geometry, GeometryCollection, LineString, MultiLineString, MultiPoint, MultiPolygon, Point, Polygon};

use crate::geometry::GeometryType;
use crate::value::put_number;
use crate::wkb::{self, Read};

const NOT_WKT: &str = "it is not WKT";

struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn take_while(&mut self, is_part: impl Fn(u8) -> bool) -> &'a str {
        let (taken, rest) = self.0.split_at(self.0.bytes().position(|byte| !is_part(byte)).unwrap_or(self.0.len()));
        self.0 = rest.trim_ascii_start();
        taken
    }

    fn word(&mut self) -> &'a str {
        self.take_while(|byte| byte.is_ascii_alphabetic())
    }

    fn takes(&mut self, sign: char) -> bool {
        self.0.strip_prefix(sign).map(|rest| self.0 = rest.trim_ascii_start()).is_some()
    }

    fn number(&mut self) -> Option<f64> {
        let (number, length) = fast_float2::parse_partial::<f64, _>(self.0).ok()?;
        let rest = self.0.get(length..).filter(|rest| !rest.starts_with(['.', '-', '+']))?;
        self.0 = rest.trim_ascii_start();
        number.is_finite().then_some(number)
    }

    fn coord(&mut self) -> Read<Coord> {
        let (x, y) = self.number().zip(self.number()).ok_or("a position lacks a number")?;
        if self.0.starts_with(|next: char| next.is_ascii_digit() || next == '-') {
            Err(wkb::NOT_FLAT)
        } else {
            Ok(Coord { x, y })
        }
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        let mut items = Vec::new();
        if !self.takes('(') {
            return match self.word().to_ascii_uppercase().as_str() {
                "EMPTY" => Ok(items),
                "Z" | "M" | "ZM" => Err(wkb::NOT_FLAT),
                _ => Err(NOT_WKT),
            };
        }
        loop {
            items.push(item(self)?);
            if !self.takes(',') {
                return if self.takes(')') { Ok(items) } else { Err("a bracket is not closed") };
            }
        }
    }

    fn point(&mut self) -> Read<Point> {
        match *self.list(Self::coord)? {
            [] => Err(wkb::EMPTY_POINT),
            [only] => Ok(Point(only)),
            _ => Err("a point has several positions"),
        }
    }

    /// Its brackets may be left out.
    fn member_point(&mut self) -> Read<Point> {
        if self.0.starts_with(['(', 'E', 'e']) { self.point() } else { self.coord().map(Point) }
    }

    fn line(&mut self) -> Read<LineString> {
        wkb::line(self.list(Self::coord)?)
    }

    fn polygon(&mut self) -> Read<Polygon> {
        wkb::polygon(self.list(Self::line)?)
    }

    fn geometry(&mut self, depth: usize) -> Read<Geometry> {
        let name = self.word();
        Ok(match GeometryType::named(name).filter(|_| depth + 1 < wkb::MAX_DEPTH) {
            Some(GeometryType::Point) => self.point()?.into(),
            Some(GeometryType::LineString) => self.line()?.into(),
            Some(GeometryType::Polygon) => self.polygon()?.into(),
            Some(GeometryType::MultiPoint) => MultiPoint(self.list(Self::member_point)?).into(),
            Some(GeometryType::MultiLineString) => MultiLineString(self.list(Self::line)?).into(),
            Some(GeometryType::MultiPolygon) => MultiPolygon(self.list(Self::polygon)?).into(),
            Some(GeometryType::GeometryCollection) => {
                Geometry::GeometryCollection(GeometryCollection(self.list(|reader| reader.geometry(depth + 1))?))
            }
            _ => return Err(NOT_WKT),
        })
    }
}

/// The geometry that `text` begins with, perhaps after `SRID=4326;`, and what follows it.
pub fn read_start(text: &str) -> Read<(Geometry, &str)> {
    let (mut reader, mut ahead) = (Reader(text), Reader(text));
    if ahead.word().eq_ignore_ascii_case("SRID") && ahead.takes('=') {
        let srid = ahead.take_while(|byte| byte.is_ascii_digit()).parse();
        if !(srid.is_ok_and(|srid| wkb::DEGREES.contains(&srid)) && ahead.takes(';')) {
            return Err(wkb::NOT_DEGREES);
        }
        reader = ahead;
    }
    Ok((reader.geometry(0)?, reader.0))
}

pub fn read(text: &str) -> Read<Geometry> {
    read_start(text)
        .and_then(|(geometry, rest)| if rest.is_empty() { Ok(geometry) } else { Err("text follows its end") })
}

fn put_list<T>(items: impl IntoIterator<Item = T>, out: &mut String, put: impl Fn(T, &mut String)) {
    let start = out.len();
    for item in items {
        out.push_str(if out.len() == start { "(" } else { ", " });
        put(item, out);
    }
    out.push_str(if out.len() == start { "EMPTY" } else { ")" });
}

fn put_coord(coord: &Coord, out: &mut String) {
    put_number(coord.x, out);
    out.push(' ');
    put_number(coord.y, out);
}

fn put_point(point: &Point, out: &mut String) {
    put_list([&point.0], out, put_coord);
}

fn put_line(line: &LineString, out: &mut String) {
    put_list(&line.0, out, put_coord);
}

fn put_polygon(polygon: &Polygon, out: &mut String) {
    put_list(wkb::rings(polygon), out, put_line);
}

pub fn write(geometry: &Geometry, out: &mut String) {
    let start = out.len();
    out.extend([GeometryType::of(geometry).name(), " "]);
    out[start..].make_ascii_uppercase();
    match geometry {
        Geometry::Point(point) => put_point(point, out),
        Geometry::LineString(line) => put_line(line, out),
        Geometry::Polygon(polygon) => put_polygon(polygon, out),
        Geometry::MultiPoint(all) => put_list(all, out, put_point),
        Geometry::MultiLineString(all) => put_list(all, out, put_line),
        Geometry::MultiPolygon(all) => put_list(all, out, put_polygon),
        Geometry::GeometryCollection(all) => put_list(all, out, write),
        Geometry::Line(line) => put_line(&(*line).into(), out),
        Geometry::Rect(rect) => put_polygon(&rect.to_polygon(), out),
        Geometry::Triangle(triangle) => put_polygon(&triangle.to_polygon(), out),
    }
}
