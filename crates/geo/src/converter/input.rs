use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use arrow::datatypes::{Field, Schema, SchemaRef};
use samovar_files::paths::{self, NameFilter, Named};
use samovar_model::{Problem, Result};
use samovar_step::formula::json_path::{self, Turn};
use samovar_step::source::{self, BadRow, Chunk, Chunks, Decoded, LINES, Origin, ReadContext, Source};
use samovar_step::{Category, Plan, PlanContext, Step};
use samovar_storage::{Place, Wildcard};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::Converter;
use super::records::{Record, Syntax};
use super::transforms::Extract;
use crate::expression::Computed;
use crate::value::Value;
use crate::{codes, geometry};

const CHUNK_BYTES: usize = 512 << 10;

/// Reads delimited text or JSON as features, as a GeoMesa converter file says. The first field is `feature_id`, and geometries are WKB.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ConverterInput {
    /// A file, or a pattern such as `in/*.csv`. Compressed ones such as `.gz` are unpacked.
    #[schemars(extend("format" = "path"))]
    path: String,
    name_filter: Option<NameFilter>,
    /// The converter's HOCON file. If it also has the feature type, that gives the fields.
    #[schemars(extend("format" = "path"))]
    converter: String,
    /// Which converter, if the file has several.
    converter_name: Option<String>,
}

struct Features {
    converter: Converter,
    files: Vec<Named>,
    wildcard: Wildcard,
}

impl Step for ConverterInput {
    const TYPE: &str = "converter-input";
    const TITLE: &str = "GeoMesa converter";
    const CATEGORY: Category = Category::Input;
    const ALIASES: &[&str] = &["GeoJSON", "WKT", "ingest", "时空数据导入"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let converter = Converter::read(&self.converter, self.converter_name.as_deref(), cx.project)
            .map_err(|problems| problems.at("converter"))?;
        samovar_files::csv::encoding(&converter.encoding)
            .map_err(|problems| problems.map(|problem| problem.at("converter")))?;
        let (files, wildcard) = paths::matching(&self.path, &self.name_filter, cx)?;
        Ok(Plan::Source(Arc::new(Features { converter, files, wildcard })))
    }
}

fn bad_json(cause: serde_json::Error) -> Problem {
    Problem::because(samovar_files::codes::BAD_JSON, cause)
}

fn extracted<'a>(extract: Option<&Extract>, feature: &'a str, root: &'a str) -> Computed<'a> {
    let Some(Extract { turns, is_from_root, kind }) = extract else { return Ok(Value::Text(feature.into())) };
    kind.convert(match json_path::follow(if *is_from_root { root } else { feature }, turns) {
        None | Some("null") => Value::Null,
        Some(text) if text.starts_with('"') => serde_json::from_str::<String>(text).map_err(bad_json)?.into(),
        Some(other) => Value::Text(other.into()),
    })
}

/// The features of some records.
struct Decoding<'a> {
    converter: &'a Converter,
    file: &'a str,
    record: Vec<Value<'a>>,
    /// The attributes of each good feature, one after another.
    values: Vec<Value<'a>>,
    lines: Vec<u64>,
    bad: Vec<(u64, Problem, String)>,
}

impl<'a> Decoding<'a> {
    /// Of a record whose fields are computed.
    fn attributes(&mut self) -> Result<(), Problem> {
        let Converter { attributes, required, checks_range, .. } = self.converter;
        for (place, (name, (kind, slot))) in attributes.iter().enumerate() {
            let value = kind.convert(std::mem::take(&mut self.record[*slot])).and_then(|value| match &value {
                Value::Geometry(found) if *checks_range => {
                    geometry::check_range(found).map_err(|problem| problem.value(value.text())).map(|()| value)
                }
                Value::Null if required.contains(&place) => Err(Problem::new(codes::VALUE_REQUIRED)),
                _ => Ok(value),
            });
            self.values.push(value.map_err(|problem| problem.field(name))?);
        }
        Ok(())
    }

    fn end(&mut self, line: u64, computed: Result<(), Problem>, whole: impl FnOnce() -> String) {
        match computed.and_then(|()| self.attributes()) {
            Ok(()) => self.lines.push(line),
            Err(problem) => self.bad.push((line, problem, whole())),
        }
        self.values.truncate(self.lines.len() * self.converter.attributes.len());
    }

