//! A sink writes into a staging folder, then prepares. Only the engine commits, and only when every sink
//! of the run has prepared.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use arrow::array::RecordBatch;
use samovar_model::Result;
use serde::{Deserialize, Serialize};

use crate::target::{Part, Target};

pub trait Sink: Send + Sync {
    /// The file or folder that the commit changes. The staging folder is made on its file system.
    fn target(&self) -> PathBuf;

    /// Whether another step of the run may have the same target, as two partitions of a table do.
    fn shares_target(&self) -> bool {
        false
    }

    /// `None` for a file, which every commit replaces.
    fn table(&self) -> Option<Target> {
        None
    }

    fn open(&self, cx: WriteContext) -> Result<Box<dyn Writer>>;
}

/// Has a thread to itself, and may block. Dropping it abandons the write.
pub trait Writer {
    fn write(&mut self, rows: RecordBatch) -> Result<()>;

    /// Makes what was written durable, and says how to publish it.
    fn prepare(self: Box<Self>) -> Result<Vec<Change>>;
}

#[derive(Clone)]
pub struct WriteContext {
    /// An empty folder, which the engine removes after the run, also after a crash.
    pub staging: PathBuf,
    pub part: Part,
    /// For [`crate::jobs::Jobs`], so that encoding counts as the step's work.
    pub busy_nanos: Arc<AtomicU64>,
    pub bytes: Arc<AtomicU64>,
}

/// One rename of a commit. Commits are data, so that the journal can finish one that a crash cut short.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    /// A file or folder in the staging folder.
    pub from: PathBuf,
    pub to: PathBuf,
    /// Whether whatever is at `to` gives way. If not, it must be absent or hold the same bytes.
    pub replace: bool,
}
