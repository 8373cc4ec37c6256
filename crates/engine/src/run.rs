//! A run from check to commit, which any thread may watch or stop.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use parking_lot::Mutex;
use samovar_model::graph::Port;
use samovar_model::pipeline::Pipeline;
use samovar_model::report::{Report, Status, StepState};
use samovar_model::{Problem, Problems, Result};
use samovar_step::codes::WIDENED;
use samovar_step::types::FieldType;
use tokio_util::sync::CancellationToken;

use crate::bad_rows::ErrorLimit;
use crate::check::{Checked, Context, Widened, check, unknown_port};
use crate::commit::{self, Transaction};
use crate::execute::{Attempt, Gathered, is_stop};
use crate::meters::{HopMeter, StepMeter};
use crate::query::Resources;
use crate::spill::{Parked, Spill};
use crate::threads;
use crate::wiring::Wiring;

const DEFAULT_MEMORY: usize = 1 << 30;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The bytes that sorts, groups and joins may hold between them. Beyond it they spill.
    pub memory: usize,
    pub batch_rows: usize,
    /// How many batches a queue holds in memory.
    pub queue_batches: usize,
    /// How many parts a group or a join is computed in at once.
    pub partitions: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { memory: DEFAULT_MEMORY, batch_rows: 8192, queue_batches: 4, partitions: samovar_step::jobs::cores() }
    }
}

pub struct Run {
    pipeline: Pipeline,
    cx: Context,
    options: Options,
    started: Instant,
    stop: CancellationToken,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    steps: Vec<Arc<StepMeter>>,
    hops: Vec<Arc<HopMeter>>,
    /// Warnings that outlast a restart.
    notes: Vec<Problem>,
    ended: Option<Report>,
}

/// The rows of one port. After a failure they are those that came before it.
pub struct Previewed {
    pub report: Report,
    /// `None` if the port could not be planned.
    pub schema: Option<SchemaRef>,
    batches: Vec<Parked>,
}

impl Previewed {
    pub fn take_batches(&mut self) -> impl Iterator<Item = Result<RecordBatch>> + use<> {
        std::mem::take(&mut self.batches).into_iter().map(Parked::take)
    }
}

/// What a preview asks for, and what it has so far.
struct Preview<'a> {
    reference: &'a str,
    limit: usize,
    schema: Option<SchemaRef>,
    batches: Vec<Parked>,
}

enum Ending {
    Done(Vec<Problem>),
    Invalid(Problems),
}

impl Run {
    pub fn new(pipeline: Pipeline, cx: Context, options: Options) -> Self {
        Self {
            pipeline,
            cx,
            options,
            started: Instant::now(),
            stop: CancellationToken::new(),
            progress: Mutex::default(),
        }
    }

    /// Runs to the end and commits. Blocks.
    pub fn execute(&self) -> Report {
        self.end(threads::apart(|| {
            // First, so that the sources see a commit that a crash cut short as finished.
            commit::recover(&self.cx.project)?;
            self.attempts(None)
        }))
    }

    /// The same run up to `step` or `step.port`, without the sinks, for at most `limit` rows. Blocks.
    pub fn preview(&self, reference: &str, limit: usize) -> Previewed {
        let mut preview = Preview { reference, limit, schema: None, batches: Vec::new() };
        let report = self.end(threads::apart(|| self.attempts(Some(&mut preview))));
        Previewed { report, schema: preview.schema, batches: preview.batches }
    }

    /// Nothing is published unless the commit has already begun.
    pub fn stop(&self) {
        self.stop.cancel();
    }

    pub fn report(&self) -> Report {
        let ended = self.progress.lock().ended.clone();
        ended.unwrap_or_else(|| self.report_as(Status::Running, Vec::new()))
    }

    fn report_as(&self, status: Status, problems: Vec<Problem>) -> Report {
        let progress = self.progress.lock();
        let state = |step: &StepMeter| match status {
            Status::Running => StepState::Running,
            _ if problems.iter().any(|problem| problem.is_error() && problem.step.as_ref() == Some(&step.name)) => {
                StepState::Failed
            }
            _ => StepState::Stopped,
        };
        Report {
            status,
            elapsed_ms: self.started.elapsed().as_millis() as u64,
            steps: progress.steps.iter().map(|step| step.read(state(step))).collect(),
            hops: progress.hops.iter().map(|hop| hop.read()).collect(),
            problems: progress.notes.iter().cloned().chain(problems).collect(),
        }
    }

    fn end(&self, ending: Result<Ending>) -> Report {
        let report = match ending {
            Ok(Ending::Done(warnings)) => self.report_as(Status::Done, warnings),
            Ok(Ending::Invalid(problems)) => self.report_as(Status::Invalid, problems.problems),
            Err(problems) if problems.problems.iter().any(is_stop) => self.report_as(Status::Cancelled, Vec::new()),
            Err(problems) => self.report_as(Status::Failed, problems.problems),
        };
        tracing::info!(status = ?report.status, elapsed_ms = report.elapsed_ms, "run ended");
        // Dropping the meters frees the queries that a failed run still holds.
        *self.progress.lock() = Progress { ended: Some(report.clone()), ..Progress::default() };
        report
    }

