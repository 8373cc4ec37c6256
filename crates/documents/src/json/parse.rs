use encoding_rs::Encoding;
use indexmap::IndexMap;
use samovar_files::csv;
use samovar_model::{Problem, Result};
use samovar_step::types::Cast;
use samovar_step::{Category, Inputs, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::extract::{self, Extractor};
use crate::codes;
use crate::reading::{self, Column, Document, Files, Found, Reader, TextField};

/// Makes rows of the values that JSONPaths find in a field's text, or in files.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(deny_unknown_fields)]
pub struct ParseJson {
    #[serde(flatten)]
    files: Files,
    text_field: Option<TextField>,
    /// The path to the rows, such as `$.data.items`. The fields' paths then start at each row.
    rows: Option<String>,
    /// Each field and its path, such as `address.city` or `$.items[*].id`. Paths that find several values give several rows.
    fields: IndexMap<String, String>,
    /// The types of the fields that are not text.
    #[serde(default)]
    types: IndexMap<String, Cast>,
    /// A path that finds nothing is an error, and not NULL.
    #[serde(default)]
    required: bool,
    /// Lines the values up as they are found. Otherwise an object that lacks a key gives a NULL, and one that lacks them all no row.
    #[serde(default)]
    close_gaps: bool,
    /// That of files, such as utf-8 or gbk. A byte-order mark overrides it.
    #[serde(default = "csv::utf8")]
    encoding: String,
}

impl Step for ParseJson {
    const TYPE: &str = "parse-json";
    const TITLE: &str = "Parse JSON";
    const CATEGORY: Category = Category::Transform;
    const INPUTS: Inputs = reading::OPTIONAL_INPUT;
    const ALIASES: &[&str] = &["JSON input", "JSONPath", "JSON normalize input", "JSON输入"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let mut extractor = Extractor::new(self.rows.as_deref(), &self.fields)?;
        (extractor.by_object, extractor.is_required) = (!self.close_gaps, self.required);
        let reader = JsonReader { extractor, encoding: csv::encoding(&self.encoding)? };
        self.files.plan(self.text_field.as_ref(), reader, Column::all(self.fields.keys(), &self.types, cx)?, cx)
    }
}

struct JsonReader {
    extractor: Extractor,
    encoding: &'static Encoding,
}

impl Reader for JsonReader {
    fn read(&self, document: &Document, found: &mut Found) -> Result<()> {
        let text = if let Document::Text("") = document { "{}".into() } else { document.text(self.encoding)? };
        let json = serde_json::from_str::<&RawValue>(&text);
        let json = json.map_err(|cause| Problem::because(codes::MALFORMED_JSON, cause))?.get();
        let (mut counted, mut line, mut cells) = (0, 1, Vec::new());
        for record in self.extractor.records(json)? {
            self.extractor.rows(record, |values| {
                // Each value is a part of the text, so its address tells its line.
                let last = values.iter().flatten().fold(record.as_ptr(), |last, value| last.max(value.as_ptr()));
                let offset = counted.max(last as usize - text.as_ptr() as usize);
                (counted, line) = (offset, line + reading::line_breaks(&text.as_bytes()[counted..offset]));
                for value in values {
                    cells.push(value.map_or(Ok(None), extract::cell)?);
                }
                found.row(line, cells.drain(..))
            })?;
        }
        Ok(())
    }
}
