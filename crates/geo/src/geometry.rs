//! The types of geometries, and their text.

use std::str::FromStr;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BinaryBuilder, StringArray};
use arrow::datatypes::DataType;
use geo::{CoordsIter, Geometry, GeometryCollection, LineString, MultiLineString, MultiPoint, MultiPolygon};
use indexmap::IndexMap;
use samovar_model::{Problem, Problems, Result};
use samovar_step::formula::kernel::{self, Kernel};
use samovar_step::plan::Expr;
use samovar_step::{Rows, types};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wkt::Wkt;

use crate::{codes, wkb};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum GeometryType {
    /// Of any type.
    Geometry,
    /// One place.
    Point,
    /// A line.
    LineString,
    /// An area.
    Polygon,
    /// Points; a single one becomes a list of one.
    MultiPoint,
    /// Lines, likewise.
    MultiLineString,
    /// Areas, likewise.
    MultiPolygon,
    /// A list of any.
    GeometryCollection,
}

pub type Geometries = IndexMap<String, GeometryType>;

pub fn bad(cause: impl std::fmt::Display) -> Problem {
    Problem::because(codes::BAD_GEOMETRY, cause)
}

impl GeometryType {
    pub fn named(name: &str) -> Option<Self> {
        use GeometryType::*;
        let all = [Geometry, Point, LineString, Polygon, MultiPoint, MultiLineString, MultiPolygon, GeometryCollection];
        all.into_iter().find(|kind| format!("{kind:?}").eq_ignore_ascii_case(name))
    }

    pub fn of(geometry: &Geometry) -> Self {
        match geometry {
            Geometry::Point(_) => Self::Point,
            Geometry::LineString(_) | Geometry::Line(_) => Self::LineString,
            Geometry::Polygon(_) | Geometry::Rect(_) | Geometry::Triangle(_) => Self::Polygon,
            Geometry::MultiPoint(_) => Self::MultiPoint,
            Geometry::MultiLineString(_) => Self::MultiLineString,
            Geometry::MultiPolygon(_) => Self::MultiPolygon,
            Geometry::GeometryCollection(_) => Self::GeometryCollection,
        }
    }

    pub fn takes(self, geometry: &Geometry) -> bool {
        [Self::Geometry, Self::of(geometry)].contains(&self)
    }

    /// Files of boundaries mix polygons and multipolygons.
    pub fn fit(self, geometry: Geometry) -> Result<Geometry, Problem> {
        match (self, geometry) {
            (_, geometry) if self.takes(&geometry) => Ok(geometry),
            (Self::MultiPoint, Geometry::Point(one)) => Ok(MultiPoint(vec![one]).into()),
            (Self::MultiLineString, Geometry::LineString(one)) => Ok(MultiLineString(vec![one]).into()),
            (Self::MultiPolygon, Geometry::Polygon(one)) => Ok(MultiPolygon(vec![one]).into()),
            (_, other) => Err(bad(format!("it is a {:?}, and not a {self:?}", Self::of(&other)))),
        }
    }
}

pub fn check_range(geometry: &Geometry) -> Result<(), Problem> {
    match geometry.coords_iter().find(|coord| !(coord.x.abs() <= 180.0 && coord.y.abs() <= 90.0)) {
        Some(coord) => Err(bad(format!("({} {}) is not on Earth; the longitude comes first", coord.x, coord.y))),
        None => Ok(()),
    }
}

/// The library's own conversion would drop heights, and close open rings.
fn flat(wkt: Wkt) -> Result<Geometry, &'static str> {
    let line =
        |line: &wkt::types::LineString| LineString::from_iter(line.coords().iter().map(|coord| (coord.x, coord.y)));
    let polygon = |polygon: &wkt::types::Polygon| wkb::polygon(polygon.rings().iter().map(line).collect());
    if wkt.dimension() != wkt::types::Dimension::XY {
        return Err(wkb::NOT_FLAT);
    }
    Ok(match wkt {
        Wkt::Polygon(one) => polygon(&one)?.into(),
        Wkt::MultiPolygon(all) => MultiPolygon(all.polygons().iter().map(polygon).collect::<Result<_, _>>()?).into(),
        Wkt::GeometryCollection(all) => Geometry::GeometryCollection(GeometryCollection(
            all.into_inner().0.into_iter().map(flat).collect::<Result<_, _>>()?,
        )),
        other => other.try_into().map_err(|_| "a point is empty")?,
    })
}