    /// Runs, and starts again whenever a source finds that an inferred type must be wider.
    fn attempts(&self, mut preview: Option<&mut Preview>) -> Result<Ending> {
        let port = match preview.as_ref().map(|preview| Port::find(preview.reference, &self.pipeline.steps)).transpose()
        {
            Ok(port) => port,
            Err(problems) => return Ok(Ending::Invalid(problems)),
        };
        let mut widened = Widened::new();
        loop {
            let checked = match check(&self.pipeline, &self.cx, port.as_ref().map(|port| port.step), &widened) {
                Ok(checked) if !checked.problems.has_errors() => checked,
                Ok(Checked { problems, .. }) | Err(problems) => return Ok(Ending::Invalid(problems)),
            };
            let ran = match preview.as_deref_mut().zip(port.as_ref()) {
                Some((preview, port)) => {
                    let ports = checked.steps[port.step].iter().flat_map(|step| &step.ports);
                    let Some((_, schema)) = ports.clone().find(|(name, _)| **name == port.name) else {
                        let unknown = unknown_port(
                            &self.pipeline.steps[port.step].name,
                            &port.name,
                            ports.map(|(name, _)| *name),
                        );
                        return Ok(Ending::Invalid(unknown.into()));
                    };
                    self.gather(&checked, port, schema, preview)
                }
                None => self.publish(&checked),
            };
            match ran {
                Ok(warnings) => return Ok(Ending::Done(checked.problems.into_iter().chain(warnings).collect())),
                Err(problems) if widen(&mut widened, &problems) => {
                    tracing::info!(%problems, "starting again");
                    self.progress.lock().notes.extend(problems.map(Problem::warning));
                }
                // A warning may well explain the failure.
                Err(problems) => return Err(checked.problems.into_iter().chain(problems).collect::<Vec<_>>().into()),
            }
        }
    }

    fn gather(
        &self,
        checked: &Checked,
        port: &Port,
        schema: &SchemaRef,
        preview: &mut Preview,
    ) -> Result<Vec<Problem>> {
        let attempt = self.attempt(&std::env::temp_dir(), preview.limit);
        let ran =
            self.wire(checked, &attempt, Some((port, schema))).and_then(|wired| attempt.execute(wired, Vec::new()));
        preview.schema = Some(schema.clone());
        preview.batches = std::mem::take(&mut attempt.gathered.lock().batches);
        ran.map(|_| attempt.error_limit.warnings())
    }

    fn publish(&self, checked: &Checked) -> Result<Vec<Problem>> {
        let mut transaction = Transaction::begin(&self.cx.project)?;
        let attempt = self.attempt(transaction.scratch(), 0);
        let wired = self.wire(checked, &attempt, None)?;
        let staging =
            transaction.stage(wired.outputs.iter().map(|output| (output.meter.name.as_str(), output.sink.target())))?;
        tracing::info!(steps = self.pipeline.steps.len(), sinks = wired.outputs.len(), "run started");
        transaction.commit(attempt.execute(wired, staging)?)?;
        Ok(attempt.error_limit.warnings())
    }

    fn attempt(&self, scratch: &Path, preview_limit: usize) -> Arc<Attempt> {
        Arc::new(Attempt {
            resources: Arc::new(Resources::new(self.options, scratch)),
            origins: Arc::default(),
            error_limit: ErrorLimit::new(self.pipeline.error_limit.unwrap_or_default().rows),
            gathered: Mutex::new(Gathered::new(preview_limit, Spill::new(scratch))),
            stop: self.stop.child_token(),
        })
    }

    fn wire(
        &self,
        checked: &Checked,
        attempt: &Attempt,
        preview: Option<(&Port, &SchemaRef)>,
    ) -> Result<crate::wiring::Wired> {
        let steps: Vec<_> = self.pipeline.steps.iter().map(|step| Arc::new(StepMeter::new(&step.name))).collect();
        let wired = Wiring::new(&self.pipeline.steps, checked, &steps, &attempt.resources, self.cx.project.zone)
            .wire(preview)?;
        let mut progress = self.progress.lock();
        progress.steps =
            steps.into_iter().zip(&checked.steps).filter(|(_, step)| step.is_some()).map(|(meter, _)| meter).collect();
        progress.hops = wired.hops.clone();
        Ok(wired)
    }
}

/// Notes the wider types that `problems` ask for. False if they are real failures, or ask for nothing new.
fn widen(widened: &mut Widened, problems: &Problems) -> bool {
    let mut changed = false;
    for problem in problems.problems.iter().filter(|problem| problem.code == WIDENED) {
        let wider = problem.args.get("type").and_then(|name| name.parse::<FieldType>().ok());
        if let (Some(step), Some(field), Some(FieldType(wider))) = (&problem.step, &problem.field, wider) {
            changed |= widened.entry(step.clone()).or_default().insert(field.clone(), wider.clone()) != Some(wider);
        }
    }
    changed
}
