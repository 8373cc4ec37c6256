use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, Int64Array, RecordBatch};
use arrow::datatypes::{DataType, Field, Fields, Int64Type};
use samovar_model::{Problem, Result};
use samovar_step::operator::{Operator, Work, WorkContext, Worker};
use samovar_step::{Category, Formula, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{codes, emitting};

/// Gives each row several times.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RepeatRows {
    /// How often: a number, a field or a formula. NULL or less than 0 makes a bad row.
    times: Formula,
    /// A new field that numbers the repeats of each row, from 1.
    number: Option<String>,
}

impl Step for RepeatRows {
    const TYPE: &str = "repeat-rows";
    const TITLE: &str = "Repeat rows";
    const CATEGORY: Category = Category::Transform;
    const ALIASES: &[&str] = &["Clone row", "duplicate", "克隆行"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let input = cx.input(0)?;
        let times = cx.sql.formula(&input, &self.times.0).and_then(|times| {
            let from = cx.sql.type_of(&input, &times)?;
            cx.conversion(&DataType::Int64.into())?.expr(times, &from)
        });
        let arguments = input.arguments(vec![("times".to_owned(), times.map_err(|problems| problems.at("times"))?)])?;
        Ok(Plan::Operate { arguments: Some(arguments), operator: Arc::new(self.clone()) })
    }
}

impl Operator for RepeatRows {
    fn fields(&self) -> Fields {
        self.number.iter().map(|name| Field::new(name, DataType::Int64, true)).collect()
    }

    fn open(self: Arc<Self>, _: &WorkContext) -> Result<Arc<dyn Worker>> {
        Ok(self)
    }
}

impl Worker for RepeatRows {
    fn work(self: Arc<Self>, rows: RecordBatch) -> Result<Work> {
        Ok(Box::new(move |outlet| {
            let times = rows.column(0).as_primitive::<Int64Type>();
            for (row, count) in times.iter().enumerate().filter(|(_, count)| count.is_none_or(|count| count < 0)) {
                let value = count.map_or("NULL".to_owned(), |count| count.to_string());
                outlet.reject(row, Problem::new(codes::BAD_REPEAT_COUNT).field(&self.times.0).value(value));
            }
            let repeats =
                (0..).zip(times).flat_map(|(row, count)| (1..=count.unwrap_or(0)).map(move |number| (row, number)));
            emitting::in_batches(outlet, repeats, |_, numbers| {
                Ok(Vec::from_iter(self.number.is_some().then(|| Arc::new(Int64Array::from(numbers)) as ArrayRef)))
            })
        }))
    }
}