/// WKT, also with an SRID before it; or WKB in hex.
pub fn parse(text: &str) -> Result<Geometry, Problem> {
    let text = match text.trim().split_once(';') {
        Some((system, text))
            if wkb::DEGREES.iter().any(|srid| system.eq_ignore_ascii_case(&format!("SRID={srid}"))) =>
        {
            text
        }
        Some(_) => return Err(bad("its SRID is not 4326")),
        None => text.trim(),
    };
    if text.starts_with('0') {
        return wkb::read(&hex::decode(text).map_err(bad)?).map_err(bad);
    }
    match extent(text) {
        Some(length) if length == text.len() => flat(Wkt::from_str(text).map_err(bad)?).map_err(bad),
        _ => Err(bad("it is not WKT")),
    }
}

/// The length of the WKT that `text` begins with, unless its brackets are unclosed or too deep.
pub fn extent(text: &str) -> Option<usize> {
    let head = text.find(|sign: char| !sign.is_ascii_alphabetic() && sign != ' ').unwrap_or(text.len());
    if let Some(empty) = text[..head].to_ascii_uppercase().find("EMPTY") {
        return Some(empty + "EMPTY".len());
    }
    let mut depth = 0usize;
    for (index, byte) in text.bytes().enumerate().filter(|(_, byte)| matches!(byte, b'(' | b')')) {
        depth = if byte == b'(' { depth + 1 } else { depth.checked_sub(1)? };
        if depth == 0 || depth > wkb::MAX_DEPTH {
            return (depth == 0).then_some(index + 1);
        }
    }
    None
}

pub fn spelled(geometry: &Geometry) -> String {
    let mut text = String::new();
    // Text takes all that it is given.
    drop(wkt::to_wkt::write_geometry(&mut text, geometry));
    if let Some(bracket) = text.find('(') {
        text.insert(bracket, ' ');
    }
    text
}

/// Each value of a field that [`checked`] has made.
pub fn all(array: &ArrayRef) -> impl Iterator<Item = Result<Option<Geometry>>> {
    array.as_binary::<i32>().iter().map(|bytes| Ok(bytes.map(wkb::read).transpose().map_err(bad)?))
}

/// The place and the type of the fields that a step's `geometries` lists; without any, of each binary field.
pub fn fields(listed: &Geometries, rows: &Rows) -> Result<IndexMap<usize, GeometryType>> {
    let binary = (0..rows.names().count())
        .filter(|field| listed.is_empty() && *rows.field(*field).data_type() == DataType::Binary);
    let found = |(name, kind): (&String, &GeometryType)| {
        Ok((rows.find(name).map_err(|problems| problems.at(&format!("geometries/{name}")))?, *kind))
    };
    Ok(Problems::gather(listed.iter().map(found))?
        .into_iter()
        .chain(binary.map(|field| (field, GeometryType::Geometry)))
        .collect())
}

/// The field as WKB of that type, or as PostGIS's text.
pub fn checked(rows: &Rows, field: usize, kind: GeometryType, is_for_postgis: bool) -> Result<Expr> {
    match rows.field(field).data_type() {
        DataType::Binary | DataType::Utf8 => {
            Ok(kernel::function(Checked { kind, is_for_postgis }).call(vec![rows.column(field)]))
        }
        other => Err(Problem::new(codes::NOT_A_GEOMETRY_FIELD)
            .arg("type", types::name(other))
            .field(rows.field(field).name())
            .at("geometries")
            .into()),
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Checked {
    kind: GeometryType,
    is_for_postgis: bool,
}

impl Kernel for Checked {
    fn name(&self) -> &str {
        "geometry"
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(if self.is_for_postgis { DataType::Utf8 } else { DataType::Binary })
    }

    fn run(&self, arguments: &[ArrayRef], _: usize) -> Result<ArrayRef> {
        let (mut all, mut bytes) = (BinaryBuilder::new(), Vec::new());
        let mut add = |geometry: Result<Option<Geometry>>| {
            bytes.clear();
            if let Some(geometry) = geometry?.map(|geometry| self.kind.fit(geometry)).transpose()? {
                check_range(&geometry).map(|()| wkb::write(&geometry, &mut bytes))?;
            }
            all.append_option(Some(&bytes).filter(|bytes| !bytes.is_empty()));
            Result::<_>::Ok(())
        };
        match arguments[0].as_string_opt::<i32>() {
            Some(texts) => texts
                .iter()
                .try_for_each(|text| add(Ok(text.filter(|text| !text.is_empty()).map(parse).transpose()?)))?,
            None => self::all(&arguments[0]).try_for_each(add)?,
        }
        let all = all.finish();
        Ok(if self.is_for_postgis {
            Arc::new(all.iter().map(|wkb| wkb.map(wkb::for_postgis)).collect::<StringArray>())
        } else {
            Arc::new(all)
        })
    }
}
