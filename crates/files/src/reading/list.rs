use std::sync::Arc;

use samovar_model::Result;
use samovar_step::{Category, Inputs, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::details::Detail;
use super::search::Listed;
use super::{Details, Pattern, Pieces, Reader, Searches};
use crate::paths::Named;

/// Gives a row for each file or folder that it finds. Without `details` it has the path, name, size and time of change.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FileList {
    path: Option<Pattern>,
    #[serde(default)]
    files: Searches,
    /// What is listed for a folder in `files`.
    #[serde(default)]
    list: Listed,
    #[serde(default)]
    details: Details,
}

impl Step for FileList {
    const TYPE: &str = "file-list";
    const TITLE: &str = "List files";
    const CATEGORY: Category = Category::Input;
    const INPUTS: Inputs = super::INPUTS;
    const ALIASES: &[&str] = &[
        "Get file names",
        "Get subfolder names",
        "File exists",
        "Get files rows count",
        "获取文件名",
        "获取子目录名",
        "检查文件是否存在",
        "获取文件行数",
    ];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let usual =
            [("path", Detail::Path), ("name", Detail::Name), ("size", Detail::Size), ("modified", Detail::Modified)];
        let usual = Details(usual.into_iter().map(|(name, detail)| (name.to_owned(), detail)).collect());
        let details = if self.details.0.is_empty() { &usual } else { &self.details };
        super::plan(self.list, Vec::new(), (&self.path, &self.files, details), cx)
    }
}

impl Reader for Listed {
    fn listed(&self) -> Listed {
        *self
    }

    fn open(self: Arc<Self>, _: &Named) -> Result<Pieces> {
        Ok(super::one_piece(vec![1], Default::default()))
    }
}
