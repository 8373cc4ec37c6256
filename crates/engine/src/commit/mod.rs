//! Nothing is published until every sink has prepared. Databases commit first. The renames and the run's progress are
//! then written to the journal at once, and done; if a crash cuts them short, the project's next run does the rest.
//!
//! No local record can prove that a database has committed. So where progress is at stake and a database must not get
//! the same rows twice, the journal is written before, in doubt, and that database decides: it commits last, with a
//! receipt in the same transaction.

mod deeds;
mod journal;
mod recovery;
mod renames;

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use samovar_model::project::Project;
use samovar_model::{Problem, Result};
use samovar_step::sink::Prepared;
use samovar_step::target::{Receipt, Remotes};
use samovar_storage::Place;
use tokio_util::sync::CancellationToken;

use self::journal::{Doubt, Entry};
use self::recovery::{LOCK, clean_up, recover_with, remove};
pub use self::recovery::{recover, settle};
use crate::codes;
use crate::progress::Record;
use crate::state::{State, lock_project, locked, runs_folder};

const MAX_NAME_BYTES: usize = 255;

/// All that an attempt has prepared.
pub struct Commit<'a> {
    pub prepared: Prepared,
    pub remotes: &'a Remotes,
    pub records: Vec<Record>,
    /// The system among the remotes that decides.
    pub witness: Option<&'a str>,
    /// Whether one should, and none can.
    pub is_unproven: bool,
    /// Whether the receipt is to be removed once the commit is known here.
    pub is_passing: bool,
    pub is_last: bool,
    pub stop: &'a CancellationToken,
    /// Goes up by one as soon as any target has changed, or may have.
    pub count: &'a AtomicU64,
}

/// One attempt's claim on the project. Dropped before its commit, it removes all that was staged.
pub struct Transaction<'a> {
    project: &'a Project,
    run: String,
    scratch: PathBuf,
    entry: Entry,
    state: State,
    alive: Option<File>,
    /// Whether the journal may hold a commit, whose staged files then belong to recovery.
    is_promised: bool,
}

impl<'a> Transaction<'a> {
    pub fn begin(project: &'a Project) -> Result<Self> {
        let _turn = lock_project(project)?;
        let state = State::open(project)?;
        let run = uuid::Uuid::new_v4().simple().to_string();
        let scratch = runs_folder(project).join(&run);
        let alive = locked(&scratch.join(LOCK)).map_err(|cause| Problem::cannot_write(&scratch, cause))?;
        Ok(Self { project, run, scratch, entry: Entry::default(), state, alive: Some(alive), is_promised: false })
    }

