use std::sync::Arc;

use arrow::array::StringArray;
use arrow::datatypes::{DataType, Field, Schema};
use indexmap::IndexMap;
use samovar_model::{Problem, Problems, Result};
use samovar_step::convert::Cells;
use samovar_step::source::{self, InMemory};
use samovar_step::types::Cast;
use samovar_step::{Category, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::codes;

/// A row needs a field, so rows that would have none have this one.
pub const SEED: &str = "_empty";

/// How many faulty cells of one field are reported.
const REPORTED: usize = 10;

/// Rows that are typed in, or pasted from a spreadsheet.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TypedRows {
    /// Each field and its type.
    fields: IndexMap<String, Cast>,
    /// A list of values for each row, in the order of the fields. `null` is NULL.
    #[serde(default)]
    #[schemars(extend("format" = "grid"))]
    rows: Vec<Vec<Value>>,
}

impl Step for TypedRows {
    const TYPE: &str = "rows";
    const TITLE: &str = "Typed rows";
    const CATEGORY: Category = Category::Input;
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["Data grid", "Generate rows", "自定义常量数据", "生成记录"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        if let Some((index, row)) =
            self.rows.iter().enumerate().find(|(_, row)| !self.fields.is_empty() && row.len() != self.fields.len())
        {
            let problem =
                Problem::new(codes::WRONG_VALUE_COUNT).arg("found", row.len()).arg("expected", self.fields.len());
            return Err(problem.at(format!("rows/{index}")).into());
        }
        in_memory(
            &self.fields,
            self.rows.len(),
            |row, field| text(&self.rows[row][field]),
            |row, field| format!("rows/{row}/{field}"),
            cx,
        )
    }
}

/// A source of `count` rows, whose cells are `cell(row, field)`. `at` is the setting of one that is at fault.
pub fn in_memory(
    fields: &IndexMap<String, Cast>,
    count: usize,
    cell: impl Fn(usize, usize) -> Option<String>,
    at: impl Fn(usize, usize) -> String,
    cx: &PlanContext,
) -> Result<Plan> {
    samovar_step::rows::unique(fields.keys().map(String::as_str)).map_err(|problems| problems.at("fields"))?;
    let column = |(index, (name, cast)): (usize, (&String, &Cast))| {
        let conversion = cx.conversion_from_text(cast).map_err(|problems| problems.at(&format!("fields/{name}")))?;
        let cells: StringArray = (0..count).map(|row| cell(row, index)).collect();
        let converted = conversion.parse(&Cells::of(&cells));
        let faults = converted.faults.iter().take(REPORTED).map(|(row, fault)| {
            conversion.problem(*fault, cells.value(*row).to_owned()).field(name).at(at(*row, index))
        });
        Problems::from(faults.collect::<Vec<_>>()).or(converted.array)
    };
    let columns = Problems::gather(fields.iter().enumerate().map(column))?;
    let fields: Vec<_> = fields.iter().map(|(name, cast)| Field::new(name, cast.to.0.clone(), true)).collect();
    Ok(Plan::Source(Arc::new(InMemory(source::batch(Arc::new(Schema::new(fields)), columns, count)?))))
}

/// A source that only has fields.
pub fn no_rows(fields: &IndexMap<String, Cast>, cx: &PlanContext) -> Result<Plan> {
    let seed = IndexMap::from([(SEED.to_owned(), DataType::Int64.into())]);
    in_memory(if fields.is_empty() { &seed } else { fields }, 0, |_, _| None, |_, _| "fields".into(), cx)
}

fn text(cell: &Value) -> Option<String> {
    match cell {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}
