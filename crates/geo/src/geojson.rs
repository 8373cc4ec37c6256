//! GeoJSON's geometries, with every digit.

use geo::{Coord, Geometry, GeometryCollection, LineString, MultiLineString, MultiPoint, MultiPolygon, Point, Polygon};
use samovar_model::Problem;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::geometry::{GeometryType, bad};
use crate::value::put_number;
use crate::wkb;

#[derive(Deserialize)]
struct Written<'a> {
    r#type: GeometryType,
    #[serde(borrow)]
    coordinates: Option<&'a RawValue>,
    geometries: Option<Vec<Written<'a>>>,
}

type Read<T> = Result<T, Problem>;

/// Its numbers are read from their text, since the library's own parser may miss the last bit.
type Position<'a> = Vec<&'a RawValue>;

fn coord(position: Position) -> Read<Coord> {
    let [x, y] = *position else {
        return Err(bad(if position.len() > 2 { wkb::NOT_FLAT } else { "a position lacks a number" }));
    };
    Ok(Coord { x: x.get().parse().map_err(bad)?, y: y.get().parse().map_err(bad)? })
}

fn each<T, U>(items: Vec<T>, read: impl Fn(T) -> Read<U>) -> Read<Vec<U>> {
    items.into_iter().map(read).collect()
}

fn line(positions: Vec<Position>) -> Read<LineString> {
    wkb::line(each(positions, coord)?).map_err(bad)
}

fn polygon(rings: Vec<Vec<Position>>) -> Read<Polygon> {
    wkb::polygon(each(rings, line)?).map_err(bad)
}

impl<'a> Written<'a> {
    fn coordinates<T: Deserialize<'a>>(&self) -> Read<T> {
        serde_json::from_str(self.coordinates.ok_or_else(|| bad("it has no coordinates"))?.get()).map_err(bad)
    }

    fn geometry(self) -> Read<Geometry> {
        Ok(match self.r#type {
            GeometryType::Point => Point(coord(self.coordinates()?)?).into(),
            GeometryType::LineString => line(self.coordinates()?)?.into(),
            GeometryType::Polygon => polygon(self.coordinates()?)?.into(),
            GeometryType::MultiPoint => {
                MultiPoint(each(self.coordinates()?, |position| coord(position).map(Point))?).into()
            }
            GeometryType::MultiLineString => MultiLineString(each(self.coordinates()?, line)?).into(),
            GeometryType::MultiPolygon => MultiPolygon(each(self.coordinates()?, polygon)?).into(),
            _ => {
                let parts = self.geometries.ok_or_else(|| bad("it has no geometries"))?;
                Geometry::GeometryCollection(GeometryCollection(each(parts, Self::geometry)?))
            }
        })
    }
}

pub fn read(text: &str) -> Read<Geometry> {
    serde_json::from_str::<Written>(text).map_err(bad)?.geometry()
}

fn put_list<T>(items: impl IntoIterator<Item = T>, out: &mut String, put: impl Fn(T, &mut String)) {
    out.push('[');
    for (index, item) in items.into_iter().enumerate() {
        out.extend((index > 0).then_some(','));
        put(item, out);
    }
    out.push(']');
}

fn put_coord(Coord { x, y }: &Coord, out: &mut String) {
    put_list([*x, *y], out, put_number);
}

fn put_line(line: &LineString, out: &mut String) {
    put_list(&line.0, out, put_coord);
}

fn put_polygon(polygon: &Polygon, out: &mut String) {
    put_list(wkb::rings(polygon), out, put_line);
}

/// For a geometry that [`wkb::read`] has given.
pub fn write(geometry: &Geometry, out: &mut String) {
    let kind = GeometryType::of(geometry);
    let key = if kind == GeometryType::GeometryCollection { r#"","geometries":"# } else { r#"","coordinates":"# };
    out.extend([r#"{"type":""#, kind.name(), key]);
    match geometry {
        Geometry::Point(point) => put_coord(&point.0, out),
        Geometry::LineString(line) => put_line(line, out),
        Geometry::Polygon(polygon) => put_polygon(polygon, out),
        Geometry::MultiPoint(all) => put_list(all.iter().map(|point| &point.0), out, put_coord),
        Geometry::MultiLineString(all) => put_list(all, out, put_line),
        Geometry::MultiPolygon(all) => put_list(all, out, put_polygon),
        Geometry::GeometryCollection(all) => put_list(all, out, write),
        _ => out.push_str("[]"),
    }
    out.push('}');
}
