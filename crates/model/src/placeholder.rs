//! The step or action that stands for what an import could not convert.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Problem, codes};

pub const TYPE: &str = "placeholder";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Original {
    /// Its name in the other tool.
    original: String,
    /// Why it was not imported.
    #[serde(default)]
    reason: String,
    /// Its settings there, without passwords.
    #[serde(default, rename = "settings")]
    #[schemars(extend("format" = "text"))]
    _settings: String,
}

impl Original {
    pub fn problem(&self) -> Problem {
        Problem::new(codes::NOT_IMPORTED).arg("name", &self.original).arg("reason", &self.reason)
    }
}
