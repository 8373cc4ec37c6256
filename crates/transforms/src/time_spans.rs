use arrow::datatypes::DataType;
use indexmap::IndexMap;
use samovar_model::{Result, time_spans};
use samovar_step::{Category, Plan, PlanContext, Step, types};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::rows::in_memory;

/// Cuts a range of time into spans, and gives a row for each with its `start` and its exclusive `end`.
#[derive(Deserialize, JsonSchema)]
pub struct TimeSpans(time_spans::TimeSpans);

impl Step for TimeSpans {
    const TYPE: &str = "time-spans";
    const TITLE: &str = "Time spans";
    const CATEGORY: Category = Category::Input;
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["dates", "months", "calendar", "时间段", "日期序列"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let boundaries = self.0.boundaries(cx.project.zone)?;
        let (kind, spans) = (
            if boundaries.are_dates { DataType::Date32 } else { types::TIMESTAMP },
            Vec::from_iter(boundaries.spans()),
        );
        let fields = IndexMap::from(["start", "end"].map(|name| (name.to_owned(), kind.clone().into())));
        in_memory(&fields, spans.len(), |row, field| Some(spans[row][field].clone()), |_, _| "start".to_owned(), cx)
    }
}
