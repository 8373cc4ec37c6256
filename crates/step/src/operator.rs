//! A step that works a batch at a time with something outside the plan, such as a database. It has a queue and a
//! thread of its own.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use arrow::array::{ArrayRef, RecordBatch, UInt32Array};
use arrow::datatypes::Fields;
use parking_lot::Mutex;
use samovar_model::controls::Level;
use samovar_model::handover::Handover;
use samovar_model::report::Intent;
use samovar_model::{Problem, Result};
use tokio_util::sync::CancellationToken;

use crate::target::{Part, Remotes, Target};

pub trait Operator: Send + Sync {
    /// The fields that it gives each row. One with the name of an incoming field takes its place.
    fn fields(&self) -> Fields {
        Fields::empty()
    }

    /// What it writes. Such an operator passes no rows on, and a preview leaves it out.
    fn target(&self) -> Option<Target> {
        None
    }

    /// What it writes, also if it passes its rows on.
    fn table(&self) -> Option<Target> {
        self.target()
    }

    /// Whether it would give a wrong result on a part of its input, as in an epoch or a replay.
    fn needs_all_rows(&self) -> bool {
        false
    }

    /// For a rehearsal, what it would do to its target.
    fn intents(&self) -> Vec<Intent> {
        Vec::new()
    }

    /// Every operator of a run is opened, in the document's order, before any starts.
    fn open(self: Arc<Self>, cx: &WorkContext) -> Result<Arc<dyn Worker>>;
}

#[derive(Clone)]
pub struct WorkContext {
    pub part: Part,
    pub remotes: Arc<Remotes>,
    /// Set if one of the remotes gets a receipt for this job, and so must hold all of its system's rows in one transaction.
    pub job: Option<String>,
    /// Whether the commit has checkpoints, which speak for all the rows of a target.
    pub has_checkpoints: bool,
    pub is_stream: bool,
    /// False in a preview and a rehearsal, where an operator without a target must change nothing either.
    pub may_write: bool,
    pub bytes: Arc<AtomicU64>,
    pub busy_nanos: Arc<AtomicU64>,
    /// What the run passes on to its workflow.
    pub handover: Arc<Mutex<Handover>>,
    pub say: Say,
    pub stop: CancellationToken,
}

/// Writes a user's own message to the run's log.
pub type Say = Arc<dyn Fn(Level, &str) + Send + Sync>;

pub trait Worker: Send + Sync {
    /// Whether the engine must hold all the input back until its end.
    fn waits_for_input(&self) -> bool {
        false
    }

    /// Whether it only waits on the step's thread, and counts its own busy time.
    fn times_itself(&self) -> bool {
        false
    }

    /// How many times the usual count of rows it would rather get at once.
    fn appetite(&self) -> usize {
        1
    }

    /// On the step's thread, before the first batch.
    fn start(&self, _outlet: &mut dyn Outlet) -> Result<()> {
        Ok(())
    }

    /// Does what needs neither order nor waiting, as a job on the pool, and gives the rest.
    fn work(self: Arc<Self>, arguments: RecordBatch) -> Result<Work>;

    /// On the step's thread, after the last batch.
    fn finish(&self, _outlet: &mut dyn Outlet) -> Result<()> {
        Ok(())
    }
}

/// Runs on the step's thread in the order of the batches, and may block.
pub type Work = Box<dyn FnOnce(&mut dyn Outlet) -> Result<()> + Send>;

/// Takes the results of one batch. Rows are named by their index in its arguments.
pub trait Outlet {
    /// Passes `rows` on, with the values of the operator's fields. False when no more are wanted. Outside a batch
    /// `rows` are NULL, and so are the incoming fields.
    fn emit(&mut self, rows: &UInt32Array, fields: Vec<ArrayRef>) -> Result<bool>;

    /// Counts the rows that the target has taken, and those that it had no use for.
    fn wrote(&mut self, written: usize, filtered: usize);

    fn reject(&mut self, row: usize, problem: Problem);

    /// How many more bad rows the run can bear. Past that, looking for others is wasted.
    fn tolerance(&self) -> usize;
}
