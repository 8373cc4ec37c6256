use std::sync::Arc;

use samovar_model::{Problem, Problems, Result};
use samovar_step::{Category, Plan, PlanContext, Step, declared, types};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Compression, Orc, OrcOptions, OrcWriter};
use crate::fit::{self, Times};
use crate::siblings::{Replaces, UniqueName};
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
        source::plan((&self.path, &self.name_filter, self.cut_nanoseconds), Arc::new(Orc), super::source::fields_of, cx)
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
            Ok((name.to_owned(), fit::checked(value, &column, Times::Orc)))
        };
        let rows = input.clone().project(Problems::gather(input.names().enumerate().map(stored))?)?;
        let (fields, options) = (rows.schema().fields().clone(), OrcOptions::new(self.compression));
        sink::plan(rows, (&self.path, &self.replaces, self.unique_name), cx, move |to| {
            Ok(Box::new(OrcWriter::create(to, &fields, options)?))
        })
    }
}
