//! What a run has done so far, or did.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Problem;
use crate::handover::Handover;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Report {
    pub status: Status,
    pub elapsed_ms: u64,
    pub steps: Vec<StepMetrics>,
    pub hops: Vec<HopMetrics>,
    pub problems: Vec<Problem>,
    /// A run that failed or was stopped has changed its targets if this is not 0.
    pub commits: u64,
    pub locations: Vec<Location>,
    pub bad_row_files: Vec<String>,
    /// While it runs, the share of the inputs that has been read, if their size is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress: Option<f64>,
    /// Of a rehearsal, what a real run would do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rehearsal: Option<Vec<Intent>>,
    #[serde(skip)]
    pub yielded: Yield,
}

/// One thing that an output step would do.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Intent {
    pub step: String,
    pub act: Act,
    /// The statement, or what is written: a partition, a table or a file.
    pub text: String,
    /// The files that would go.
    pub files: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Act {
    Create,
    Sql,
    Add,
    Replace,
}

impl Intent {
    /// The engine names the step.
    pub fn new(act: Act, text: impl ToString) -> Self {
        Self { step: String::new(), act, text: text.to_string(), files: Vec::new() }
    }
}

/// What a workflow keeps of a pipeline's run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Yield {
    /// The rows that its outputs took, or with no output that its inputs gave.
    pub rows: u64,
    pub bad_rows: u64,
    /// `None` where it held a secret, and so was not stored.
    pub handover: Option<Handover>,
}

impl Report {
    /// Of a run in which no step has started.
    pub fn empty(status: Status, problems: Vec<Problem>) -> Self {
        let (steps, hops, locations, bad_row_files, progress, rehearsal, yielded) = Default::default();
        Self {
            status,
            elapsed_ms: 0,
            steps,
            hops,
            problems,
            commits: 0,
            locations,
            bad_row_files,
            progress,
            rehearsal,
            yielded,
        }
    }
}

/// Where an incremental or resumable read began, and up to where it has been committed.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Location {
    pub step: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Running,
    Done,
    Failed,
    Cancelled,
    /// The document has errors, and nothing was started.
    Invalid,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct StepMetrics {
    pub name: String,
    /// For an input step, the rows that it read, good or bad.
    pub rows_in: u64,
    /// The rows that left by the main port, or that an output step wrote.
    pub rows_out: u64,
    /// How many fewer rows left than entered, besides the bad ones. It is known when the step is done.
    pub rows_filtered: u64,
    /// How many more left than entered.
    pub rows_added: u64,
    pub rows_bad: u64,
    /// Read from a source, written to a target, or else passed on in memory.
    pub bytes: u64,
    pub rows_per_second: u64,
    /// Time spent working, summed over cores.
    pub busy_ms: u64,
    pub wait_input_ms: u64,
    pub wait_output_ms: u64,
    pub spilled_bytes: u64,
    /// Of a Kafka input, how many messages it has yet to read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lag: Option<u64>,
    /// Whether it runs on a cluster, which gives no figures of it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_uncounted: bool,
    pub state: StepState,
}

impl StepMetrics {
    pub fn rate(rows: u64, time: Duration) -> u64 {
        (rows as f64 / time.as_secs_f64().max(1e-3)) as u64
    }

    /// Adds the figures of a later epoch.
    pub fn add(&mut self, later: &Self) {
        self.rows_in += later.rows_in;
        self.rows_out += later.rows_out;
        self.rows_filtered += later.rows_filtered;
        self.rows_added += later.rows_added;
        self.rows_bad += later.rows_bad;
        self.bytes += later.bytes;
        self.busy_ms += later.busy_ms;
        self.wait_input_ms += later.wait_input_ms;
        self.wait_output_ms += later.wait_output_ms;
        self.spilled_bytes += later.spilled_bytes;
        (self.state, self.lag) = (later.state, later.lag.or(self.lag));
    }

    pub fn balance(&self) -> String {
        let Self { rows_in, rows_out, rows_filtered, rows_added, rows_bad, .. } = self;
        let added = if *rows_added > 0 { format!(" + {rows_added} added") } else { String::new() };
        let sign = if rows_in + rows_added == rows_out + rows_filtered + rows_bad { "=" } else { "of which so far" };
        format!("{rows_in} read{added} {sign} {rows_out} written + {rows_filtered} filtered + {rows_bad} bad")
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StepState {
    #[default]
    Running,
    Done,
    Failed,
    Stopped,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct HopMetrics {
    pub from: String,
    pub port: String,
    pub to: String,
    pub rows: u64,
    /// While it runs, how full the queue of the step `to` is, from 0 to 1. Row-by-row steps have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queue: Option<f64>,
}
