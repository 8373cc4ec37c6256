//! What the engine must know of a target to write it in parts, and to commit it together with a run's progress.

use std::any::Any;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use samovar_model::{Problem, Result};

use crate::progress::{Checkpoints, Keeper};

/// A table, which unlike a file can take a load in several commits.
#[derive(Clone)]
pub struct Target {
    /// It is part of a watermark's identity, and holds no secret.
    pub name: String,
    pub effect: Effect,
    /// For a system that commits by itself, where the same rows must not arrive twice.
    pub witness: Option<Arc<dyn Witness>>,
    pub keeper: Option<Arc<dyn Keeper>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Adds,
    /// The same rows again change nothing.
    Merges,
    /// A load's first commit removes what was there.
    Replaces,
    /// A load begins with the user's own statements.
    Unknown,
}

/// Which of a load's commits this is.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Whole,
    /// `copy` is the same for all the epochs of one load, also after a resume.
    Epoch {
        copy: u32,
        is_first: bool,
    },
    /// Bad rows of a load that has ended.
    Replay,
}

impl Part {
    pub fn is_first(self) -> bool {
        matches!(self, Self::Whole | Self::Epoch { is_first: true, .. })
    }
}

/// Written within a load's own transaction, it proves after a crash that the load was committed.
pub struct Receipt {
    pub job: String,
    pub commit: String,
    /// For people who look at the target.
    pub description: String,
}

pub trait Witness: Send + Sync {
    /// Its name among the [`Remotes`].
    fn system(&self) -> &str;

    /// The commit of the job's last receipt, once any that is under way has ended. Makes room for the job's receipts.
    fn last_commit(&self, job: &str) -> Result<Option<String>>;
}

/// An open transaction in another system. Dropping it rolls back.
pub trait Remote: Any + Send + Sync {
    /// Does all that can fail but the commit itself. `is_last` says that no further epoch follows.
    fn prepare(&self, receipt: Option<&Receipt>, checkpoints: &Checkpoints, is_last: bool) -> Result<()>;

    fn commit(&self) -> Result<()>;

    /// After the commit: removes the receipts of a job that has ended for good.
    fn forget(&self, job: &str) -> Result<()>;

    /// Whether a statement of the user's has committed by itself.
    fn has_committed(&self) -> bool;
}

/// The transactions of one attempt. Steps that write to the same system share one.
#[derive(Default)]
pub struct Remotes(Mutex<IndexMap<String, Arc<dyn Remote>>>);

impl Remotes {
    pub fn share<T: Remote>(&self, system: &str, open: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut remotes = self.0.lock();
        let remote: Arc<dyn Any + Send + Sync> = match remotes.get(system) {
            Some(remote) => remote.clone(),
            None => remotes.entry(system.to_owned()).or_insert(Arc::new(open()?)).clone(),
        };
        remote.downcast().map_err(|_| Problem::internal("two kinds of transaction share a name").into())
    }

    pub fn take(&self) -> IndexMap<String, Arc<dyn Remote>> {
        std::mem::take(&mut self.0.lock())
    }
}
