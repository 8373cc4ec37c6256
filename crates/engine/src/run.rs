//! A run from check to commit, which any thread may watch or stop.

use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use parking_lot::Mutex;
use samovar_model::controls::{Controls, Level};
use samovar_model::pipeline::Pipeline;
use samovar_model::report::{Report, Status};
use samovar_model::{Problem, Problems, Result};
use samovar_step::codes::{STOPPED, WIDENED};
use samovar_step::target::Part;
use samovar_step::turns::Turns;
use samovar_step::types::FieldType;
use tokio_util::sync::CancellationToken;

use crate::bad_rows::ErrorLimit;
use crate::check::{Checked, Widened, check};
use crate::cluster::Wanted;
use crate::context::{Context, Mode};
use crate::execute::Attempt;
use crate::log::{Logs, RunLog};
use crate::meters::StepMeter;
use crate::query::Resources;
use crate::spill::Spill;
use crate::tally::Tally;
use crate::threads;
use crate::wiring::{Purpose, Wired, Wiring};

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
        Self { memory: 1 << 30, batch_rows: 8192, queue_batches: 4, partitions: samovar_step::jobs::cores() }
    }
}

pub struct Run {
    pub(crate) pipeline: Pipeline,
    pub(crate) cx: Context,
    options: Options,
    started: Instant,
    pub(crate) stop: CancellationToken,
    pub(crate) tally: Mutex<Tally>,
    pub(crate) commits: AtomicU64,
    /// Set at the first check of a run that writes.
    controls: OnceLock<Controls>,
    pub(crate) logs: Mutex<Logs>,
    ended: OnceLock<Report>,
}

pub(crate) enum Failure {
    /// Found before anything was started.
    Invalid(Problems),
    Failed(Problems),
}

impl From<Problems> for Failure {
    fn from(problems: Problems) -> Self {
        Self::Failed(problems)
    }
}

impl Run {
    pub fn new(pipeline: Pipeline, cx: Context, options: Options) -> Self {
        let (pipeline, cx) = crate::nesting::expanded(pipeline, cx);
        let (tally, commits, controls, ended) = Default::default();
        let (stop, logs) = (cx.stop.child_token(), Logs::of(&cx).into());
        Self { pipeline, cx, options, started: Instant::now(), stop, tally, commits, controls, logs, ended }
    }

    /// Runs to the end and commits. Blocks.
    pub fn execute(&self) -> Report {
        match self.cx.mode {
            Mode::Rehearsal => self.rehearse(),
            _ => self.end(threads::apart(|| Ok(self.publish())), true),
        }
    }

    /// Nothing more is published unless a commit has already begun.
    pub fn stop(&self) {
        self.stop.cancel();
    }

    pub fn report(&self) -> Report {
        self.ended.get().cloned().unwrap_or_else(|| self.report_as(Status::Running, Vec::new()))
    }

    /// The first of each step.
    pub fn bad_rows(&self) -> Vec<Problem> {
        self.tally.lock().bad_rows()
    }

    pub(crate) fn report_as(&self, status: Status, problems: Vec<Problem>) -> Report {
        self.tally.lock().report(status, problems, self.started.elapsed(), self.commits.load(Relaxed))
    }

    pub(crate) fn end(&self, ending: Result<Result<Vec<Problem>, Failure>>, writes: bool) -> Report {
        let mut report = match ending.unwrap_or_else(|problems| Err(problems.into())) {
            Ok(warnings) => self.report_as(Status::Done, warnings),
            Err(Failure::Invalid(problems) | Failure::Failed(problems))
                if problems.problems.iter().any(|problem| problem.code == STOPPED) =>
            {
                self.report_as(Status::Cancelled, Vec::new())
            }
            Err(Failure::Invalid(problems)) if self.commits.load(Relaxed) == 0 => {
                self.report_as(Status::Invalid, problems.problems)
            }
            Err(Failure::Invalid(problems) | Failure::Failed(problems)) => {
                self.report_as(Status::Failed, problems.problems)
            }
        };
        if writes {
            report.problems.extend(self.send_metrics(&report));
            for step in &report.steps {
                self.note(Level::Info, Some(&step.name), step.balance());
            }
            report.problems.iter().for_each(|problem| self.logs.lock().problem(problem));
            self.note(Level::Info, None, format_args!("{:?} after {} ms", report.status, report.elapsed_ms));
        }
        let report = self.ended.get_or_init(|| report).clone();
        // Dropping the meters frees the queries that a failed run still holds.
        self.tally.lock().carry(Vec::new(), std::iter::empty());
        report
    }

