//! A run's figures: those of the attempt under way, on top of those of the epochs that have been committed.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use samovar_model::Problem;
use samovar_model::report::{HopMetrics, Intent, Location, Report, Status, StepMetrics, StepState, Yield};

use crate::meters::{HopMeter, KEPT_BAD_ROWS, StepMeter};
use crate::query::Resources;

/// A stream may save files for months. The report names the latest.
const NAMED_FILES: usize = 100;

#[derive(Default)]
pub struct Tally {
    pub steps: Vec<Arc<StepMeter>>,
    pub hops: Vec<Arc<HopMeter>>,
    pub resources: Weak<Resources>,
    carried: (Vec<StepMetrics>, Vec<HopMetrics>),
    carried_bad: Vec<Problem>,
    /// Warnings that outlast an attempt.
    pub notes: Vec<Problem>,
    /// Those of the last epoch, while more are to follow.
    pub standing: Vec<Problem>,
    pub locations: Vec<Location>,
    pub bad_row_files: Vec<String>,
    pub rehearsal: Option<Vec<Intent>>,
    pub yielded: Yield,
    /// The steps that a cluster runs without a word of their rows, each with its place in the report.
    pub uncounted: Vec<(usize, String)>,
}

impl Tally {
    fn totals(&self, state: impl Fn(&str) -> StepState, is_running: bool) -> (Vec<StepMetrics>, Vec<HopMetrics>) {
        let resources = self.resources.upgrade().filter(|_| is_running);
        let (mut steps, mut hops) = self.carried.clone();
        for (index, meter) in self.steps.iter().enumerate() {
            match (steps.get_mut(index), meter.read(state(&meter.name))) {
                (Some(total), now) => total.add(&now),
                (None, now) => steps.push(now),
            }
        }
        for (index, meter) in self.hops.iter().enumerate() {
            match (hops.get_mut(index), meter.read(resources.as_ref().map(|resources| &resources.queues))) {
                (Some(total), now) => (total.rows, total.queue) = (total.rows + now.rows, now.queue),
                (None, now) => hops.push(now),
            }
        }
        (steps, hops)
    }

    fn progress(&self) -> Option<f64> {
        let sum = |(read, all), meter: &Arc<StepMeter>| meter.reading().map(|step| (read + step.0, all + step.1));
        self.steps.iter().try_fold((0, 0), sum).filter(|(_, all)| *all > 0).map(|(read, all)| read as f64 / all as f64)
    }

    pub fn bad_rows(&self) -> Vec<Problem> {
        let (mut rows, mut counts) = (self.carried_bad.clone(), HashMap::<_, usize>::new());
        for meter in &self.steps {
            let mut first = meter.first_bad.lock().clone();
            // Chunks are decoded side by side.
            first.sort_by(|left, right| {
                (&left.file, left.line, left.row, left.offset).cmp(&(&right.file, right.line, right.row, right.offset))
            });
            rows.extend(first);
        }
        rows.retain(|row| *counts.entry(row.step.clone()).and_modify(|count| *count += 1).or_default() < KEPT_BAD_ROWS);
        rows
    }

    /// Ends an attempt that has been committed.
    pub fn carry(&mut self, locations: Vec<Location>, files: impl Iterator<Item = String>) {
        (self.carried, self.carried_bad) = (self.totals(|_| StepState::Done, false), self.bad_rows());
        (self.steps, self.hops, self.locations) = (Vec::new(), Vec::new(), locations);
        self.bad_row_files.extend(files);
        self.bad_row_files.drain(..self.bad_row_files.len().saturating_sub(NAMED_FILES));
    }

    pub fn report(&self, status: Status, problems: Vec<Problem>, elapsed: Duration, commits: u64) -> Report {
        let has_failed =
            |step: &str| problems.iter().any(|problem| problem.is_error() && problem.step.as_deref() == Some(step));
        let state = |step: &str| match status {
            Status::Running => StepState::Running,
            _ if has_failed(step) => StepState::Failed,
            _ => StepState::Stopped,
        };
        let (mut steps, hops) = self.totals(state, status == Status::Running);
        for step in steps.iter_mut().filter(|_| commits > 1 || (commits == 1 && status != Status::Done)) {
            step.rows_per_second = StepMetrics::rate(step.rows_in.max(step.rows_out), elapsed);
            if status == Status::Running {
                step.state = StepState::Running;
            }
        }
        let state = |step: &str| if status == Status::Done { StepState::Done } else { state(step) };
        for (place, name) in self.uncounted.iter().filter(|_| status != Status::Invalid) {
            let own =
                StepMetrics { name: name.clone(), is_uncounted: true, state: state(name), ..StepMetrics::default() };
            steps.insert(steps.len().min(*place), own);
        }
        let standing = self.standing.iter().filter(|_| matches!(status, Status::Running | Status::Cancelled));
        Report {
            status,
            elapsed_ms: elapsed.as_millis() as u64,
            steps,
            hops,
            problems: self.notes.iter().chain(standing).cloned().chain(problems).collect(),
            commits,
            locations: self.locations.clone(),
            bad_row_files: self.bad_row_files.clone(),
            progress: self.progress().filter(|_| status == Status::Running),
            rehearsal: self.rehearsal.clone(),
            yielded: self.yielded.clone(),
        }
    }
}
