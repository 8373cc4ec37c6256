use samovar_model::Result;
use samovar_step::{Category, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Compression, ParquetOptions, ParquetWriter};
use crate::siblings::{Replaces, UniqueName};
use crate::sink;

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
}

impl Step for ParquetOutput {
    const TYPE: &str = "parquet-output";
    const TITLE: &str = "Parquet output";
    const CATEGORY: Category = Category::Output;
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["Parquet file output", "Parquet文件输出"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let rows = cx.input(0)?;
        let (schema, options) = (
            rows.schema().inner().clone(),
            ParquetOptions { compression: self.compression, for_hive: None, is_for_avro: false },
        );
        sink::plan(rows, (&self.path, &self.replaces, self.unique_name), cx, move |to| {
            Ok(Box::new(ParquetWriter::create(to, &schema, options)?))
        })
    }
}
