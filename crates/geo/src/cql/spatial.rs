//! The predicates of space. They work on the plane of degrees, but for distances. Bounding boxes are compared first.

use geo::coordinate_position::CoordPos;
use geo::{
    BoundingRect, Closest, CoordinatePosition, CoordsIter, Distance, Geodesic, Geometry, Haversine,
    HaversineClosestPoint, Intersects, Line, LinesIter, Point, Polygon, Rect, Relate,
};
use samovar_model::Problem;

use super::values::number;
use super::{Hint, Scope, Test};
use crate::codes;
use crate::expression::Expression;
use crate::geometry::check_range;
use crate::kind::Kind;
use crate::text::{Parsed, Text};
use crate::value::Value;

const UNITS: [(&str, f64); 5] = [
    ("meters", 1.0),
    ("kilometers", 1000.0),
    ("feet", 0.3048),
    ("statute miles", 1609.347),
    ("nautical miles", 1852.0),
];

/// No degree of latitude is shorter.
const DEGREE_METRES: f64 = 110_000.0;

const LONGEST_DEGREE_METRES: f64 = 112_000.0;

/// No distance on the ellipsoid is a smaller part of that on the sphere.
const SPHERE_MARGIN: f64 = 0.99;

/// Such an edge strays from its great circle by centimetres.
const SHORT_EDGE_DEGREES: f64 = 0.01;

/// A longer one is not on Earth.
const LONGEST_EDGE_DEGREES: f64 = 720.0;

type Relation = fn(&Geometry, &Geometry) -> bool;

const RELATIONS: [(&str, Relation); 8] = [
    ("INTERSECTS", |one, other| one.intersects(other)),
    ("DISJOINT", |one, other| one.intersects(other)),
    ("CONTAINS", contains),
    ("WITHIN", |one, other| contains(other, one)),
    ("TOUCHES", |one, other| one.relate(other).is_touches()),
    ("CROSSES", |one, other| one.relate(other).is_crosses()),
    ("OVERLAPS", |one, other| one.relate(other).is_overlaps()),
    ("EQUALS", |one, other| one.relate(other).is_equal_topo()),
];

fn contains(one: &Geometry, other: &Geometry) -> bool {
    let is_inside = |polygon: &Polygon, point: &Point| polygon.coordinate_position(&point.0) == CoordPos::Inside;
    match (one, other) {
        (Geometry::Polygon(polygon), Geometry::Point(point)) => is_inside(polygon, point),
        (Geometry::MultiPolygon(all), Geometry::Point(point)) => all.iter().any(|polygon| is_inside(polygon, point)),
        _ => one.relate(other).is_contains(),
    }
}

/// An edge is straight on the plane of degrees, so only a short piece of it may be taken for a great circle.
fn is_near_edge(point: Point, edge: Line, metres: f64) -> bool {
    let (degrees, middle) = (edge.dx().hypot(edge.dy()), (edge.start + edge.end) / 2.0);
    if Haversine.distance(point, middle.into()) * SPHERE_MARGIN - degrees / 2.0 * LONGEST_DEGREE_METRES > metres {
        return false;
    } else if (SHORT_EDGE_DEGREES..LONGEST_EDGE_DEGREES).contains(&degrees) {
        return [Line::new(edge.start, middle), Line::new(middle, edge.end)]
            .into_iter()
            .any(|half| is_near_edge(point, half, metres));
    }
    let closest = match edge.haversine_closest_point(&point) {
        Closest::SinglePoint(closest) | Closest::Intersection(closest) => closest,
        Closest::Indeterminate => middle.into(),
    };
    Geodesic.distance(point, closest) <= metres
}

fn is_near_outline(point: Point, geometry: &Geometry, metres: f64) -> bool {
    let is_near = |edge| is_near_edge(point, edge, metres);
    match geometry {
        Geometry::LineString(line) => line.lines().any(is_near),
        Geometry::MultiLineString(lines) => lines.lines_iter().any(is_near),
        Geometry::Polygon(polygon) => polygon.lines_iter().any(is_near),
        Geometry::MultiPolygon(polygons) => polygons.lines_iter().any(is_near),
        Geometry::GeometryCollection(parts) => parts.iter().any(|part| is_near_outline(point, part, metres)),
        points => points.coords_iter().any(|own| Geodesic.distance(point, own.into()) <= metres),
    }
}

fn is_near(one: &Geometry, other: &Geometry, metres: f64) -> bool {
    let has_near_corner = |one: &Geometry, other: &Geometry| {
        one.coords_iter().any(|corner| is_near_outline(corner.into(), other, metres))
    };
    one.intersects(other) || has_near_corner(one, other) || has_near_corner(other, one)
}

/// A box that holds all within so many metres of `bounds`.
fn widened(bounds: Rect, metres: f64) -> Rect {
    let degrees = metres / DEGREE_METRES;
    let (south, north) = (bounds.min().y - degrees, bounds.max().y + degrees);
    let across = degrees / south.abs().max(north.abs()).min(90.0).to_radians().cos();
    let (west, east) = (bounds.min().x - across, bounds.max().x + across);
    if west < -180.0 || east > 180.0 {
        Rect::new((-180.0, south), (180.0, north))
    } else {
        Rect::new((west, south), (east, north))
    }
}