    fn text(&self, bytes: &'a [u8]) -> Result<&'a str, Problem> {
        std::str::from_utf8(bytes)
            .map_err(|_| Problem::new(samovar_files::codes::WRONG_ENCODING).arg("encoding", &self.converter.encoding))
    }

    fn add_cells(&mut self, record: &'a Record, delimiter: u8, trims: bool) {
        let transforms = &self.converter.transforms;
        let cells = || record.cells().map(|cell| if trims { cell.trim_ascii() } else { cell });
        let whole = || String::from_utf8_lossy(&Vec::from_iter(cells()).join(&delimiter)).into_owned();
        if record.is_open {
            return self.end(record.line, Err(Problem::new(samovar_files::codes::UNCLOSED_QUOTE)), whole);
        }
        transforms.begin(record.line, self.file, &mut self.record);
        self.record.push(if transforms.uses_whole_record { whole().into() } else { Value::Null });
        let filled =
            cells().try_for_each(|cell| self.text(cell).map(|text| self.record.push(Value::Text(text.into()))));
        let computed = filled.and_then(|()| transforms.compute(&mut self.record, |_| None));
        self.end(record.line, computed, whole);
    }

    /// `turns` lead to the features, if the record is a whole document.
    fn add_json(&mut self, Record { line, bytes, .. }: &'a Record, turns: Option<&[Turn]>) {
        let transforms = &self.converter.transforms;
        let (root, features) = match self.text(bytes).and_then(|root| Ok((root, features(root, turns)?))) {
            Ok(found) => found,
            Err(problem) => return self.end(*line, Err(problem), || String::from_utf8_lossy(bytes).into_owned()),
        };
        for feature in features {
            transforms.begin(*line, self.file, &mut self.record);
            self.record.push(Value::Null);
            let computed = transforms.compute(&mut self.record, |extract| Some(extracted(extract, feature, root)));
            self.end(*line, computed, || feature.to_owned());
        }
    }

    fn add(&mut self, record: &'a Record) {
        match &self.converter.syntax {
            Syntax::Delimited { delimiter, trims, .. } => self.add_cells(record, *delimiter, *trims),
            Syntax::Json { turns, needs_root, .. } => self.add_json(record, needs_root.then_some(turns)),
        }
    }
}

fn features<'a>(root: &'a str, turns: Option<&[Turn]>) -> Result<Vec<&'a str>, Problem> {
    serde_json::from_str::<&RawValue>(root).map_err(bad_json)?;
    match turns.map(|turns| json_path::follow(root, turns)) {
        None => Ok(vec![root]),
        Some(None) => Err(Problem::new(codes::VALUE_REQUIRED).field("feature-path")),
        Some(Some(all)) if all.starts_with('[') => {
            Ok(serde_json::from_str::<Vec<&RawValue>>(all).map_err(bad_json)?.into_iter().map(RawValue::get).collect())
        }
        Some(Some(one)) => Ok(vec![one]),
    }
}

impl Features {
    fn decode(&self, records: &[Record], (file, origin): (&str, u64), cx: &ReadContext) -> Result<Decoded> {
        let (converter, (record, values, lines, bad)) = (&self.converter, Default::default());
        let (mut decoding, width) =
            (Decoding { converter, file, record, values, lines, bad }, converter.attributes.len());
        records.iter().for_each(|record| decoding.add(record));
        let column =
            |place: &usize| converter.attributes[*place].0.array(decoding.values.iter().skip(*place).step_by(width));
        let rows = source::batch(cx.schema.clone(), cx.columns.iter().map(column).collect(), decoding.lines.len())?;
        // A record that has failed has no attributes, so its text stands in the place of its id.
        let bad = decoding.bad.into_iter().map(|(line, problem, whole)| {
            let spanned = Some(whole.lines().count())
                .filter(|count| *count > 1 && matches!(converter.syntax, Syntax::Delimited { .. }));
            let cells = [Some(whole)].into_iter().chain(std::iter::repeat_n(None, width - 1)).collect();
            BadRow {
                position: origin + line,
                problem: spanned.into_iter().fold(problem, |problem, count| problem.arg(LINES, count)),
                cells,
            }
        });
        let bytes = records.iter().map(|record| record.bytes.len() as u64).sum();
        Ok(Decoded {
            rows,
            positions: decoding.lines.iter().map(|line| origin + line).collect(),
            bad: bad.collect(),
            bytes,
        })
    }
}

impl Source for Features {
    fn schema(&self) -> SchemaRef {
        Arc::new(Schema::new(Vec::from_iter(
            self.converter.attributes.iter().map(|(name, (kind, _))| Field::new(name, kind.field(), true)),
        )))
    }

    fn would_find(&self, place: &Place) -> bool {
        self.wildcard.matches(place)
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        paths::measure(self.files.iter(), &cx.gauge);
        Ok(source::one_after_another(self.files.clone(), move |file| {
            cx.gauge.begin_file();
            let (source, cx, fetched) = (self.clone(), cx.clone(), Arc::<AtomicU64>::default());
            let text = samovar_files::decode_text(
                &file.place,
                samovar_files::csv::encoding(&self.converter.encoding)?,
                fetched.clone(),
            );
            let mut records =
                self.converter.syntax.records(file.clone(), text.map_err(|cause| file.cannot_unpack(cause))?)?;
            let origin = cx.origins.add(Origin::Lines(file.shown.clone()));
            let mut next = move || {
                let (mut taken, mut bytes) = (Vec::new(), 0);
                while let Some(record) = (taken.len() < cx.batch_rows && bytes < CHUNK_BYTES)
                    .then(|| records.next())
                    .flatten()
                    .transpose()?
                {
                    bytes += record.bytes.len();
                    taken.push(record);
                }
                cx.gauge.advance(fetched.swap(0, Ordering::Relaxed));
                let (source, cx, name) = (source.clone(), cx.clone(), file.shown.clone());
                Ok((!taken.is_empty())
                    .then(|| Box::new(move || Ok(vec![source.decode(&taken, (&name, origin), &cx)?])) as Chunk))
            };
            Ok(Box::new(std::iter::from_fn(move || next().transpose())))
        }))
    }
}
