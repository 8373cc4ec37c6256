//! The formats of text, whose batches are spelled on all cores.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch, StringArray, StringBuilder};
use arrow::datatypes::TimestampMicrosecondType;
use samovar_files::JsonEncoder;
use samovar_files::codec::Codec;
use samovar_files::lines::{LineFile, Render};
use samovar_files::sink::{Destination, RowFile};
use samovar_model::{Problem, Result};
use samovar_step::convert::text::{self, Style};
use samovar_step::types;

use super::{Attribute, Contents, gml};
use crate::kind::Kind;
use crate::value::spell_time;
use crate::{geojson, geometry, wkt};

const PAGE: &str = include_str!("leaflet.html");

pub fn framed(
    to: Destination,
    [start, end]: [String; 2],
    between: &'static str,
    render: Render,
) -> Result<Box<dyn RowFile>> {
    let file = LineFile::create(to, start, render, samovar_files::csv::encoding("utf-8")?, Codec::None)?;
    Ok(file.framed(between.len(), end))
}

/// With geometries as WKT, and instants in UTC.
pub fn spelled(attribute: &Attribute, array: &ArrayRef) -> Result<ArrayRef> {
    Ok(match attribute.kind {
        Kind::Geometry(_) => {
            let (mut all, mut text) = (StringBuilder::new(), String::new());
            for geometry in geometry::all(array) {
                text.clear();
                all.append_option(geometry?.map(|geometry| wkt::write(&geometry, &mut text)).map(|()| &text));
            }
            Arc::new(all.finish())
        }
        _ if attribute.field == types::instant() => Arc::new(
            array
                .as_primitive::<TimestampMicrosecondType>()
                .iter()
                .map(|micros| micros.map(spell_time))
                .collect::<StringArray>(),
        ),
        _ => array.clone(),
    })
}

pub fn delimited(contents: Arc<Contents>, delimiter: u8, to: Destination) -> Result<Box<dyn RowFile>> {
    let writer = move || csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    let text = |writer: csv::Writer<Vec<u8>>| {
        Ok(String::from_utf8(writer.into_inner().map_err(Problem::internal)?).map_err(Problem::internal)?)
    };
    let mut header = writer();
    if contents.has_header {
        header
            .write_record(contents.has_id.then(|| "id".to_owned()).into_iter().chain(contents.specs()))
            .map_err(Problem::internal)?;
    }
    let render = move |rows: &RecordBatch| {
        let attributes =
            contents.attributes.iter().zip(&rows.columns()[1..]).map(|(attribute, array)| spelled(attribute, array));
        let columns = contents
            .has_id
            .then(|| Ok(rows.column(0).clone()))
            .into_iter()
            .chain(attributes)
            .collect::<Result<Vec<_>>>()?;
        let writers = columns
            .iter()
            .map(|column| text::writer(column, chrono_tz::UTC, Style::Iso))
            .collect::<Result<Vec<_>>>()?;
        let (mut lines, mut cell) = (writer(), String::new());
        for row in 0..rows.num_rows() {
            for (column, write) in columns.iter().zip(&writers) {
                cell.clear();
                column.is_valid(row).then(|| write(row, &mut cell));
                lines.write_field(&cell).map_err(Problem::internal)?;
            }
            lines.write_record(None::<&[u8]>).map_err(Problem::internal)?;
        }
        text(lines)
    };
    framed(to, [text(header)?, String::new()], "", Arc::new(render))
}

/// In a page, no text may close the script that holds it.
pub fn geojson(contents: Arc<Contents>, is_page: bool, to: Destination) -> Result<Box<dyn RowFile>> {
    let places = Vec::from_iter((0..contents.attributes.len()).filter(|place| Some(*place) != contents.geometry));
    let encoder = JsonEncoder::new(
        places.iter().map(|place| contents.attributes[*place].name.as_str()),
        &Default::default(),
        chrono_tz::UTC,
    )?;
    let (before, after) = PAGE.split_once("FEATURES").filter(|_| is_page).unwrap_or(("", "\n"));
    let start = before.replace("TITLE", &gml::escaped(&contents.name)) + r#"{"type":"FeatureCollection","features":["#;
    let render = move |rows: &RecordBatch| {
        let columns =
            places.iter().map(|place| Ok(("", spelled(&contents.attributes[*place], rows.column(place + 1))?, true)));
        let columns = columns.chain([Ok(("", rows.column(0).clone(), true))]).collect::<Result<Vec<_>>>()?;
        let properties = RecordBatch::try_from_iter_with_nullable(columns).map_err(samovar_step::codes::arrow)?;
        let (write, mut out) = (encoder.writer(&properties)?, String::new());
        let mut geometries = contents.geometry.into_iter().flat_map(|place| geometry::all(rows.column(place + 1)));
        for (row, id) in rows.column(0).as_string::<i32>().iter().enumerate() {
            out.push_str(",\n{\"type\":\"Feature\",");
            if let Some(id) = id {
                out.extend(["\"id\":", &serde_json::to_string(id).map_err(Problem::internal)?, ","]);
            }
            out.push_str("\"geometry\":");
            match geometries.next().transpose()?.flatten() {
                Some(geometry) => geojson::write(&geometry, &mut out),
                None => out.push_str("null"),
            }
            out.push_str(",\"properties\":");
            write(row, &mut out);
            out.push('}');
        }
        Ok(if is_page { out.replace('<', "\\u003c") } else { out })
    };
    framed(to, [start, format!("\n]}}{after}")], ",", Arc::new(render))
}
