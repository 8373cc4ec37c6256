//! What a run has done so far, or did.

use schemars::JsonSchema;
use serde::Serialize;

use crate::Problem;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Report {
    pub status: Status,
    pub elapsed_ms: u64,
    pub steps: Vec<StepMetrics>,
    pub hops: Vec<HopMetrics>,
    pub problems: Vec<Problem>,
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

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct StepMetrics {
    pub name: String,
    /// For an input step, the rows that it read, good or bad.
    pub rows_in: u64,
    /// The rows that left by the main port, or that an output step wrote.
    pub rows_out: u64,
    pub rows_bad: u64,
    /// Read from a source, written to a target, or else passed on in memory.
    pub bytes: u64,
    pub rows_per_second: u64,
    /// Time spent working, summed over cores.
    pub busy_ms: u64,
    pub wait_input_ms: u64,
    pub wait_output_ms: u64,
    pub spilled_bytes: u64,
    pub state: StepState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StepState {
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
}
