use std::sync::Arc;
use std::time::{Duration, Instant};

use arrow::array::{RecordBatch, UInt32Array};
use samovar_model::Result;
use samovar_step::codes::stopped;
use samovar_step::operator::{Operator, Work, WorkContext, Worker};
use samovar_step::{Category, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

/// How long a wait may go on after the run is stopped.
const NAP: Duration = Duration::from_millis(50);

/// Waits before it passes each row on, to spare a service that the next steps call.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Delay {
    /// How long, in `unit`.
    wait: u32,
    /// What `wait` counts.
    #[serde(default)]
    #[schemars(extend("default" = "seconds"))]
    unit: Unit,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Unit {
    /// Thousandths of a second.
    Milliseconds,
    /// Seconds.
    #[default]
    Seconds,
    /// Minutes.
    Minutes,
    /// Hours.
    Hours,
}

impl Step for Delay {
    const TYPE: &str = "delay";
    const TITLE: &str = "Delay rows";
    const CATEGORY: Category = Category::Flow;
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["Delay row", "sleep", "throttle", "延迟行"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let arguments = cx.input(0)?.arguments(Vec::new())?;
        Ok(Plan::Operate { arguments: Some(arguments), operator: Arc::new(self.clone()) })
    }
}

impl Operator for Delay {
    fn open(self: Arc<Self>, cx: &WorkContext) -> Result<Arc<dyn Worker>> {
        let unit = Duration::from_millis([1, 1_000, 60_000, 3_600_000][self.unit as usize]);
        Ok(Arc::new(Waiting { wait: unit * self.wait, cx: cx.clone() }))
    }
}

struct Waiting {
    wait: Duration,
    cx: WorkContext,
}

impl Worker for Waiting {
    fn work(self: Arc<Self>, rows: RecordBatch) -> Result<Work> {
        Ok(Box::new(move |outlet| {
            for row in 0..rows.num_rows() as u32 {
                let start = Instant::now();
                while let Some(left) = self.wait.checked_sub(start.elapsed()) {
                    if self.cx.stop.is_cancelled() {
                        return Err(stopped());
                    }
                    std::thread::sleep(left.min(NAP));
                }
                if !outlet.emit(&UInt32Array::from(vec![row]), Vec::new())? {
                    break;
                }
            }
            Ok(())
        }))
    }
}
