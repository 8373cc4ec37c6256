use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use arrow::array::{Int64Array, RecordBatch, UInt32Array};
use arrow::datatypes::{DataType, Field, Fields};
use samovar_model::Result;
use samovar_step::operator::{Operator, Work, WorkContext, Worker};
use samovar_step::{Category, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

/// Numbers the rows in their order, from 1.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sequence {
    /// The name of the number's field.
    #[serde(default = "crate::generate::field")]
    field: String,
}

impl Step for Sequence {
    const TYPE: &str = "sequence";
    const TITLE: &str = "Number rows";
    const CATEGORY: Category = Category::Transform;
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["Add sequence", "row number", "增加序列"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let arguments = cx.input(0)?.arguments(Vec::new())?;
        Ok(Plan::Operate { arguments: Some(arguments), operator: Arc::new(self.clone()) })
    }
}

impl Operator for Sequence {
    fn fields(&self) -> Fields {
        vec![Field::new(&self.field, DataType::Int64, true)].into()
    }

    fn needs_all_rows(&self) -> bool {
        true
    }

    fn open(self: Arc<Self>, _: &WorkContext) -> Result<Arc<dyn Worker>> {
        Ok(Arc::new(Counter(1.into())))
    }
}

struct Counter(AtomicI64);

impl Worker for Counter {
    fn work(self: Arc<Self>, rows: RecordBatch) -> Result<Work> {
        let count = rows.num_rows() as u32;
        Ok(Box::new(move |outlet| {
            let first = self.0.fetch_add(count.into(), Ordering::Relaxed);
            let numbers = Int64Array::from_iter_values(first..first + i64::from(count));
            outlet.emit(&UInt32Array::from_iter_values(0..count), vec![Arc::new(numbers)]).map(drop)
        }))
    }
}
