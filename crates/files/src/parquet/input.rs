use std::sync::Arc;

use samovar_model::Result;
use samovar_step::{Category, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{ParquetSource, Part};
use crate::paths;

/// Reads Parquet files.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ParquetInput {
    /// A file, or a pattern such as `in/**/*.parquet`. The first file gives the types, and all must have its fields.
    #[schemars(extend("format" = "path"))]
    path: String,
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
        let (files, wildcard) = paths::matching(&self.path, cx)?;
        let schema = super::source::schema_of(&files[0]).map_err(|problems| problems.at("path"))?;
        let parts = files.into_iter().map(|file| Part { file, constants: Vec::new() }).collect();
        Ok(Plan::Source(Arc::new(ParquetSource {
            schema,
            parts,
            wildcard,
            cut_nanoseconds: self.cut_nanoseconds,
            zone: cx.project.zone,
        })))
    }
}
