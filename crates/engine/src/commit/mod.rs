//! Nothing is published until every sink has prepared. The renames are then written to the journal and done; if a
//! crash cuts them short, the project's next run does the rest.
//!
//! A run holds a lock on a file in its folder under `.samovar/runs`. The system frees it when the process dies, which
//! is how a later run tells a dead one from a living one. Commits and recovery take turns on one lock per project.

mod journal;
mod renames;

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use samovar_model::project::Project;
use samovar_model::{Problem, Problems, Result};
use samovar_step::sink::Change;

use self::journal::{Entry, Journal};
use crate::codes;

const LOCK: &str = "lock";
const MAX_NAME_BYTES: usize = 255;

fn runs_folder(project: &Project) -> PathBuf {
    project.state_folder().join("runs")
}

fn open_lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    File::options().create(true).append(true).read(true).open(folder.join(LOCK))
}

/// Waits for the project's turn, which lasts until the file is dropped.
fn lock_project(project: &Project) -> Result<File> {
    let folder = project.state_folder();
    let lock = || {
        let file = open_lock(&folder)?;
        file.lock()?;
        if !folder.join(".gitignore").exists() {
            fs::write(folder.join(".gitignore"), "*\n")?;
        }
        Ok(file)
    };
    lock().map_err(|cause: io::Error| Problem::cannot_write(&folder, cause).into())
}

fn remove(folder: &Path) -> Result<()> {
    match fs::remove_dir_all(folder) {
        Err(cause) if folder.exists() => Err(Problem::cannot_write(folder, cause).into()),
        _ => Ok(()),
    }
}

/// Removes what a run has left, in an order that a crash cannot make unsafe.
fn clean_up(run: &str, entry: &Entry, project: &Project, journal: &mut Journal) -> Result<()> {
    entry.staging.iter().try_for_each(|folder| remove(folder))?;
    journal.remove(run)?;
    remove(&runs_folder(project).join(run))
}

fn runs(project: &Project) -> Vec<String> {
    fs::read_dir(runs_folder(project))
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|run| run.file_name().into_string().ok())
        .collect()
}

/// Finishes the commits of dead runs, and removes what the others had staged. Gives the problem and the changes of
/// each commit that still cannot be finished. The caller holds the project's lock.
fn recover_with(project: &Project, journal: &mut Journal) -> Result<Vec<(Problems, Vec<Change>)>> {
    let mut stuck = Vec::new();
    for run in runs(project) {
        let folder = runs_folder(project).join(&run);
        let Ok(lock) = File::options().append(true).read(true).open(folder.join(LOCK)) else {
            remove(&folder)?;
            continue;
        };
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => continue,
            locked => locked.map_err(|cause| Problem::cannot_write(&folder, cause))?,
        }
        drop(lock);
        let entry = journal.read(&run)?;
        tracing::info!(run, renames = entry.changes.len(), "recovering an interrupted run");
        match renames::apply(&entry.changes) {
            Ok(()) => clean_up(&run, &entry, project, journal).unwrap_or_else(|problems| tracing::warn!(%problems)),
            Err(problems) => stuck.push((problems, entry.changes)),
        }
    }
    Ok(stuck)
}

/// Does what crashed runs have left undone. Touches nothing if there is none. Blocks.
pub fn recover(project: &Project) -> Result<()> {
    if runs(project).is_empty() {
        return Ok(());
    }
    let _turn = lock_project(project)?;
    let mut journal = Journal::open(project)?;
    recover_with(project, &mut journal)?.iter().for_each(|(problems, _)| tracing::warn!(%problems));
    journal.close();
    Ok(())
}

/// One attempt's claim on the project. Dropped before its commit, it removes all that was staged.
pub struct Transaction<'a> {
    project: &'a Project,
    run: String,
    scratch: PathBuf,
    entry: Entry,
    journal: Option<Journal>,
    alive: Option<File>,
}

impl<'a> Transaction<'a> {
    pub fn begin(project: &'a Project) -> Result<Self> {
        let _turn = lock_project(project)?;
        let journal = Journal::open(project)?;
        let run = uuid::Uuid::new_v4().simple().to_string();
        let scratch = runs_folder(project).join(&run);
        let alive = open_lock(&scratch)
            .and_then(|file| file.lock().map(|()| file))
            .map_err(|cause| Problem::cannot_write(&scratch, cause))?;
        Ok(Self { project, run, scratch, entry: Entry::default(), journal: Some(journal), alive: Some(alive) })
    }

    /// A folder for spill files.
    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    fn record(&mut self) -> Result<()> {
        self.journal.as_mut().map_or(Ok(()), |journal| journal.write(&self.run, &self.entry))
    }

    /// Makes a hidden staging folder for each step's target, in the nearest folder above it that exists. A rename
    /// from there stays on one file system, and a failed run leaves no new folder behind.
    pub fn stage<'s>(&mut self, targets: impl Iterator<Item = (&'s str, PathBuf)>) -> Result<Vec<PathBuf>> {
        let targets: Vec<_> = targets.collect();
        for (index, (step, target)) in targets.iter().enumerate() {
            // Found now, since a commit that it stopped could never be finished.
            if target.iter().any(|name| name.len() > MAX_NAME_BYTES) {
                return Err(Problem::new(codes::NAME_TOO_LONG)
                    .arg("path", target.display())
                    .arg("limit", MAX_NAME_BYTES)
                    .step(*step)
                    .into());
            }
            let near = target.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(&self.project.root);
            self.entry.staging.push(near.join(format!(".samovar-{}-{index}", self.run)));
        }
        let turn = lock_project(self.project)?;
        self.record()?;
        drop(turn);
        for ((step, target), folder) in targets.iter().zip(&self.entry.staging) {
            fs::create_dir(folder).map_err(|cause| Problem::cannot_write(target, cause).step(*step))?;
        }
        Ok(self.entry.staging.clone())
    }

    pub fn commit(mut self, changes: Vec<Change>) -> Result<()> {
        renames::sync_staged(&changes)?;
        let _turn = lock_project(self.project)?;
        // An older commit that was finished after this one would overwrite it.
        let stuck = self.journal.as_mut().map_or(Ok(Vec::new()), |journal| recover_with(self.project, journal))?;
        let overlaps =
            |old: &Change| changes.iter().any(|new| new.to.starts_with(&old.to) || old.to.starts_with(&new.to));
        if let Some((problems, _)) = stuck.into_iter().find(|(_, old)| old.iter().any(overlaps)) {
            return Err(problems);
        }
        renames::verify(&changes)?;
        self.entry.changes = changes;
        // If this fails the entry may still have been stored, so from here the staged files are left to recovery.
        let published = self.record().and_then(|()| renames::apply(&self.entry.changes));
        match published {
            Ok(()) => self.entry.changes.clear(),
            Err(_) => self.alive = None,
        }
        published
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        let Some(mut journal) = self.journal.take() else { return };
        if self.entry.changes.is_empty() {
            // The bulk goes before the turn is taken. What fails here is removed by a later run.
            let cleaned = self.entry.staging.iter().try_for_each(|folder| remove(folder)).and_then(|()| {
                let _turn = lock_project(self.project)?;
                self.alive = None;
                clean_up(&self.run, &self.entry, self.project, &mut journal)
            });
            cleaned.unwrap_or_else(|problems| tracing::warn!(%problems));
        }
        journal.close();
    }
}
