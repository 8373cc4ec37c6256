use std::io::BufRead;
use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryArray, StringArray};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use indexmap::IndexMap;
use samovar_model::dirty::{Heading, Line};
use samovar_model::names::{self, Unique};
use samovar_model::{Problem, Problems, Result};
use samovar_step::codes::UNKNOWN_FIELD;
use samovar_step::convert::{Cells, Conversion, Converted, Fault};
use samovar_step::source::{self, Chunk, Chunks, Decoded, LINES, Origin, ReadContext, Source};
use samovar_step::types::{Cast, FieldType};
use samovar_step::{Category, Plan, PlanContext, Step};
use samovar_storage::Place;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::codes;

const REASONS: [&str; 5] = ["error_field", "error_value", "error_reason", "error_file", "error_line"];
const CHUNK_BYTES: usize = 1 << 20;

/// Reads a file of bad rows that a pipeline's `dirty` setting has saved.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BadRowsInput {
    /// The file.
    #[schemars(extend("format" = "path"))]
    path: String,
    /// Other types for some of the fields. Those of an input step's bad rows are all text.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "own-field" }))]
    fields: IndexMap<String, Cast>,
    /// Gives each row as text, after the field, value, reason and position of its problem, worded in this language.
    reasons: Option<Reasons>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Reasons {
    /// English.
    En,
    /// Chinese.
    Zh,
}

impl Step for BadRowsInput {
    const TYPE: &str = "bad-rows-input";
    const TITLE: &str = "Saved bad rows";
    const CATEGORY: Category = Category::Input;
    const ALIASES: &[&str] = &["dirty data", "replay", "脏数据", "重放"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let path = Place::of(&self.path, cx.project).map_err(|problems| problems.at("path"))?;
        let saved = Heading::read(path.stream(), &path).map_err(|problems| problems.at("path"))?.0.fields;
        let kind = |name: &String| {
            name.parse::<FieldType>().ok().filter(|_| self.reasons.is_none()).map_or(DataType::Utf8, |kind| kind.0)
        };
        let mut casts: Vec<Cast> = saved.values().map(|name| kind(name).into()).collect();
        for (name, cast) in &self.fields {
            let index = names::find(name, saved.keys().map(String::as_str), UNKNOWN_FIELD);
            casts[index.map_err(|problems| problems.at(&format!("fields/{name}")))?] = cast.clone();
        }
        let mut taken = Unique::after(saved.keys().map(String::as_str));
        let reasons =
            REASONS.iter().filter(|_| self.reasons.is_some()).map(|name| (taken.take(name), DataType::Utf8.into()));
        let all: Vec<(String, Cast)> = reasons.chain(saved.keys().cloned().zip(casts)).collect();
        let conversions = Problems::gather(all.iter().map(|(_, cast)| cx.conversion_from_text(cast)))
            .map_err(|problems| problems.at("fields"))?;
        let fields: Vec<_> = all.into_iter().map(|(name, cast)| Field::new(name, cast.to.0, true)).collect();
        let (shown, schema) = (path.shown(cx.project), Arc::new(Schema::new(fields)));
        Ok(Plan::Source(Arc::new(Saved {
            path,
            shown,
            names: saved.into_keys().collect(),
            conversions,
            schema,
            reasons: self.reasons,
        })))
    }
}

struct Saved {
    path: Place,
    shown: String,
    names: Vec<String>,
    conversions: Vec<Conversion>,
    schema: SchemaRef,
    reasons: Option<Reasons>,
}

impl Source for Saved {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        let (origin, mut lines) = (
            cx.origins.add(Origin::Lines(self.shown.clone())),
            (2..).zip(Heading::read(self.path.stream(), &self.path)?.1.lines()),
        );
        Ok(Box::new(std::iter::from_fn(move || {
            let (mut chunk, mut bytes) = (Vec::new(), 0);
            while let Some((number, line)) =
                (chunk.len() < cx.batch_rows && bytes < CHUNK_BYTES).then(|| lines.next()).flatten()
            {
                match line {
                    Ok(line) if line.trim().is_empty() => {}
                    Ok(line) => {
                        bytes += line.len();
                        chunk.push((number, line));
                    }
                    Err(cause) => return Some(Err(self.path.cannot_read(cause).line(number).into())),
                }
            }
            let (source, cx) = (self.clone(), cx.clone());
            (!chunk.is_empty()).then(|| Ok(Box::new(move || Ok(vec![source.decode(&chunk, origin, &cx)?])) as Chunk))
        })))
    }
}

impl Saved {
    /// The cells of a row, and what it was if it could not be cut into them.
    fn cells(&self, text: &str) -> Result<(Vec<Option<String>>, Option<String>), String> {
        let Line { mut row, malformed, error } = serde_json::from_str(text).map_err(|cause| cause.to_string())?;
        let reason = if self.reasons == Some(Reasons::Zh) { error.reason_zh } else { error.reason };
        let reasons = [error.field, error.value, Some(reason), error.file, error.line.map(|line| line.to_string())];
        let own = self.names.iter().map(|name| row.swap_remove(name).ok_or_else(|| format!("`row` lacks `{name}`")));
        let cells =
            reasons.into_iter().filter(|_| self.reasons.is_some()).map(Ok).chain(own).collect::<Result<_, _>>()?;
        Ok((cells, malformed.filter(|_| self.reasons.is_none())))
    }

    fn decode(&self, lines: &[(u64, String)], origin: u64, cx: &ReadContext) -> Result<Decoded> {
        let (mut rows, mut problems) = (Vec::new(), Vec::new());
        for (number, text) in lines {
            let broken = |cause| Problem::because(codes::BAD_SAVED_ROW, cause).file(&self.shown).line(*number);
            let (cells, malformed) = self.cells(text).map_err(broken)?;
            problems.extend(
                malformed.map(|line| (rows.len(), Problem::new(codes::STILL_MALFORMED).arg(LINES, 1).value(line))),
            );
            rows.push(cells);
        }
        let mut arrays = Vec::new();
        for &index in &cx.columns {
            let (cells, conversion) =
                (rows.iter().map(|row| row[index].as_deref()).collect::<StringArray>(), &self.conversions[index]);
            let converted =
                if conversion.to == DataType::Binary { from_hex(&cells) } else { conversion.parse(&Cells::of(&cells)) };
            let problem = |(row, fault)| {
                (row, conversion.problem(fault, cells.value(row).to_owned()).field(self.schema.field(index).name()))
            };
            problems.extend(converted.faults.into_iter().map(problem));
            arrays.push(converted.array);
        }
        let mut decoded = Decoded {
            rows: source::batch(cx.schema.clone(), arrays, rows.len())?,
            positions: lines.iter().map(|(number, _)| origin + number).collect(),
            bad: Vec::new(),
            bytes: lines.iter().map(|(_, text)| text.len() as u64).sum(),
        };
        decoded.reject(problems, |row| rows[row].clone()).map(|()| decoded)
    }
}

fn from_hex(cells: &StringArray) -> Converted {
    let mut faults = Vec::new();
    let values = cells
        .iter()
        .enumerate()
        .map(|(row, cell)| hex::decode(cell?).map_err(|_| faults.push((row, Fault::Invalid))).ok());
    Converted { array: Arc::new(values.collect::<BinaryArray>()) as ArrayRef, faults }
}
