//! The steps through which a pipeline takes and passes on a workflow's result rows.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow::array::{RecordBatch, UInt32Array};
use arrow::datatypes::DataType;
use chrono_tz::Tz;
use indexmap::IndexMap;
use samovar_model::handover::ResultRows;
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::codes::UNKNOWN_FIELD;
use samovar_step::convert::text::{self, Style};
use samovar_step::operator::{Operator, Work, WorkContext, Worker};
use samovar_step::types::{self, Cast, FieldType};
use samovar_step::{Category, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::codes;
use crate::rows::{in_memory, no_rows};

const MAX_MEGABYTES: usize = 64;

/// What a cell costs besides its text.
const CELL_BYTES: usize = 32;

/// Gives the result rows that an earlier action of the workflow has passed on. Outside a workflow there are none.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ResultInput {
    /// The fields to take, and their types. If unset, all of them, which are then known only when the workflow runs.
    #[serde(default)]
    fields: IndexMap<String, Cast>,
}

impl Step for ResultInput {
    const TYPE: &str = "result-input";
    const TITLE: &str = "Result input";
    const CATEGORY: Category = Category::Input;
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["Get rows from result", "从结果获取记录"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let ResultRows { fields, rows } = cx.received;
        let own = |(name, kind): (&String, &String)| {
            (name.clone(), kind.parse().map_or(DataType::Utf8, |FieldType(kind)| kind).into())
        };
        let all = IndexMap::from_iter(fields.iter().map(own));
        let taken = if self.fields.is_empty() { &all } else { &self.fields };
        if rows.is_empty() {
            return no_rows(taken, cx);
        }
        let place = |name: &String| {
            names::find(name, fields.keys().map(String::as_str), UNKNOWN_FIELD)
                .map_err(|problems| problems.at(&format!("fields/{name}")))
        };
        let places = Problems::gather(taken.keys().map(place))?;
        in_memory(taken, rows.len(), |row, field| rows[row][places[field]].clone(), |_, _| "fields".to_owned(), cx)
    }
}

/// Passes its rows on to the workflow's next actions, as result rows.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ResultOutput {}

impl Step for ResultOutput {
    const TYPE: &str = "result-output";
    const TITLE: &str = "Result output";
    const CATEGORY: Category = Category::Output;
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["Copy rows to result", "复制记录到结果"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let input = cx.input(0)?;
        let kind = |kind: &DataType| {
            let name = types::name(kind);
            if name.parse::<FieldType>().is_ok() { name } else { "string".to_owned() }
        };
        let fields =
            input.schema().fields().iter().map(|field| (field.name().clone(), kind(field.data_type()))).collect();
        Ok(Plan::Operate { arguments: Some(input), operator: Arc::new(Collector { fields, zone: cx.project.zone }) })
    }
}

struct Collector {
    fields: IndexMap<String, String>,
    zone: Tz,
}

struct Collecting {
    zone: Tz,
    cx: WorkContext,
    bytes: AtomicUsize,
}

impl Operator for Collector {
    fn needs_all_rows(&self) -> bool {
        true
    }

    fn open(self: Arc<Self>, cx: &WorkContext) -> Result<Arc<dyn Worker>> {
        let empty = Arc::new(ResultRows { fields: self.fields.clone(), rows: Vec::new() });
        match cx.handover.lock().rows.replace(empty) {
            Some(_) => Err(Problem::new(codes::TWO_RESULTS).into()),
            None => Ok(Arc::new(Collecting { zone: self.zone, cx: cx.clone(), bytes: 0.into() })),
        }
    }
}

impl Worker for Collecting {
    fn work(self: Arc<Self>, rows: RecordBatch) -> Result<Work> {
        let (mut columns, count) = (text::columns(&rows, self.zone, Style::Plain)?, rows.num_rows());
        let bytes = columns.iter().flatten().map(|cell| CELL_BYTES + cell.as_ref().map_or(0, String::len)).sum();
        if self.bytes.fetch_add(bytes, Ordering::Relaxed) + bytes > MAX_MEGABYTES << 20 {
            return Err(Problem::new(codes::RESULT_TOO_LARGE).arg("limit", MAX_MEGABYTES).into());
        }
        Ok(Box::new(move |outlet| {
            let rows = (0..count).map(|row| columns.iter_mut().map(|column| column[row].take()).collect());
            Arc::make_mut(self.cx.handover.lock().rows.get_or_insert_default()).rows.extend(rows);
            outlet.emit(&UInt32Array::from_iter_values(0..count as u32), Vec::new()).map(drop)
        }))
    }
}