/// `related` can only hold for geometries within `reach` of each other, if that is given. The test is false for NULL.
fn test(
    [left, right]: [Expression; 2],
    reach: Option<f64>,
    is_opposite: bool,
    related: impl Fn(&Geometry, &Geometry) -> bool + Send + Sync + 'static,
) -> Test {
    let around = move |value: &Value| {
        if let Value::Geometry(geometry) = value { Some(widened(geometry.bounding_rect()?, reach?)) } else { None }
    };
    let is_swapped = right.constant.is_none();
    let (varying, other) = if is_swapped { (right, left) } else { (left, right) };
    let known = other.constant.as_ref().and_then(around);
    let hint = varying.slot.zip(known).filter(|_| !is_opposite).map(|(slot, bounds)| Hint::Touches(slot, bounds));
    let test = Test::new(move |record| {
        let (Value::Geometry(one), second @ Value::Geometry(_)) = (varying.of(record)?, other.of(record)?) else {
            return Ok(false);
        };
        let is_apart = known
            .or_else(|| around(&second))
            .zip(one.bounding_rect())
            .is_some_and(|(around, own)| !around.intersects(&own));
        let holds = !is_apart
            && matches!(&second, Value::Geometry(second) if if is_swapped { related(second, &one) } else { related(&one, second) });
        Ok(holds != is_opposite)
    });
    Test { hint: hint.unwrap_or(test.hint), ..test }
}

impl Scope<'_> {
    fn geometry(&self, text: &mut Text) -> Parsed<Expression> {
        let (at, value) = (*text, self.value(text)?);
        match value.constant.clone() {
            Some(literal) => {
                Kind::ANY_GEOMETRY.convert(literal).map(Expression::constant).map_err(|problem| at.wrong(problem))
            }
            None if self.attributes.is_none() || matches!(value.kind, Kind::Geometry(_)) => Ok(value),
            None => Err(at.wrong(Problem::new(codes::NOT_OF_KIND).arg("type", Kind::ANY_GEOMETRY))),
        }
    }

    /// A box whose west lies east of its east crosses the antimeridian.
    fn bbox(first: Expression, text: &mut Text) -> Parsed<Test> {
        let (at, mut bounds) = (*text, [0.0; 4]);
        for (index, bound) in bounds.iter_mut().enumerate() {
            *bound = if index == 0 { Ok(()) } else { text.expect(",") }.and_then(|()| number(text))?;
        }
        let [west, south, east, north] = bounds;
        if south > north {
            return Err(at.expected("west, south, east, north"));
        } else if text.takes(",") && !["'EPSG:4326'", "'CRS:84'", "'EPSG:4490'"].iter().any(|system| text.takes(system))
        {
            return Err(text.expected("'EPSG:4326'"));
        }
        let part = |(west, east)| {
            let bounds = Expression::constant(Geometry::Rect(Rect::new((west, south), (east, north))).into());
            test([first.clone(), bounds], Some(0.0), false, |one, other| one.intersects(other))
        };
        let spans = if west > east { vec![(west, 180.0), (-180.0, east)] } else { vec![(west, east)] };
        Ok(Test::joined(spans.into_iter().map(part).collect(), false))
    }

    pub(super) fn spatial(&self, text: &mut Text) -> Parsed<Option<Test>> {
        let mut names = RELATIONS.iter().map(|(name, _)| *name).chain(["BBOX", "RELATE", "DWITHIN", "BEYOND"]);
        let Some(name) = names.find(|name| text.takes(&format!("{name} ("))) else { return Ok(None) };
        let first = self.geometry(text)?;
        text.expect(",")?;
        let test = match name {
            "BBOX" => Self::bbox(first, text)?,
            _ => {
                let (at, sides) = (*text, [first, self.geometry(text)?]);
                for side in sides.iter().filter(|_| ["DWITHIN", "BEYOND"].contains(&name)) {
                    if let Some(Value::Geometry(geometry)) = &side.constant {
                        check_range(geometry).map_err(|problem| at.wrong(problem))?;
                    }
                }
                Self::relation(name, sides, text)?
            }
        };
        text.expect(")").map(|()| Some(test))
    }

    fn relation(name: &str, sides: [Expression; 2], text: &mut Text) -> Parsed<Test> {
        if let Some((_, related)) = RELATIONS.iter().find(|(own, _)| *own == name) {
            return Ok(test(sides, Some(0.0), name == "DISJOINT", *related));
        }
        text.expect(",")?;
        let at = *text;
        if name == "RELATE" {
            let pattern = text.take_while(|sign| "'TFtf*012".contains(sign)).trim_matches('\'').to_ascii_uppercase();
            let pattern = Some(pattern)
                .filter(|pattern| pattern.len() == 9 && !pattern.contains('\''))
                .ok_or_else(|| at.expected("T*****FF*"))?;
            return Ok(test(sides, None, false, move |one, other| {
                one.relate(other).matches(&pattern).unwrap_or(false)
            }));
        }
        let amount = number(text).and_then(|amount| text.expect(",").map(|()| amount))?;
        let unit = UNITS.iter().find(|(unit, _)| text.takes(unit));
        let metres = amount * unit.ok_or_else(|| text.expected(&UNITS.map(|(unit, _)| unit).join(" / ")))?.1;
        Ok(test(sides, Some(metres.max(0.0)), name == "BEYOND", move |one, other| is_near(one, other, metres)))
    }
}
