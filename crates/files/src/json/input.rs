use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use arrow::array::{ArrayRef, StringArray};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use encoding_rs::UTF_8;
use indexmap::IndexMap;
use samovar_model::{Problem, Result};
use samovar_step::formula::json_path;
use samovar_step::source::{self, Chunk, Chunks, Origin, ReadContext, Source};
use samovar_step::spark::{Remote, lacking};
use samovar_step::types::Cast;
use samovar_step::{Category, Plan, PlanContext, Step};
use samovar_storage::{Place, Wildcard};
use schemars::JsonSchema;
use serde::Deserialize;

use super::cutter::Cutter;
use crate::messages::{Layout, Messages, Shape, Syntax};
use crate::paths::{self, Named};
use crate::{codes, csv};

const SAMPLE_ROWS: usize = 1000;
const SAMPLE_FILES: usize = 20;
const CHUNK_BYTES: usize = 1 << 20;

/// Reads JSON: one object on each line, or an array of them. A nested value is its JSON text unless its type is given.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct JsonInput {
    /// A file, or a pattern such as `in/**/*.json`. Compressed ones such as `.gz` are unpacked.
    #[schemars(extend("format" = "path"))]
    path: String,
    name_filter: Option<crate::paths::NameFilter>,
    /// The path to the array of rows, such as `data.items`. If unset, they are the file's own.
    #[serde(default)]
    rows: String,
    /// The fields and their types. If unset, each key is a field, with a type from its values.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "own-field" }))]
    fields: IndexMap<String, Cast>,
    /// For fields that lie inside nested values, where: such as `address.city` or `tags[0]`.
    #[serde(default)]
    paths: IndexMap<String, String>,
    /// Whether the keys that `fields` does not list are fields too. If unset, only where it lists none.
    other_fields: Option<bool>,
    /// Such as utf-8, gbk or utf-16le. A byte-order mark overrides it.
    #[serde(default = "csv::utf8")]
    #[schemars(extend("examples" = ["utf-8", "gbk", "gb18030", "utf-16le"]))]
    encoding: String,
    /// Adds a field of this name with each row's file.
    file_field: Option<String>,
}

impl Step for JsonInput {
    const TYPE: &str = "json-input";
    const TITLE: &str = "JSON input";
    const CATEGORY: Category = Category::Input;
    const ALIASES: &[&str] = &["jsonl", "ndjson", "JSON输入"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let (files, wildcard) = paths::matching(&self.path, &self.name_filter, cx)?;
        let mut sample = Messages::default();
        for (index, file) in files.iter().enumerate() {
            if sample.count() >= SAMPLE_ROWS
                || sample.bytes.len() >= CHUNK_BYTES
                || (index >= SAMPLE_FILES && sample.count() > 0)
            {
                break;
            }
            gather(&mut self.open(file, Arc::default())?, &mut sample, SAMPLE_ROWS)?;
        }
        let Self { fields, paths, other_fields, .. } = self;
        let shape = Shape { syntax: Syntax::Json, encoding: UTF_8, fields, paths, other_fields: *other_fields };
        let layout =
            shape.layout(&sample, cx).map_err(|problems| problems.map(|problem| problem.file(&files[0].shown)))?;
        let added = self.file_field.iter().map(|name| Field::new(name, DataType::Utf8, true));
        let schema = Arc::new(Schema::new(layout.fields().chain(added).collect::<Vec<_>>()));
        samovar_step::rows::unique(schema.fields().iter().map(|field| field.name().as_str()))?;
        cx.for_spark(|_, word| self.remote(&files, &layout, word));
        Ok(Plan::Source(Arc::new(JsonSource { settings: self.clone(), files, wildcard, layout, schema })))
    }
}

