use std::sync::Arc;

use arrow::array::RecordBatch;
use encoding_rs::UTF_8;
use indexmap::IndexMap;
use samovar_model::Result;
use samovar_step::{Category, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Encoder;
use crate::codec::Codec;
use crate::lines::{LineFile, Render};
use crate::siblings::{Replaces, UniqueName};
use crate::sink::{self, RowFile};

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
        let (input, is_array) = (cx.input(0)?, self.form == Form::Array);
        let encoder = Encoder::new(input.names(), &self.paths, cx.project.zone)?;
        let (before, after) = if is_array { (",\n", "") } else { ("", "\n") };
        let render: Render = Arc::new(move |rows| encoder.rows(rows, before, after));
        sink::plan(input, (&self.path, &self.replaces, self.unique_name), cx, move |to| {
            let (codec, start) = (Codec::of(&to.target.name()), if is_array { "[" } else { "" });
            let file = LineFile::create(to, start.to_owned(), render.clone(), UTF_8, codec)?;
            Ok(if is_array { Box::new(ArrayFile { file, first: Some(render.clone()) }) } else { Box::new(file) })
        })
    }
}

struct ArrayFile {
    file: LineFile,
    /// Until the first row, which has no comma before it.
    first: Option<Render>,
}

impl RowFile for ArrayFile {
    fn write(&mut self, rows: RecordBatch) -> Result<()> {
        let Some(render) = self.first.take_if(|_| rows.num_rows() > 0) else { return self.file.write(rows) };
        self.file.add(move || Ok(render(&rows)?.split_off(1)));
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.file.add(|| Ok("\n]\n".to_owned()));
        Box::new(self.file).finish()
    }
}
