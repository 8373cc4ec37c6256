use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow::array::{RecordBatch, UInt32Array};
use chrono_tz::Tz;
use samovar_model::Result;
use samovar_model::controls::Level;
use samovar_step::convert::text::{self, Style};
use samovar_step::operator::{Operator, Say, Work, WorkContext, Worker};
use samovar_step::{Category, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

/// Writes each row to the run's log, and passes it on.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LogRows {
    /// How many rows are written. If unset, all.
    limit: Option<usize>,
}

impl Step for LogRows {
    const TYPE: &str = "log-rows";
    const TITLE: &str = "Log rows";
    const CATEGORY: Category = Category::Flow;
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["Write to log", "streamwriter", "print", "写日志"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let operator = Arc::new(Log { limit: self.limit.unwrap_or(usize::MAX), zone: cx.project.zone });
        Ok(Plan::Operate { arguments: Some(cx.input(0)?), operator })
    }
}

struct Log {
    limit: usize,
    zone: Tz,
}

struct Logging {
    left: AtomicUsize,
    zone: Tz,
    say: Say,
}

impl Operator for Log {
    fn open(self: Arc<Self>, cx: &WorkContext) -> Result<Arc<dyn Worker>> {
        Ok(Arc::new(Logging { left: self.limit.into(), zone: self.zone, say: cx.say.clone() }))
    }
}

impl Worker for Logging {
    fn work(self: Arc<Self>, rows: RecordBatch) -> Result<Work> {
        Ok(Box::new(move |outlet| {
            let count = rows.num_rows().min(self.left.load(Ordering::Relaxed));
            self.left.fetch_sub(count, Ordering::Relaxed);
            let columns = text::columns(&rows.slice(0, count), self.zone, Style::Plain)?;
            for row in 0..count {
                let cells = rows.schema_ref().fields().iter().zip(&columns);
                let cells =
                    cells.map(|(field, cells)| format!("{}={}", field.name(), cells[row].as_deref().unwrap_or("NULL")));
                (self.say)(Level::Info, &Vec::from_iter(cells).join(", "));
            }
            outlet.emit(&UInt32Array::from_iter_values(0..rows.num_rows() as u32), Vec::new()).map(drop)
        }))
    }
}
