//! The types of geometries, and the fields that hold them.

use arrow::array::{ArrayRef, AsArray, BinaryBuilder};
use arrow::datatypes::DataType;
use geo::{Coord, CoordsIter, Geometry, MultiLineString, MultiPoint, MultiPolygon};
use indexmap::IndexMap;
use samovar_model::{Problem, Problems, Result};
use samovar_step::formula::kernel::{self, Kernel};
use samovar_step::plan::Expr;
use samovar_step::{Rows, types};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{codes, wkb, wkt};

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
        all.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Geometry => "Geometry",
            Self::Point => "Point",
            Self::LineString => "LineString",
            Self::Polygon => "Polygon",
            Self::MultiPoint => "MultiPoint",
            Self::MultiLineString => "MultiLineString",
            Self::MultiPolygon => "MultiPolygon",
            Self::GeometryCollection => "GeometryCollection",
        }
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
    let is_off = |coord: &Coord| !(coord.x.abs() <= 180.0 && coord.y.abs() <= 90.0);
    let found = match geometry {
        Geometry::Point(point) => Some(point.0).filter(is_off),
        Geometry::Polygon(polygon) => polygon.coords_iter().find(is_off),
        other => other.coords_iter().find(is_off),
    };
    match found {
        Some(coord) => Err(bad(format!("({} {}) is not on Earth; the longitude comes first", coord.x, coord.y))),
        None => Ok(()),
    }
}

/// WKT, or WKB in hex.
pub fn parse(text: &str) -> Result<Geometry, Problem> {
    let text = text.trim();
    if text.starts_with('0') { wkb::read_hex(text) } else { wkt::read(text) }.map_err(bad)
}

pub fn spelled(geometry: &Geometry) -> String {
    let mut text = String::new();
    wkt::write(geometry, &mut text);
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

/// WKB, or with an SRID as PostGIS takes it: in binary or as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Wkb,
    Extended(u32),
    Hex(u32),
}

/// The field as geometries of that type, on Earth.
pub fn checked(rows: &Rows, field: usize, kind: GeometryType, form: Form) -> Result<Expr> {
    match rows.field(field).data_type() {
        DataType::Binary | DataType::Utf8 => {
            Ok(kernel::function(Checked { kind, form }).call(vec![rows.column(field)]))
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
    form: Form,
}

impl Kernel for Checked {
    fn name(&self) -> &str {
        "geometry"
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(if let Form::Hex(_) = self.form { DataType::Utf8 } else { DataType::Binary })
    }

    fn run(&self, arguments: &[ArrayRef], _: usize) -> Result<ArrayRef> {
        let (mut all, mut bytes) = (BinaryBuilder::with_capacity(arguments[0].len(), 0), Vec::new());
        let mut add = |geometry: Result<Option<Geometry>>| {
            let Some(geometry) = geometry? else {
                all.append_null();
                return Ok(());
            };
            bytes.clear();

            check_range(&geometry)?;
            wkb::write(&self.kind.fit(geometry)?, &mut bytes);
            if let Form::Extended(srid) | Form::Hex(srid) = self.form {
                wkb::extend(&mut bytes, srid);
            }
            if let Form::Hex(_) = self.form {
                all.append_value(wkb::hex(&bytes))
            } else {
                all.append_value(&bytes)
            }
            Result::<_>::Ok(())
        };
        match arguments[0].as_string_opt::<i32>() {
            Some(texts) => texts
                .iter()
                .try_for_each(|text| add(Ok(text.filter(|text| !text.is_empty()).map(parse).transpose()?)))?,
            None => self::all(&arguments[0]).try_for_each(add)?,
        }
        arrow::compute::cast(&all.finish(), &self.result(&[])?).map_err(samovar_step::codes::arrow)
    }
}
