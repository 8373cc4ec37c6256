use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, Int64Array, ListArray, ListBuilder, RecordBatch, StringArray, StringBuilder, UInt32Array,
};
use arrow::compute::take;
use arrow::datatypes::{DataType, Field, Fields};
use samovar_model::{Problem, Result};
use samovar_step::operator::{Operator, Work, WorkContext, Worker};
use samovar_step::{Category, Formula, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{codes, emitting};

/// Gives a row for each part of a text, or each element of an array. NULL or an empty array gives one row, with NULL.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SplitRows {
    /// A field or formula that is text or an array. `split(tags, '[,;] *')` splits at a regular expression.
    value: Formula,
    /// What stands between the parts of a text.
    #[serde(default = "comma")]
    delimiter: String,
    /// The field that gets the part. A name that exists replaces that field.
    into: String,
    /// A new field that numbers the parts of each row, from 1.
    number: Option<String>,
}

fn comma() -> String {
    ",".to_owned()
}

impl Step for SplitRows {
    const TYPE: &str = "split-rows";
    const TITLE: &str = "Split into rows";
    const CATEGORY: Category = Category::Transform;
    const ALIASES: &[&str] = &["Split field to rows", "explode", "unnest", "列拆分为多行"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        if self.delimiter.is_empty() {
            return Err(Problem::new(codes::NOT_EMPTY).arg("name", "delimiter").at("delimiter").into());
        }
        let input = cx.input(0)?;
        let typed = cx.sql.formula(&input, &self.value.0).and_then(|value| match cx.sql.type_of(&input, &value)? {
            DataType::List(element) => Ok((value, element.data_type().clone())),
            other => Ok((cx.conversion(&DataType::Utf8.into())?.expr(value, &other)?, DataType::Utf8)),
        });
        let (value, part) = typed.map_err(|problems| problems.at("value"))?;
        let number = self.number.iter().map(|name| Field::new(name, DataType::Int64, true));
        let fields = Fields::from_iter([Field::new(&self.into, part, true)].into_iter().chain(number));
        samovar_step::rows::unique(fields.iter().map(|field| field.name().as_str()))?;
        let operator = Arc::new(Splitter { delimiter: self.delimiter.clone(), fields });
        Ok(Plan::Operate { arguments: Some(input.arguments(vec![(self.into.clone(), value)])?), operator })
    }
}

struct Splitter {
    delimiter: String,
    fields: Fields,
}

impl Splitter {
    fn split(&self, texts: &StringArray) -> ListArray {
        let mut lists = ListBuilder::new(StringBuilder::with_capacity(texts.len(), texts.values().len()));
        lists.extend(texts.iter().map(|text| text.map(|text| text.split(self.delimiter.as_str()).map(Some))));
        lists.finish()
    }
}

impl Operator for Splitter {
    fn fields(&self) -> Fields {
        self.fields.clone()
    }

    fn open(self: Arc<Self>, _: &WorkContext) -> Result<Arc<dyn Worker>> {
        Ok(self)
    }
}

impl Worker for Splitter {
    fn work(self: Arc<Self>, rows: RecordBatch) -> Result<Work> {
        let values = rows.column(0);
        let lists = values.as_list_opt::<i32>().cloned().unwrap_or_else(|| self.split(values.as_string()));
        Ok(Box::new(move |outlet| {
            let parts = (0..lists.len()).flat_map(|row| {
                let (first, count) =
                    (lists.value_offsets()[row], if lists.is_valid(row) { lists.value_length(row) } else { 0 });
                (0..count.max(1))
                    .map(move |part| (row as u32, ((count > 0).then_some((first + part) as u32), i64::from(part) + 1)))
            });
            emitting::in_batches(outlet, parts, |_, parts| {
                let places = UInt32Array::from_iter(parts.iter().map(|(place, _)| *place));
                let numbers = Int64Array::from_iter_values(parts.iter().map(|(_, number)| *number));
                let parts = take(lists.values(), &places, None).map_err(samovar_step::codes::arrow)?;
                Ok([parts, Arc::new(numbers) as ArrayRef].into_iter().take(self.fields.len()).collect())
            })
        }))
    }
}