    /// A folder for spill files.
    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    /// Makes a hidden staging folder for each step's target, in the nearest folder above it that exists. A rename
    /// from there stays on one file system, and a failed run leaves no new folder behind.
    pub fn stage<'s>(&mut self, targets: impl Iterator<Item = (&'s str, Place)>) -> Result<Vec<Place>> {
        let targets: Vec<_> = targets.collect();
        if targets.is_empty() {
            return Ok(Vec::new());
        }
        for (index, (step, target)) in targets.iter().enumerate() {
            // Found now, since a commit that it stopped could never be finished.
            if target.ancestors().any(|place| place.name().len() > MAX_NAME_BYTES) {
                return Err(Problem::new(codes::NAME_TOO_LONG)
                    .arg("path", target)
                    .arg("limit", MAX_NAME_BYTES)
                    .step(*step)
                    .into());
            }
            let mut found = target
                .ancestors()
                .skip(1)
                .filter_map(|folder| folder.exists().map(|is| is.then_some(folder)).transpose());
            let near = found.next().transpose().map_err(|cause| target.cannot_write(cause).step(*step))?;
            let near = near.unwrap_or_else(|| self.project.root.clone().into());
            self.entry.staging.push(near.join(&format!(".samovar-{}-{index}", self.run)));
        }
        if let Some(mut alive) = self.alive.as_ref() {
            let noted = alive.write_all(self.entry.spelled(&self.project.root)?.as_bytes());
            noted.map_err(|cause| Problem::cannot_write(&self.scratch, cause))?;
        }
        for ((step, target), folder) in targets.iter().zip(&self.entry.staging) {
            folder.make_folder().map_err(|cause| target.cannot_write(cause).step(*step))?;
        }
        Ok(self.entry.staging.clone())
    }

    /// Gives warnings.
    pub fn commit(mut self, commit: Commit) -> Result<Vec<Problem>> {
        let Commit { mut prepared, remotes, records, witness, is_unproven, is_passing, is_last, stop, count } = commit;
        let (mut remotes, before) = (remotes.take(), count.load(Ordering::Relaxed));
        let has_changed = || count.store(before + 1, Ordering::Relaxed);
        prepared.deeds.retain(|(_, deed)| is_last || !deed.is_closing());
        renames::sync_staged(&prepared.changes)?;
        let mut turn = lock_project(self.project)?;
        // An older commit that was finished after this one would overwrite it.
        let stuck = recover_with(self.project, &mut self.state)?;
        let touched = |prepared: &Prepared| -> Vec<PathBuf> {
            let renamed = prepared.changes.iter().map(|change| change.to.clone());
            renamed.chain(deeds::claims(prepared, self.project)).map(|place| place.identity()).collect()
        };
        let overlaps = |old: &Prepared| {
            let new = touched(&prepared);
            touched(old).iter().any(|old| new.iter().any(|new| new.starts_with(old) || old.starts_with(new)))
        };
        if let Some((problems, _)) = stuck.into_iter().find(|(_, old)| overlaps(old)) {
            return Err(problems);
        }
        renames::verify(&prepared.changes, &deeds::claims(&prepared, self.project))?;
        deeds::verify(&prepared, self.project)?;
        self.entry.prepared = prepared;
        self.entry.keys = records.iter().map(|record| record.key.clone()).collect();

        if !remotes.is_empty() {
            let receipt = records.first().filter(|_| witness.is_some()).map(|record| record.receipt(&self.run));
            if let Some(Receipt { job, commit, .. }) = &receipt {
                self.entry.doubt = Some(Doubt { job: job.clone(), commit: commit.clone(), records: records.clone() });
                self.promise(&[])?;
            }
            // A closing statement may take long, and other runs need not wait for it.
            drop(turn);
            remotes.sort_by_cached_key(|system, _| Some(system.as_str()) == witness);
            for (system, remote) in &remotes {
                let receipt = receipt.as_ref().filter(|_| Some(system.as_str()) == witness);
                let prepared = remote.prepare(receipt, &self.entry.prepared.checkpoints, is_last);
                remotes.values().any(|remote| remote.has_committed()).then(has_changed);
                prepared?;
            }
            if stop.is_cancelled() {
                return Err(samovar_step::codes::stopped());
            }
            if is_unproven {
                let _turn = lock_project(self.project)?;
                self.entry.doubt = Some(Doubt { job: String::new(), commit: String::new(), records: records.clone() });
                self.promise(&[])?;
            }
            // Also where COMMIT fails: its answer may be all that was lost.
            has_changed();
            remotes.values().try_for_each(|remote| remote.commit())?;
            turn = lock_project(self.project)?;
        }
        self.entry.doubt = None;
        self.promise(&records)?;
        has_changed();
        renames::apply(&self.entry.prepared.changes)?;
        let given_up = deeds::load(&self.entry, &self.run, self.project, &mut self.state)?;
        drop(turn);
        let given_up = deeds::close(&self.entry, given_up, &self.run, self.project)?;
        self.is_promised = false;
        if let Some((remote, record)) =
            witness.and_then(|system| remotes.get(system)).zip(records.first()).filter(|_| is_passing)
        {
            remote.forget(&record.job).unwrap_or_else(|problems| tracing::debug!(%problems));
        }
        if given_up.has_errors() { Err(given_up) } else { Ok(given_up.problems) }
    }

    fn promise(&mut self, records: &[Record]) -> Result<()> {
        // Set first: a write that fails may still have been stored.
        self.is_promised = true;
        self.entry.write(&mut self.state, &self.run, records)
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if self.is_promised {
            return;
        }
        // The bulk goes before the turn is taken. What fails here is removed by a later run.
        let cleaned = self.entry.staging.iter().try_for_each(remove).and_then(|()| {
            let _turn = lock_project(self.project)?;
            self.alive = None;
            clean_up(&self.run, &self.entry, self.project)
        });
        cleaned.unwrap_or_else(|problems| tracing::warn!(%problems));
    }
}
