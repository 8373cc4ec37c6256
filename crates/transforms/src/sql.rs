use samovar_model::{Problem, Result};
use samovar_step::{Category, Inputs, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::codes;

/// Runs a SELECT query over its inputs.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Query {
    /// Spark SQL. Each input is a table named after its step; a port such as `check.rest` is `check_rest`.
    #[schemars(extend("format" = "sql"))]
    sql: String,
    /// Other names for those tables, one for each input in order.
    #[serde(default)]
    tables: Vec<String>,
}

impl Step for Query {
    const TYPE: &str = "sql";
    const TITLE: &str = "SQL query";
    const CATEGORY: Category = Category::Transform;
    const INPUTS: Inputs = Inputs { min: 0, max: None };
    const ALIASES: &[&str] = &["Analytic query", "window", "分析查询"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        if !self.tables.is_empty() && self.tables.len() != cx.hops().len() {
            return Err(Problem::new(codes::WRONG_TABLE_COUNT).arg("count", cx.hops().len()).at("tables").into());
        }
        let tables: Vec<_> = cx
            .hops()
            .iter()
            .enumerate()
            .map(|(index, hop)| (self.tables.get(index).unwrap_or(&hop.name).as_str(), hop))
            .collect();
        cx.sql.query(&self.sql, &tables).map(Plan::Rows).map_err(|problems| problems.at("sql"))
    }
}
