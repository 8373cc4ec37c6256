use std::sync::Arc;

use encoding_rs::UTF_8;
use indexmap::IndexMap;
use samovar_model::Result;
use samovar_step::{Category, Plan, PlanContext, Rows, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Encoder;
use crate::codec::Codec;
use crate::lines::{LineFile, Render};
use crate::siblings::{Replaces, UniqueName};
use crate::sink::{self, Destination, RowFile};

/// Writes JSON in UTF-8, with an object for each row. The file is replaced only when the whole run succeeds.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct JsonOutput {
    /// The file. Its folders are made, and a name that ends in `.gz`, `.bz2` or `.zst` is compressed.
    #[schemars(extend("format" = "path"))]
    path: String,
    replaces: Option<Replaces>,
    #[serde(default)]
    unique_name: UniqueName,
    /// How the rows stand in the file.
    #[serde(default)]
    #[schemars(extend("default" = "lines"))]
    form: Form,
    /// For fields that go inside nested objects, where: such as `address.city`.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "field" }))]
    paths: IndexMap<String, String>,
    /// Puts the array, or each line's object, under this key of another object.
    key: Option<String>,
    /// How dates and timestamps are written, such as `yyyy/MM/dd`. If unset, as ISO text.
    time_mask: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "JsonForm")]
enum Form {
    /// One on each line, as Spark and Hive read them.
    #[default]
    Lines,
    /// In one array.
    Array,
}

impl Step for JsonOutput {
    const TYPE: &str = "json-output";
    const TITLE: &str = "JSON output";
    const CATEGORY: Category = Category::Output;
    const ALIASES: &[&str] = &["jsonl", "ndjson", "JSON输出"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let input = Encoder::masking_times(cx.input(0)?, self.time_mask.as_deref(), cx)?;
        let is_array = self.form == Form::Array;
        let encoder = Encoder::new(input.names(), &self.paths, cx.project.zone)?;
        let [open, close] = Encoder::ends(self.key.as_deref(), is_array);
        let (start, before, after) = if is_array {
            (open, ",\n".to_owned(), String::new())
        } else {
            (String::new(), open, format!("{close}\n"))
        };
        let render: Render = Arc::new(move |rows| encoder.rows(rows, &before, &after));
        sink::plan(input, (&self.path, &self.replaces, self.unique_name), cx, move |to| {
            let (codec, end) = (Codec::of(&to.target.name()), format!("\n{close}\n"));
            let file = LineFile::create(to, start.clone(), render.clone(), UTF_8, codec)?;
            Ok(if is_array { file.framed(",".len(), end) } else { Box::new(file) })
        })
    }
}

impl Destination {
    /// For another crate's step that writes the one file of its `path`.
    pub fn plan<F>(rows: Rows, path: &str, cx: &PlanContext, create: F) -> Result<Plan>
    where
        F: Fn(Self) -> Result<Box<dyn RowFile>> + Send + Sync + 'static,
    {
        sink::plan(rows, (path, &None, UniqueName(false)), cx, create)
    }
}
