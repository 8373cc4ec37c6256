//! A run's figures: those of the attempt under way, on top of those of the epochs that have been committed.

use std::sync::Arc;
use std::time::Duration;

use samovar_model::Problem;
use samovar_model::report::{HopMetrics, Intent, Location, Report, Status, StepMetrics, StepState, Yield};

use crate::meters::{HopMeter, StepMeter};

/// A stream may save files for months. The report names the latest.
const NAMED_FILES: usize = 100;

#[derive(Default)]
pub struct Tally {
    pub steps: Vec<Arc<StepMeter>>,
    pub hops: Vec<Arc<HopMeter>>,
    carried: (Vec<StepMetrics>, Vec<HopMetrics>),
    /// Warnings that outlast an attempt.
    pub notes: Vec<Problem>,
    pub locations: Vec<Location>,
    pub bad_row_files: Vec<String>,
    pub rehearsal: Option<Vec<Intent>>,
    pub yielded: Yield,
}

impl Tally {
    fn totals(&self, state: impl Fn(&str) -> StepState) -> (Vec<StepMetrics>, Vec<HopMetrics>) {
        let (mut steps, mut hops) = self.carried.clone();
        for (index, meter) in self.steps.iter().enumerate() {
            match (steps.get_mut(index), meter.read(state(&meter.name))) {
                (Some(total), now) => total.add(&now),
                (None, now) => steps.push(now),
            }
        }
        for (index, meter) in self.hops.iter().enumerate() {
            match (hops.get_mut(index), meter.read()) {
                (Some(total), now) => total.rows += now.rows,
                (None, now) => hops.push(now),
            }
        }
        (steps, hops)
    }

    /// Ends an attempt that has been committed.
    pub fn carry(&mut self, locations: Vec<Location>, files: impl Iterator<Item = String>) {
        self.carried = self.totals(|_| StepState::Done);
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
        let (mut steps, hops) = self.totals(state);
        for step in steps.iter_mut().filter(|_| commits > 1 || (commits == 1 && status == Status::Running)) {
            step.rows_per_second = StepMetrics::rate(step.rows_in.max(step.rows_out), elapsed);
            if status == Status::Running {
                step.state = StepState::Running;
            }
        }
        Report {
            status,
            elapsed_ms: elapsed.as_millis() as u64,
            steps,
            hops,
            problems: self.notes.iter().cloned().chain(problems).collect(),
            commits,
            locations: self.locations.clone(),
            bad_row_files: self.bad_row_files.clone(),
            rehearsal: self.rehearsal.clone(),
            yielded: self.yielded.clone(),
        }
    }
}
