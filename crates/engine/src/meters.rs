//! What the engine measures of each step and hop. Any thread may read it during the run.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use datafusion::physical_plan::ExecutionPlan;
use parking_lot::Mutex;
use samovar_model::report::{HopMetrics, StepMetrics, StepState};
use samovar_model::{Problem, Result};
use samovar_step::source::Gauge;

use crate::queues::Queues;

/// How many of a step's bad rows a run keeps to be shown.
pub const KEPT_BAD_ROWS: usize = 1000;

pub fn add(counter: &AtomicU64, amount: usize) {
    counter.fetch_add(amount as u64, Relaxed);
}

#[derive(Debug)]
pub struct StepMeter {
    pub name: String,
    pub rows_in: AtomicU64,
    pub rows_out: AtomicU64,
    pub rows_bad: AtomicU64,
    /// The rows that an output says its target had no use for.
    pub rows_declined: AtomicU64,
    pub bytes: Arc<AtomicU64>,
    pub busy_nanos: Arc<AtomicU64>,
    pub wait_input_nanos: AtomicU64,
    pub wait_output_nanos: AtomicU64,
    pub spilled_bytes: AtomicU64,
    /// Set for a step that reads a source.
    pub gauge: OnceLock<Arc<Gauge>>,
    pub first_bad: Mutex<Vec<Problem>>,
    /// The step's running query. Its operators keep their own time and spill figures.
    query: Mutex<Option<Arc<dyn ExecutionPlan>>>,
    started: Instant,
    took: OnceLock<Duration>,
}

impl StepMeter {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            rows_in: 0.into(),
            rows_out: 0.into(),
            rows_bad: 0.into(),
            rows_declined: 0.into(),
            bytes: Arc::default(),
            busy_nanos: Arc::default(),
            wait_input_nanos: 0.into(),
            wait_output_nanos: 0.into(),
            spilled_bytes: 0.into(),
            gauge: OnceLock::new(),
            first_bad: Mutex::default(),
            query: Mutex::default(),
            started: Instant::now(),
            took: OnceLock::new(),
        }
    }

    /// Starts to read the figures of `query`, and keeps those of the one before, which can then be freed.
    pub fn watch(&self, query: Option<Arc<dyn ExecutionPlan>>) {
        let ended = std::mem::replace(&mut *self.query.lock(), query);
        ended.inspect(|plan| self.add_figures(plan));
    }

    /// Keeps the figures of a plan that has ended.
    pub fn add_figures(&self, plan: &Arc<dyn ExecutionPlan>) {
        let (nanos, spilled) = operators(plan);
        add(&self.busy_nanos, nanos);
        add(&self.spilled_bytes, spilled);
    }

    pub fn count_bad(&self, problems: &[Problem]) {
        add(&self.rows_bad, problems.len());
        let mut first = self.first_bad.lock();
        let room = KEPT_BAD_ROWS - first.len();
        first.extend(problems.iter().take(room).cloned());
    }

    /// For an input step, the bytes that it has read and all of them; or `None` while it reads a source of unknown size.
    pub fn reading(&self) -> Option<(u64, u64)> {
        let Some(gauge) = self.gauge.get() else { return Some((0, 0)) };
        match self.took.get() {
            Some(_) => Some(gauge.read().map_or((0, 0), |(_, all)| (all, all))),
            None => gauge.read(),
        }
    }

    pub fn finish(&self) {
        let took = self.took.get_or_init(|| self.started.elapsed());
        let rows = self.rows_out.load(Relaxed);
        tracing::debug!(step = self.name, rows, ?took, "step done");
    }

    /// For an output: every row that entered must have been counted by the target, or be bad.
    pub fn verify_balance(&self) -> Result<()> {
        let counts = self.read(StepState::Done);
        if counts.rows_added == 0 && counts.rows_filtered == self.rows_declined.load(Relaxed) {
            return Ok(());
        }
        Err(Problem::internal(format!("rows are unaccounted for: {}", counts.balance())).step(&self.name).into())
    }

    /// `otherwise` is the state of a step that has not finished.
    pub fn read(&self, otherwise: StepState) -> StepMetrics {
        let (nanos, spilled) = self.query.lock().as_ref().map(operators).unwrap_or_default();
        let is_done = self.took.get().is_some();
        let [rows_in, rows_out, rows_bad] =
            [&self.rows_in, &self.rows_out, &self.rows_bad].map(|rows| rows.load(Relaxed));
        let left = if is_done { rows_out + rows_bad } else { rows_in };
        let took = self.took.get().copied().unwrap_or_else(|| self.started.elapsed());
        StepMetrics {
            name: self.name.clone(),
            rows_in,
            rows_out,
            rows_filtered: rows_in.saturating_sub(left),
            rows_added: left.saturating_sub(rows_in),
            rows_bad,
            bytes: self.bytes.load(Relaxed),
            rows_per_second: StepMetrics::rate(rows_in.max(rows_out), took),
            busy_ms: (self.busy_nanos.load(Relaxed) + nanos as u64) / 1_000_000,
            wait_input_ms: self.wait_input_nanos.load(Relaxed) / 1_000_000,
            wait_output_ms: self.wait_output_nanos.load(Relaxed) / 1_000_000,
            spilled_bytes: self.spilled_bytes.load(Relaxed) + spilled as u64,
            lag: self.gauge.get().and_then(|gauge| gauge.lag()),
            is_uncounted: false,
            state: if is_done && otherwise != StepState::Failed { StepState::Done } else { otherwise },
        }
    }
}

/// The busy nanoseconds and spilled bytes of a plan's operators.
fn operators(plan: &Arc<dyn ExecutionPlan>) -> (usize, usize) {
    let own =
        plan.metrics().map(|metrics| (metrics.elapsed_compute().unwrap_or(0), metrics.spilled_bytes().unwrap_or(0)));
    plan.children().into_iter().map(operators).chain(own).fold((0, 0), |sum, part| (sum.0 + part.0, sum.1 + part.1))
}

pub struct HopMeter {
    pub from: String,
    pub port: String,
    pub to: String,
    pub rows: AtomicU64,
    /// The one that it leads straight into.
    pub queue: Option<usize>,
}

impl HopMeter {
    pub fn read(&self, queues: Option<&Queues>) -> HopMetrics {
        HopMetrics {
            from: self.from.clone(),
            port: self.port.clone(),
            to: self.to.clone(),
            rows: self.rows.load(Relaxed),
            queue: queues.and_then(|queues| queues.fill(&self.to, self.queue)),
        }
    }
}
