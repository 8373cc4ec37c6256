use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arrow::array::{RecordBatch, UInt32Array};
use samovar_model::Result;
use samovar_step::operator::{Operator, Outlet, Work, WorkContext, Worker};
use samovar_step::{Category, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

/// Gives one row of NULLs if its input has no rows.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct IfEmpty {
    /// Passes the input's rows on, if there are some. Without it, nothing comes out then.
    #[serde(default)]
    keep_rows: bool,
}

impl Step for IfEmpty {
    const TYPE: &str = "if-empty";
    const TITLE: &str = "If empty";
    const CATEGORY: Category = Category::Flow;
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["Detect empty stream", "检测空流"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let arguments = cx.input(0)?.arguments(Vec::new())?;
        Ok(Plan::Operate { arguments: Some(arguments), operator: Arc::new(self.clone()) })
    }
}

impl Operator for IfEmpty {
    fn needs_all_rows(&self) -> bool {
        true
    }

    fn open(self: Arc<Self>, _: &WorkContext) -> Result<Arc<dyn Worker>> {
        Ok(Arc::new(Watching { keeps_rows: self.keep_rows, is_empty: true.into() }))
    }
}

struct Watching {
    keeps_rows: bool,
    is_empty: AtomicBool,
}

impl Worker for Watching {
    fn work(self: Arc<Self>, rows: RecordBatch) -> Result<Work> {
        self.is_empty.store(false, Ordering::Relaxed);
        let count = if self.keeps_rows { rows.num_rows() as u32 } else { 0 };
        Ok(Box::new(move |outlet| outlet.emit(&UInt32Array::from_iter_values(0..count), Vec::new()).map(drop)))
    }

    fn finish(&self, outlet: &mut dyn Outlet) -> Result<()> {
        outlet.emit(&UInt32Array::new_null(self.is_empty.load(Ordering::Relaxed).into()), Vec::new()).map(drop)
    }
}
