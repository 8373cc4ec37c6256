use std::sync::Arc;

use arrow::array::{ArrayRef, Int64Array};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use samovar_model::codes::OUT_OF_BOUNDS;
use samovar_model::{Problem, Result};
use samovar_step::source::{self, Chunk, Chunks, Decoded, Origin, ReadContext, Source};
use samovar_step::{Category, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

/// A bad row's position holds no larger number.
const MOST_ROWS: u64 = 1_000_000_000_000;

/// Gives rows that are numbered from 1. A formula can then add constants or random values.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GenerateRows {
    /// How many.
    count: u64,
    /// The name of the number's field.
    #[serde(default = "field")]
    field: String,
}

pub fn field() -> String {
    "row".to_owned()
}

impl Step for GenerateRows {
    const TYPE: &str = "generate-rows";
    const TITLE: &str = "Generate rows";
    const CATEGORY: Category = Category::Input;
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["RowGenerator", "streamreader", "生成记录"];

    fn plan(&self, _: &PlanContext) -> Result<Plan> {
        if self.count > MOST_ROWS {
            return Err(Problem::new(OUT_OF_BOUNDS).arg("least", 0).arg("most", MOST_ROWS).at("count").into());
        }
        Ok(Plan::Source(Arc::new(self.clone())))
    }
}

impl Source for GenerateRows {
    fn schema(&self) -> SchemaRef {
        Arc::new(Schema::new(vec![Field::new(&self.field, DataType::Int64, true)]))
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        let origin = cx.origins.add(Origin::Step);
        cx.gauge.expect(vec![self.count]);
        cx.gauge.begin_file();
        Ok(Box::new((1..=self.count).step_by(cx.batch_rows).map(move |first| {
            let count = (cx.batch_rows as u64).min(self.count + 1 - first);
            let numbers = |_| Arc::new(Int64Array::from_iter_values(first as i64..(first + count) as i64)) as ArrayRef;
            let rows = source::batch(cx.schema.clone(), cx.columns.iter().map(numbers).collect(), count as usize)?;
            cx.gauge.advance(count);
            Ok(Box::new(move || Ok(vec![Decoded::numbered(rows, origin + first)])) as Chunk)
        })))
    }
}