    /// Gives what went wrong, as warnings: the load itself stands.
    pub(crate) fn send_metrics(&self, report: &Report) -> Vec<Problem> {
        let metrics = self.controls.get().and_then(|controls| controls.metrics.as_ref());
        let sent = metrics.map_or(Ok(()), |metrics| (self.cx.send_metrics)(metrics, report, &self.cx));
        sent.err()
            .into_iter()
            .flatten()
            .map(|problem| Problem { step: None, ..problem.warning().at("metrics") })
            .collect()
    }

    pub(crate) fn note(&self, level: Level, step: Option<&str>, message: impl std::fmt::Display) {
        tracing::debug!(step, "{message}");
        self.logs.lock().write(level, step, message);
    }

    /// Checks the steps that are `wanted`, and does `work`; again whenever a source finds that an inferred type must
    /// be wider. Gives the warnings of both.
    pub(crate) fn widening(
        &self,
        cx: &Context,
        wanted: &Wanted,
        widened: &mut Widened,
        mut work: impl FnMut(&Checked) -> Result<Vec<Problem>, Failure>,
    ) -> Result<Vec<Problem>, Failure> {
        let last = if let Wanted::Preview(port, _) = wanted { Some(port.step) } else { None };
        loop {
            let mut checked = check(&self.pipeline, cx, last, widened).map_err(Failure::Invalid)?;
            let placed = checked.place(wanted).map_err(Failure::Invalid)?;
            let reported = checked.names.iter().zip(&checked.steps).filter(|(name, _)| placed.contains_key(*name));
            let gone = reported.enumerate().filter(|(_, (_, planned))| planned.is_none());
            self.tally.lock().uncounted = gone.map(|(place, (name, _))| (place, name.clone())).collect();
            if *wanted == Wanted::Run && self.controls.set(checked.controls.clone()).is_ok() {
                let log = checked.controls.log.as_ref().map(|log| RunLog::open(log, cx)).transpose();
                self.logs.lock().files.extend(log.map_err(Failure::Invalid)?.map(Arc::new));
            }
            if checked.problems.has_errors() {
                return Err(Failure::Invalid(checked.problems));
            }
            match work(&checked) {
                Ok(warnings) => return Ok(checked.problems.into_iter().chain(warnings).collect()),
                Err(Failure::Failed(problems)) if widen(widened, &problems) => {
                    tracing::info!(%problems, "starting again");
                    self.tally.lock().notes.extend(problems.map(Problem::warning));
                }
                // A warning may well explain the failure.
                Err(Failure::Failed(problems)) => {
                    return Err(Failure::Failed(
                        checked.problems.into_iter().chain(problems).collect::<Vec<_>>().into(),
                    ));
                }
                Err(invalid) => return Err(invalid),
            }
        }
    }

    /// One that reads everything from the beginning, as fast as it can.
    pub(crate) fn attempt(&self, checked: &Checked, scratch: &Path) -> Attempt {
        let stop = self.stop.child_token();
        Attempt {
            resources: Arc::new(Resources::new(self.options, scratch)),
            origins: Arc::default(),
            spill: Spill::new(scratch, self.options.memory),
            error_limit: ErrorLimit::new(&checked.controls),
            gathered: Mutex::default(),
            part: Part::Whole,
            cursors: Default::default(),
            remotes: Arc::default(),
            job: None,
            may_write: false,
            has_checkpoints: false,
            is_stream: checked.controls.is_stream(),
            turns: Turns::new(self.cx.project.state_folder().join("locks"), stop.clone()).into(),
            memory: self.options.memory,
            stop,
            throttle: None,
            is_trickling: false,
            saver: OnceLock::new(),
            rehearsal: None,
            logs: self.logs.lock().clone(),
            handover: Arc::default(),
        }
    }

    pub(crate) fn wire(&self, checked: &Checked, attempt: &Attempt, purpose: Purpose) -> Result<Wired> {
        let steps: Vec<_> = checked.names.iter().map(|name| Arc::new(StepMeter::new(name))).collect();
        let wired = Wiring::new(checked, &steps, &attempt.resources, self.cx.project.zone).wire(purpose)?;
        let mut tally = self.tally.lock();
        tally.steps = checked.plans().map(|(step, _)| steps[step].clone()).collect();
        (tally.hops, tally.resources) = (wired.hops.clone(), Arc::downgrade(&attempt.resources));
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
