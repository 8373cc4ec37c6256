//! The parts of a commit that steps do themselves. A file in the run's folder marks each one that is done.

use samovar_model::project::Project;
use samovar_model::{Problem, Problems, Result};
use samovar_step::jobs::guarded;
use samovar_step::sink::{DeedContext, Prepared};
use samovar_storage::Place;

use super::journal::Entry;
use super::recovery::remove;
use crate::codes;
use crate::progress::Record;
use crate::state::{State, runs_folder};

pub fn claims(prepared: &Prepared, project: &Project) -> Vec<Place> {
    prepared.deeds.iter().flat_map(|(_, deed)| deed.claims(project)).collect()
}

pub fn verify(prepared: &Prepared, project: &Project) -> Result<()> {
    let cx = |staging| DeedContext { project, staging, notes: Default::default(), checkpoints: &prepared.checkpoints };
    prepared.deeds.iter().try_for_each(|(staging, deed)| deed.verify(&cx(staging)))
}

/// Does those that close the load, or else the others. Gives the problems of any that have given up.
fn apply(
    entry: &Entry,
    are_closing: bool,
    run: &str,
    project: &Project,
    mut note: impl FnMut() -> Result<()>,
) -> Result<Problems> {
    let (folder, mut given_up) = (runs_folder(project).join(run), Problems::default());
    let deeds = entry.prepared.deeds.iter().enumerate().filter(|(_, (_, deed))| deed.is_closing() == are_closing);
    for (index, (staging, deed)) in deeds {
        let done = Place::from(folder.join(format!("done-{index}")));
        if done.exists().map_err(|cause| done.cannot_read(cause))? {
            continue;
        } else if are_closing {
            entry.staging.iter().try_for_each(remove)?;
        }
        let cx = DeedContext {
            project,
            staging,
            notes: folder.join(format!("notes-{index}")),
            checkpoints: &entry.prepared.checkpoints,
        };
        given_up.add(guarded(|| deed.apply(&cx)).map_err(|mut problems| {
            problems.add(Problem::new(codes::COMMIT_PENDING).arg("path", project.shown(&folder)));
            problems
        })?);
        given_up.has_errors().then(&mut note).transpose()?;
        done.write(b"").and_then(|()| Place::from(folder.clone()).sync()).map_err(|cause| done.cannot_write(cause))?;
    }
    Ok(given_up)
}

/// The progress is stored already, so a deed that gives up marks it, or the next run would skip those rows.
pub fn load(entry: &Entry, run: &str, project: &Project, state: &mut State) -> Result<Problems> {
    apply(entry, false, run, project, || state.write(entry.keys.iter().map(|key| Record::giving_up(key)).collect()))
}

/// Closing statements count on the load, and so are left out if a part of it was `given_up`.
pub fn close(entry: &Entry, mut given_up: Problems, run: &str, project: &Project) -> Result<Problems> {
    if !given_up.has_errors() {
        given_up.add(apply(entry, true, run, project, || Ok(()))?);
    }
    Ok(given_up)
}
