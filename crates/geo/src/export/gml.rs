//! GML 3.1 in a WFS feature collection. Its name for WGS 84 puts the latitude first.

use std::fmt::Write;
use std::sync::Arc;

use arrow::array::{Array, AsArray, RecordBatch};
use geo::{Coord, Geometry, LineString, Polygon};
use samovar_files::sink::{Destination, RowFile};
use samovar_model::Result;
use samovar_model::names::Unique;
use samovar_step::convert::text::{self, Style};

use super::{Contents, lines};
use crate::kind::Kind;
use crate::value::put_number;
use crate::wkb;

const START: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<wfs:FeatureCollection xmlns:wfs="http://www.opengis.net/wfs" xmlns:gml="http://www.opengis.net/gml" xmlns:geomesa="http://geomesa.org">
"#;

const SYSTEM: &str = r#" srsName="urn:ogc:def:crs:EPSG::4326""#;

pub fn is_allowed(sign: char) -> bool {
    (sign >= ' ' || "\t\n\r".contains(sign)) && !"\u{fffe}\u{ffff}".contains(sign)
}

/// For an element or an attribute, where a parser would change bare tabs and line breaks.
pub fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for sign in text.chars() {
        match sign {
            '<' | '>' | '&' | '"' | '\t' | '\n' | '\r' => _ = write!(out, "&#{};", u32::from(sign)),
            sign => out.push(sign),
        }
    }
    out
}

fn element_name(name: &str) -> String {
    let is_letter = |sign: char| sign.is_ascii_alphanumeric() || (sign >= 'À' && sign.is_alphabetic());
    let name = name.replace(|sign| !is_letter(sign), "_");
    if name.starts_with(|first: char| !first.is_ascii_digit()) { name } else { format!("_{name}") }
}

fn within(name: &str, attributes: &str, out: &mut String, inner: impl FnOnce(&mut String)) {
    out.extend(["<gml:", name, attributes, ">"]);
    inner(out);
    out.extend(["</gml:", name, ">"]);
}

fn put_positions(name: &str, coords: &[Coord], out: &mut String) {
    within(name, "", out, |out| {
        for (index, number) in coords.iter().flat_map(|coord| [coord.y, coord.x]).enumerate() {
            out.extend((index > 0).then_some(' '));
            put_number(number, out);
        }
    });
}

fn put_line(line: &LineString, system: &str, out: &mut String) {
    within("LineString", system, out, |out| put_positions("posList", &line.0, out));
}

fn put_polygon(polygon: &Polygon, system: &str, out: &mut String) {
    within("Polygon", system, out, |out| {
        for (index, ring) in wkb::rings(polygon).enumerate() {
            within(if index == 0 { "exterior" } else { "interior" }, "", out, |out| {
                within("LinearRing", "", out, |out| put_positions("posList", &ring.0, out))
            });
        }
    });
}

fn put_members<T>(
    [name, member]: [&str; 2],
    parts: &[T],
    system: &str,
    out: &mut String,
    put: impl Fn(&T, &str, &mut String),
) {
    within(name, system, out, |out| parts.iter().for_each(|part| within(member, "", out, |out| put(part, "", out))));
}

/// For a geometry that [`wkb::read`] has given.
fn put(geometry: &Geometry, system: &str, out: &mut String) {
    match geometry {
        Geometry::Point(point) => within("Point", system, out, |out| put_positions("pos", &[point.0], out)),
        Geometry::LineString(line) => put_line(line, system, out),
        Geometry::Polygon(polygon) => put_polygon(polygon, system, out),
        Geometry::MultiPoint(all) => {
            put_members(["MultiPoint", "pointMember"], &all.0, system, out, |point, system, out| {
                put(&(*point).into(), system, out)
            })
        }
        Geometry::MultiLineString(all) => put_members(["MultiCurve", "curveMember"], &all.0, system, out, put_line),
        Geometry::MultiPolygon(all) => put_members(["MultiSurface", "surfaceMember"], &all.0, system, out, put_polygon),
        Geometry::GeometryCollection(all) => put_members(["MultiGeometry", "geometryMember"], &all.0, system, out, put),
        _ => {}
    }
}

pub fn create(contents: Arc<Contents>, to: Destination) -> Result<Box<dyn RowFile>> {
    let (feature, mut unique) = (element_name(&contents.name), Unique::default());
    let names = Vec::from_iter(
        contents.attributes.iter().map(|attribute| element_name(&unique.take(&element_name(&attribute.name)))),
    );
    let render = move |rows: &RecordBatch| {
        let mut columns = rows.columns()[1..].to_vec();
        for (column, attribute) in columns
            .iter_mut()
            .zip(&contents.attributes)
            .filter(|(_, attribute)| !matches!(attribute.kind, Kind::Geometry(_)))
        {
            *column = lines::spelled(attribute, column)?;
        }
        let writers = columns
            .iter()
            .map(|column| text::writer(column, chrono_tz::UTC, Style::Iso))
            .collect::<Result<Vec<_>>>()?;
        let (mut out, mut cell) = (String::new(), String::new());
        for (row, id) in rows.column(0).as_string::<i32>().iter().enumerate() {
            let id = id.map(|id| format!(" gml:id=\"{}\"", escaped(id))).unwrap_or_default();
            out.extend(["<gml:featureMember><geomesa:", &feature, &id, ">"]);
            for place in (0..columns.len()).filter(|place| columns[*place].is_valid(row)) {
                out.extend(["<geomesa:", &names[place], ">"]);
                if let Kind::Geometry(_) = contents.attributes[place].kind {
                    put(
                        &wkb::read(columns[place].as_binary::<i32>().value(row)).map_err(crate::geometry::bad)?,
                        SYSTEM,
                        &mut out,
                    );
                } else {
                    cell.clear();
                    writers[place](row, &mut cell);
                    out.push_str(&escaped(&cell));
                }
                out.extend(["</geomesa:", &names[place], ">"]);
            }
            out.extend(["</geomesa:", &feature, "></gml:featureMember>\n"]);
        }
        Ok(out)
    };
    lines::framed(to, [START.to_owned(), "</wfs:FeatureCollection>\n".to_owned()], "", Arc::new(render))
}
