//! How a step has another document run, as a run of its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use samovar_model::Result;
use samovar_model::handover::ResultRows;
use samovar_model::report::Report;
use tokio_util::sync::CancellationToken;

pub struct Errand {
    pub path: String,
    /// The caller's parameters, which the document gets as a workflow's.
    pub inherited: BTreeMap<String, String>,
    pub own_defaults: bool,
    pub given: BTreeMap<String, String>,
    pub rows: ResultRows,
    pub stop: CancellationToken,
}

/// Blocks.
pub type Runner = Arc<dyn Fn(Errand) -> Result<Report> + Send + Sync>;
