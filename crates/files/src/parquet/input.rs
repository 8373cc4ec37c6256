use std::sync::Arc;

use samovar_model::Result;
use samovar_step::{Category, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Parquet;
use crate::{source, spark};

/// Reads Parquet files.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ParquetInput {
    /// A file, or a pattern such as `in/**/*.parquet`. The first file gives the types, and all must have its fields.
    #[schemars(extend("format" = "path"))]
    path: String,
    name_filter: Option<crate::paths::NameFilter>,
    /// Cuts timestamps down to microseconds. Without it, one with more digits makes a bad row.
    #[serde(default)]
    cut_nanoseconds: bool,
}

impl Step for ParquetInput {
    const TYPE: &str = "parquet-input";
    const TITLE: &str = "Parquet input";
    const CATEGORY: Category = Category::Input;
    const ALIASES: &[&str] = &["Parquet file input", "Parquet文件输入"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        source::plan(
            (&self.path, &self.name_filter, self.cut_nanoseconds),
            Arc::new(Parquet),
            super::source::fields_of,
            |files, _, word| {
                spark::typed(
                    ("parquet", None),
                    files,
                    |file| super::source::for_spark(file, self.cut_nanoseconds),
                    word,
                )
            },
            cx,
        )
    }
}
