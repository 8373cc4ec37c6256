use std::sync::Arc;

use arrow::datatypes::Field;
use samovar_model::{Problem, Problems, Result};
use samovar_step::plan::Expr;
use samovar_step::spark::Spark;
use samovar_step::{Category, Plan, PlanContext, Step, declared, types};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Compression, Orc, OrcOptions, OrcWriter};
use crate::fit::{self, Times};
use crate::paths::Named;
use crate::siblings::{Replaces, UniqueName};
use crate::sink::Placing;
use crate::spark::{Clock, Format, OneFile, Typed, Writing, typed};
use crate::{codes, sink, source};

/// Reads ORC files.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct OrcInput {
    /// A file, or a pattern such as `hdfs://namenode/data/*.orc`. The first file gives the types, and all must have its fields.
    #[schemars(extend("format" = "path"))]
    path: String,
    name_filter: Option<crate::paths::NameFilter>,
    /// Cuts timestamps down to microseconds. Without it, one with more digits makes a bad row.
    #[serde(default)]
    cut_nanoseconds: bool,
}

impl Step for OrcInput {
    const TYPE: &str = "orc-input";
    const TITLE: &str = "ORC input";
    const CATEGORY: Category = Category::Input;
    const ALIASES: &[&str] = &["ORC file input", "ORC文件输入"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let (settings, fields_of) =
            ((self.path.as_str(), &self.name_filter, self.cut_nanoseconds), super::source::fields_of);
        let describe = |file: &Named| Ok(Typed { fields: fields_of(file)?, options: Vec::new() });
        let remote = |files: &[Named], spark: &Spark, word: &str| {
            typed(("orc", Some(Clock::new(spark, cx))), files, describe, word)
        };
        source::plan(settings, Arc::new(Orc), fields_of, remote, cx)
    }
}

/// Writes an ORC file. It is replaced only when the whole run succeeds.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OrcOutput {
    /// The file. Its folders are made.
    #[schemars(extend("format" = "path"))]
    path: String,
    replaces: Option<Replaces>,
    #[serde(default, rename = "unique-name")]
    unique_name: UniqueName,
    /// How the streams are compressed.
    #[serde(default)]
    compression: Compression,
}

impl Step for OrcOutput {
    const TYPE: &str = "orc-output";
    const TITLE: &str = "ORC output";
    const CATEGORY: Category = Category::Output;
    const ALIASES: &[&str] = &["ORC file output", "ORC文件输出"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let input = cx.input(0)?;
        let stored = |(index, name): (usize, &str)| {
            let column = declared::plain_field(input.field(index));
            if !declared::is_storable(&column) {
                return Err(Problem::new(codes::TYPE_NOT_STORED)
                    .arg("type", types::name(column.data_type()))
                    .field(name)
                    .into());
            }
            let value = cx.cast(&input, index, &column.data_type().clone().into(), "path")?;
            Ok((column, value))
        };
        let (columns, values): (Vec<_>, Vec<_>) =
            Problems::gather(input.names().enumerate().map(stored))?.into_iter().unzip();
        let rows = |fit: fn(Expr, &Field) -> Expr| {
            let field = |(column, value): (&Field, &Expr)| (column.name().clone(), fit(value.clone(), column));
            input.clone().project(columns.iter().zip(&values).map(field).collect())
        };
        let (settings, options) =
            ((self.path.as_str(), &self.replaces, self.unique_name), OrcOptions::new(self.compression));
        cx.for_spark(|spark, _| {
            let writing = Writing::of_columns(Format::Orc(options), &columns, Clock::new(spark, cx))?;
            OneFile { placing: Placing::new(settings, cx)?, writing, header: None }.remote(rows(|value, _| value)?)
        });
        let rows = rows(|value, column| fit::checked(value, column, Times::Orc))?;
        let fields = rows.schema().fields().clone();
        sink::plan(rows, settings, cx, move |to| Ok(Box::new(OrcWriter::create(to, &fields, options)?)))
    }
}