impl JsonInput {
    fn remote(&self, files: &[Named], layout: &Layout, word: &str) -> Result<Remote> {
        let (encoding, mut first) = (csv::encoding(&self.encoding)?, Vec::new());
        let lines = crate::spark::lines(files, encoding, false, word)?;
        let settings = [
            ("rows", !self.rows.is_empty()),
            ("paths", !self.paths.is_empty()),
            ("file-field", self.file_field.is_some()),
            ("mask", self.fields.values().any(|cast| cast.mask.is_some())),
        ];
        settings.into_iter().try_for_each(|(setting, is_set)| if is_set { Err(lacking(setting)) } else { Ok(()) })?;
        let text = csv::decode_text(&files[0].place, encoding, Arc::default());
        let line = text.and_then(|text| BufReader::new(text.take(CHUNK_BYTES as u64)).read_until(b'\n', &mut first));
        line.map_err(|cause| files[0].cannot_unpack(cause))?;
        if !first.starts_with(b"{") || serde_json::from_slice::<serde::de::IgnoredAny>(&first).is_err() {
            return Err(Problem::new(codes::SPARK_NEEDS_LINES).file(&files[0].shown).into());
        }
        super::spark::rows(lines, layout, self.other_fields.unwrap_or(self.fields.is_empty())).map(Remote::Reading)
    }

    fn open(&self, file: &Named, fetched: Arc<AtomicU64>) -> Result<Cutter> {
        let turns = json_path::turns(self.rows.trim_end_matches("[*]"));
        let turns = turns.ok_or_else(|| Problem::new(codes::BAD_JSON_PATH).arg("path", &self.rows).at("rows"))?;
        let text = csv::decode_text(&file.place, csv::encoding(&self.encoding)?, fetched);
        Ok(Cutter::new(file.clone(), text.map_err(|cause| file.cannot_unpack(cause))?, (self.rows.clone(), turns)))
    }
}

/// Adds rows until there are `most`, or a chunk's worth. Gives their lines.
fn gather(cutter: &mut Cutter, rows: &mut Messages, most: usize) -> Result<Vec<u64>> {
    let mut lines = Vec::new();
    while rows.count() < most && rows.bytes.len() < CHUNK_BYTES {
        let Some((line, row)) = cutter.next_row()? else { break };
        rows.push(Some(row));
        lines.push(line);
    }
    Ok(lines)
}

struct JsonSource {
    settings: JsonInput,
    files: Vec<Named>,
    wildcard: Wildcard,
    layout: Layout,
    schema: SchemaRef,
}

impl Source for JsonSource {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn is_inferred(&self, field: usize) -> bool {
        self.layout.is_inferred(field)
    }

    fn would_find(&self, place: &Place) -> bool {
        self.wildcard.matches(place)
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        paths::measure(self.files.iter(), &cx.gauge);
        Ok(source::one_after_another(self.files.clone(), move |file| {
            cx.gauge.begin_file();
            let (source, cx, fetched) = (self.clone(), cx.clone(), Arc::<AtomicU64>::default());
            let (mut cutter, origin) =
                (self.settings.open(&file, fetched.clone())?, cx.origins.add(Origin::Lines(file.shown.clone())));
            let mut next = move || {
                let (mut rows, source, cx, name) =
                    (Messages::default(), source.clone(), cx.clone(), file.shown.clone());
                let positions: Vec<_> =
                    gather(&mut cutter, &mut rows, cx.batch_rows)?.into_iter().map(|line| origin + line).collect();
                cx.gauge.advance(fetched.swap(0, Relaxed));
                let has_rows = !positions.is_empty();
                let decode = move || {
                    let names = |_| {
                        Arc::new(StringArray::from_iter_values(std::iter::repeat_n(&name, rows.count()))) as ArrayRef
                    };
                    let added: Vec<_> = source.settings.file_field.iter().map(names).collect();
                    Ok(vec![source.layout.decode(&rows, positions, &added, false, &cx)?])
                };
                Ok(has_rows.then(|| Box::new(decode) as Chunk))
            };
            Ok(Box::new(std::iter::from_fn(move || next().transpose())))
        }))
    }
}
