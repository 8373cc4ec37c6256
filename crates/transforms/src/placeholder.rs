use samovar_model::Result;
use samovar_model::placeholder::{self, Original};
use samovar_step::{Category, Inputs, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

/// Stands for a part of an imported job that has no counterpart. The pipeline does not run until it is replaced.
#[derive(Deserialize, JsonSchema)]
pub struct Placeholder(Original);

impl Step for Placeholder {
    const TYPE: &str = placeholder::TYPE;
    const TITLE: &str = "Not imported";
    const CATEGORY: Category = Category::Flow;
    const INPUTS: Inputs = Inputs { min: 0, max: None };
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &[];

    fn plan(&self, _: &PlanContext) -> Result<Plan> {
        Err(self.0.problem().into())
    }
}
