//! What dead runs have left. A run holds a lock on a file in its folder under `.samovar/runs`. The system frees it when
//! the process dies, which is how a later run tells a dead one from a living one.

use std::fs::{self, File, TryLockError};

use samovar_model::project::Project;
use samovar_model::{Problem, Problems, Result};
use samovar_step::sink::Prepared;
use samovar_step::target::Witness;
use samovar_storage::Place;

use super::journal::Entry;
use super::{deeds, renames};
use crate::codes;
use crate::state::{State, lock_project, runs_folder};

pub const LOCK: &str = "lock";

pub fn remove(folder: &Place) -> Result<()> {
    folder.remove().map_err(|cause| folder.cannot_write(cause).into())
}

/// Removes what a run has left, in an order that a crash cannot make unsafe.
pub fn clean_up(run: &str, entry: &Entry, project: &Project) -> Result<()> {
    entry.staging.iter().try_for_each(remove)?;
    remove(&runs_folder(project).join(run).into())
}

fn runs(project: &Project) -> Vec<String> {
    let folders = fs::read_dir(runs_folder(project)).into_iter().flatten().flatten();
    folders.filter_map(|run| run.file_name().into_string().ok()).collect()
}

/// The caller holds the project's lock.
fn dead_runs(project: &Project, state: &mut State) -> Result<Vec<(String, Entry)>> {
    let mut dead = Vec::new();
    for run in runs(project) {
        let folder = runs_folder(project).join(&run);
        let Ok(lock) = File::options().append(true).read(true).open(folder.join(LOCK)) else {
            remove(&folder.into())?;
            continue;
        };
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => continue,
            locked => locked.map_err(|cause| Problem::cannot_write(&folder, cause))?,
        }
        dead.push((run.clone(), Entry::read(state, &run, &lock)?));
    }
    Ok(dead)
}

/// Finishes the commits of dead runs, and removes what the others had staged. Gives the problem and the changes of
/// each commit that still cannot be finished, and the problems of any that has given up. The caller holds the project's lock.
pub fn recover_with(project: &Project, state: &mut State) -> Result<Vec<(Problems, Prepared)>> {
    let mut stuck = Vec::new();
    for (run, entry) in dead_runs(project, state)? {
        tracing::info!(run, renames = entry.prepared.changes.len(), "recovering an interrupted run");
        let finished = match entry.doubt.as_ref().and_then(|doubt| doubt.records.first()) {
            Some(record) => Err(Problem::new(codes::COMMIT_IN_DOUBT).arg("document", &record.document).into()),
            None => renames::apply(&entry.prepared.changes).and_then(|()| {
                let given_up = deeds::load(&entry, &run, project, state)?;
                deeds::close(&entry, given_up, &run, project)
            }),
        };
        match finished {
            Ok(given_up) => {
                clean_up(&run, &entry, project).unwrap_or_else(|problems| tracing::warn!(%problems));
                stuck.push((given_up, Prepared::default()));
            }
            Err(problems) => stuck.push((problems, entry.prepared)),
        }
    }
    Ok(stuck)
}

/// Does what crashed runs have left undone. Touches nothing if there is none. Blocks. Gives warnings.
pub fn recover(project: &Project) -> Result<Vec<Problem>> {
    if runs(project).is_empty() {
        return Ok(Vec::new());
    }
    let _turn = lock_project(project)?;
    let stuck = recover_with(project, &mut State::open(project)?)?;
    let unfinished = stuck.into_iter().flat_map(|(problems, _)| problems);
    Ok(unfinished.filter(|problem| problem.code != codes::COMMIT_IN_DOUBT).map(Problem::warning).collect())
}

/// Asks `witness` about the commits in doubt that would move any of `keys`, and finishes or drops them. The caller has
/// claimed those keys. Gives warnings.
pub fn settle(project: &Project, keys: &[&str], witness: Option<&dyn Witness>) -> Result<Vec<Problem>> {
    if runs(project).is_empty() {
        return Ok(Vec::new());
    }
    let turn = lock_project(project)?;
    let mut state = State::open(project)?;
    let dead = dead_runs(project, &mut state)?;
    drop(turn);
    for (run, mut entry) in dead {
        let is_ours =
            |doubt: &mut super::journal::Doubt| doubt.records.iter().any(|record| keys.contains(&&*record.key));
        let Some(mut doubt) = entry.doubt.take_if(is_ours) else { continue };
        if doubt.job.is_empty() {
            entry.prepared = Prepared::default();
            doubt.records.iter_mut().for_each(|record| record.is_in_doubt = true);
        } else if witness.map(|witness| witness.last_commit(&doubt.job)).transpose()?.flatten() != Some(doubt.commit) {
            // Also with no witness: the targets have then become ones that can take the same rows again.
            entry.prepared = Prepared::default();
            doubt.records.clear();
        }
        let _turn = lock_project(project)?;
        entry.write(&mut state, &run, &doubt.records)?;
    }
    recover(project)
}
