use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow::array::{RecordBatch, UInt32Array};
use chrono_tz::Tz;
use samovar_model::{Problem, Result};
use samovar_step::operator::{Operator, Work, WorkContext, Worker};
use samovar_step::{Category, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{codes, log};

/// Fails the run when a row reaches it, so that nothing is committed. Put it after a filter, or on an `errors` port.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Abort {
    /// What the failure says, besides the row.
    #[serde(default)]
    message: String,
    /// How many rows may pass first.
    #[serde(default)]
    after: usize,
}

impl Step for Abort {
    const TYPE: &str = "abort";
    const TITLE: &str = "Abort";
    const CATEGORY: Category = Category::Flow;
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["fail", "assert", "中止"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let operator = Arc::new(Guard { settings: self.clone(), zone: cx.project.zone });
        Ok(Plan::Operate { arguments: Some(cx.input(0)?), operator })
    }
}

struct Guard {
    settings: Abort,
    zone: Tz,
}

struct Guarding {
    guard: Arc<Guard>,
    passed: AtomicUsize,
}

impl Operator for Guard {
    fn needs_all_rows(&self) -> bool {
        self.settings.after > 0
    }

    fn open(self: Arc<Self>, _: &WorkContext) -> Result<Arc<dyn Worker>> {
        Ok(Arc::new(Guarding { guard: self, passed: 0.into() }))
    }
}

impl Worker for Guarding {
    fn work(self: Arc<Self>, rows: RecordBatch) -> Result<Work> {
        Ok(Box::new(move |outlet| {
            let Guard { settings: Abort { message, after }, zone } = &*self.guard;
            let count = rows.num_rows().min(after - self.passed.load(Ordering::Relaxed));
            self.passed.fetch_add(count, Ordering::Relaxed);
            outlet.emit(&UInt32Array::from_iter_values(0..count as u32), Vec::new())?;
            if count == rows.num_rows() {
                return Ok(());
            }
            let problem = match message.as_str() {
                "" => Problem::new(codes::ROW_ABORTS).arg("count", after + 1),
                message => Problem::new(codes::OWN_REASON).arg("message", message),
            };
            Err(problem.value(log::lines(&rows.slice(count, 1), *zone)?.concat()).into())
        }))
    }
}
