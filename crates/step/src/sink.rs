//! A sink writes into a staging folder, then prepares. Only the engine commits, and only when every sink
//! of the run has prepared.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use arrow::array::RecordBatch;
use samovar_model::project::Project;
use samovar_model::report::{Act, Intent};
use samovar_model::{Problems, Result};
use samovar_storage::Place;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::progress::Checkpoints;
use crate::target::{Part, Target};
use crate::turns::Turns;

pub type Batches<'a> = &'a mut dyn Iterator<Item = Result<RecordBatch>>;

pub trait Sink: Send + Sync {
    /// The file or folder that the commit changes. The staging folder is made in the nearest folder above it.
    fn target(&self) -> Place;

    /// Whether another step of the run may have the same target, as two partitions of a table do.
    fn shares_target(&self) -> bool {
        false
    }

    /// `None` for a file, which every commit replaces.
    fn table(&self) -> Option<Target> {
        None
    }

    /// Runs the user's statements that come before a load, once. If there were any, it says so, and the pipeline is
    /// planned again, since they may have made or changed the target.
    fn begin(&self, _stop: &CancellationToken) -> Result<bool> {
        Ok(false)
    }

    fn open(&self, cx: WriteContext) -> Result<Box<dyn Writer>>;

    /// Once its writer has prepared, the rows that did not come through that.
    fn rows_from_elsewhere(&self) -> u64 {
        0
    }

    /// What it would do with `rows`. It changes nothing.
    fn rehearse(&self, _rows: Batches, project: &Project) -> Result<Vec<Intent>> {
        let target = self.target();
        let exists = target.exists().map_err(|cause| target.cannot_read(cause))?;
        Ok(vec![Intent::new(if exists { Act::Replace } else { Act::Add }, target.shown(project))])
    }
}

/// Has a thread to itself, and may block. Dropping it abandons the write.
pub trait Writer {
    fn write(&mut self, rows: RecordBatch) -> Result<()>;

    /// Makes what was written durable, and says how to publish it.
    fn prepare(self: Box<Self>) -> Result<Prepared>;
}

#[derive(Clone)]
pub struct WriteContext {
    /// An empty folder, which the engine removes after the run, also after a crash.
    pub staging: Place,
    pub part: Part,
    /// For [`crate::jobs::Jobs`], so that encoding counts as the step's work.
    pub busy_nanos: Arc<AtomicU64>,
    pub bytes: Arc<AtomicU64>,
    /// A local folder for files that the run's end removes.
    pub scratch: PathBuf,
    /// What the run may hold, in bytes.
    pub memory: usize,
    pub turns: Arc<Turns>,
    pub stop: CancellationToken,
}

impl WriteContext {
    /// For work that goes on long after the last row.
    pub fn unless_stopped<T>(&self, result: Result<T>) -> Result<T> {
        if self.stop.is_cancelled() { Err(crate::codes::stopped()) } else { result }
    }
}

/// Commits are data, so that the journal can finish one that a crash cut short.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Prepared {
    pub changes: Vec<Change>,
    /// Done after the changes, each with its sink's staging folder.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deeds: Vec<(Place, Arc<dyn Deed>)>,
    /// For the deeds. The engine sets them.
    #[serde(default, skip_serializing_if = "Checkpoints::is_empty")]
    pub checkpoints: Checkpoints,
}

impl Prepared {
    pub fn extend(&mut self, more: Self) {
        self.changes.extend(more.changes);
        self.deeds.extend(more.deeds);
    }
}

impl From<Change> for Prepared {
    fn from(change: Change) -> Self {
        Self { changes: vec![change], ..Self::default() }
    }
}

/// One rename of a commit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    /// A file, or on the local disk a folder, in the staging folder.
    pub from: Place,
    pub to: Place,
    /// Whether whatever is at `to` gives way. If not, it must be absent or hold the same bytes.
    pub replace: bool,
}

/// A part of a commit that is more than a rename. It holds no secret, and no path inside the project.
#[typetag::serde(tag = "kind")]
pub trait Deed: Send + Sync {
    /// What it writes or empties. No two of one commit may lie within each other.
    fn claims(&self, _project: &Project) -> Vec<Place> {
        Vec::new()
    }

    /// Finds what would make it fail, while nothing is published yet.
    fn verify(&self, _cx: &DeedContext) -> Result<()> {
        Ok(())
    }

    /// Whether it follows the whole load: the last epoch, all other deeds, and the removal of the staging folders.
    fn is_closing(&self) -> bool {
        false
    }

    /// After a crash or a failure it is called again, and must go on from wherever that was. The problems that it
    /// gives are final instead: errors say why it has given up.
    fn apply(&self, cx: &DeedContext) -> Result<Problems>;
}

pub struct DeedContext<'a> {
    pub project: &'a Project,
    pub staging: &'a Place,
    /// A file of its own that outlasts a crash.
    pub notes: PathBuf,
    pub checkpoints: &'a Checkpoints,
}
