use std::path::PathBuf;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use samovar_model::Result;
use samovar_step::sink::{Change, Sink, WriteContext, Writer};
use samovar_step::{Category, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Compression, ParquetWriter};
use crate::paths;

/// Writes a Parquet file. It is replaced only when the whole run succeeds.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ParquetOutput {
    /// The file. Its folders are made.
    #[schemars(extend("format" = "path"))]
    path: String,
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
        let sink = ParquetSink {
            target: paths::target(&self.path, cx)?,
            schema: rows.schema().inner().clone(),
            compression: self.compression,
        };
        Ok(Plan::Sink { rows, clustered_by: Vec::new(), sink: Arc::new(sink) })
    }
}

struct ParquetSink {
    target: PathBuf,
    schema: SchemaRef,
    compression: Compression,
}

impl Sink for ParquetSink {
    fn target(&self) -> PathBuf {
        self.target.clone()
    }

    fn open(&self, cx: WriteContext) -> Result<Box<dyn Writer>> {
        let change = Change { from: cx.staging.join("rows"), to: self.target(), replace: true };
        Ok(Box::new(OneFile {
            file: ParquetWriter::create(&change.from, &change.to, &self.schema, self.compression, &cx)?,
            change,
        }))
    }
}

struct OneFile {
    file: ParquetWriter,
    change: Change,
}

impl Writer for OneFile {
    fn write(&mut self, rows: RecordBatch) -> Result<()> {
        self.file.write(rows)
    }

    fn prepare(self: Box<Self>) -> Result<Vec<Change>> {
        self.file.finish()?;
        Ok(vec![self.change])
    }
}
