use samovar_model::{Problem, Result};
use samovar_step::{Category, Inputs, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::codes;

/// Stands for a part of an imported job that has no counterpart. The pipeline does not run until it is replaced.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Placeholder {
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

impl Step for Placeholder {
    const TYPE: &str = "placeholder";
    const TITLE: &str = "Not imported";
    const CATEGORY: Category = Category::Flow;
    const INPUTS: Inputs = Inputs { min: 0, max: None };
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &[];

    fn plan(&self, _: &PlanContext) -> Result<Plan> {
        Err(Problem::new(codes::NOT_IMPORTED).arg("name", &self.original).arg("reason", &self.reason).into())
    }
}
