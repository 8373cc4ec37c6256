//! The actions that look for files.

use samovar_model::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::files::matching;
use crate::action::{Action, ActionCategory, ActionContext, Outcome, seconds};

/// True if a file or a folder exists.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FileExists {
    /// A path, or a pattern such as `in/*.csv`.
    #[schemars(extend("format" = "path"))]
    path: String,
}

impl Action for FileExists {
    const TYPE: &str = "file-exists";
    const TITLE: &str = "File exists";
    const CATEGORY: ActionCategory = ActionCategory::Condition;
    const ALIASES: &[&str] = &["检查文件是否存在"];

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        Ok(Outcome::answer(!matching(&self.path, cx.project()).map_err(|problems| problems.at("path"))?.is_empty()))
    }
}

/// Waits until a file exists and has stopped changing. Set `timeout-seconds` to give up.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct WaitForFile {
    /// A path, or a pattern such as `in/*.csv`.
    #[schemars(extend("format" = "path"))]
    path: String,
    /// How long it waits between two looks. A file has stopped changing when two find it the same.
    #[serde(default = "poll_seconds")]
    poll_seconds: f64,
}

fn poll_seconds() -> f64 {
    2.0
}

impl Action for WaitForFile {
    const TYPE: &str = "wait-for-file";
    const TITLE: &str = "Wait for file";
    const CATEGORY: ActionCategory = ActionCategory::Control;
    const ALIASES: &[&str] = &["等待文件"];

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        let mut before = Vec::new();
        loop {
            let now = matching(&self.path, cx.project()).map_err(|problems| problems.at("path"))?;
            if !now.is_empty() && now == before {
                return Ok(Outcome::default());
            }
            before = now;
            samovar_engine::sleep(seconds(self.poll_seconds.max(0.01)), &cx.stop)?;
        }
    }
}
