use samovar_model::{Problem, Problems, Result};
use samovar_step::{Category, Plan, PlanContext, Rows, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::codes;

/// Sorts the rows. Equal rows keep their order, and text sorts by Unicode code point.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sort {
    /// Fields or formulas, each optionally followed by `desc`, and by `nulls first` or `nulls last`. NULL counts as the least value.
    by: Vec<SortKey>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("format" = "sort-key"))]
struct SortKey(String);

impl Step for Sort {
    const TYPE: &str = "sort";
    const TITLE: &str = "Sort";
    const CATEGORY: Category = Category::Transform;
    const ALIASES: &[&str] = &["Sort rows", "order by", "排序记录"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        if self.by.is_empty() {
            return Err(Problem::new(codes::NOT_EMPTY).arg("name", "by").at("by").into());
        }
        let input = cx.input(0)?;
        let key = |(index, key): (usize, &SortKey)| {
            cx.sql.sort_key(&input, &key.0).map_err(|problems| problems.at(&format!("by/{index}")))
        };
        let keys = Problems::gather(self.by.iter().enumerate().map(key))?;
        let fields = input.columns();
        let (input, values) = input.with_hidden(keys.iter().map(|key| key.expr.clone()).collect())?;
        let keys = keys.iter().zip(values).map(|(key, value)| key.with_expr(value));
        Rows::build(input.builder().sort(keys))?.project(fields).map(Plan::Rows)
    }
}
