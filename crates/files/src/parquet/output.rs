use samovar_model::Result;
use samovar_step::spark::lacking;
use samovar_step::{Category, Plan, PlanContext, Step, declared};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Compression, ParquetOptions, ParquetWriter};
use crate::fit::{self, Times};
use crate::siblings::{Replaces, UniqueName};
use crate::sink::{self, Placing};
use crate::spark::{Clock, Format, OneFile, Writing};

/// Writes a Parquet file. It is replaced only when the whole run succeeds.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ParquetOutput {
    /// The file. Its folders are made.
    #[schemars(extend("format" = "path"))]
    path: String,
    replaces: Option<Replaces>,
    #[serde(default, rename = "unique-name")]
    unique_name: UniqueName,
    /// How the pages are compressed.
    #[serde(default)]
    compression: Compression,
    /// Writes times as INT96, the only form that Hive 1 and 2 read, by the project's zone.
    #[serde(default, rename = "for-hive")]
    for_hive: bool,
}

impl Step for ParquetOutput {
    const TYPE: &str = "parquet-output";
    const TITLE: &str = "Parquet output";
    const CATEGORY: Category = Category::Output;
    const ALIASES: &[&str] = &["Parquet file output", "Parquet文件输出"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let (mut rows, for_hive) = (cx.input(0)?, self.for_hive.then_some(cx.project.zone));
        if let Some(zone) = for_hive {
            let fitted = |(index, (name, value))| (name, fit::checked(value, rows.field(index), Times::In(zone)));
            let columns = rows.columns().into_iter().enumerate().map(fitted).collect();
            rows = rows.project(columns)?;
        }
        let (schema, options) = (
            rows.schema().inner().clone(),
            ParquetOptions { compression: self.compression, for_hive, is_for_avro: false },
        );
        let settings = (self.path.as_str(), &self.replaces, self.unique_name);
        cx.for_spark(|spark, _| {
            // Spark's files do not name their zone.
            for_hive.map_or(Ok(()), |_| Err(lacking("for-hive")))?;
            let columns = Vec::from_iter(schema.fields().iter().map(|field| declared::plain_field(field)));
            let writing = Writing::of_columns(Format::Parquet(options), &columns, Clock::new(spark, cx))?;
            OneFile { placing: Placing::new(settings, cx)?, writing, header: None }.remote(rows.clone())
        });
        sink::plan(rows, settings, cx, move |to| Ok(Box::new(ParquetWriter::create(to, &schema, options)?)))
    }
}
