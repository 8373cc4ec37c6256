use samovar_model::Result;
use samovar_model::graph::ERRORS;
use samovar_step::{Category, Formula, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

/// Keeps the rows that meet a condition.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Filter {
    /// Rows where this is false or NULL leave by the `rest` port.
    condition: Formula,
}

impl Step for Filter {
    const TYPE: &str = "filter";
    const TITLE: &str = "Filter";
    const CATEGORY: Category = Category::Flow;
    const PORTS: &[&str] = &["rest", ERRORS];
    const ALIASES: &[&str] = &["Filter rows", "Switch / case", "where", "过滤记录"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let input = cx.input(0)?;
        let condition = cx.sql.condition(&input, &self.condition.0).map_err(|problems| problems.at("condition"))?;
        Ok(Plan::Split { input, condition, rest: "rest" })
    }
}
