//! Publishing is renaming, and doing it twice does no harm: a change whose source has gone is done.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::{fs, io};

use samovar_model::{Problem, Result};
use samovar_step::sink::Change;
use samovar_storage::{Place, sync_folders};

use crate::codes;

/// Finds what would make the commit fail halfway, or one part undo another, while nothing is published yet.
/// `claims` are those of its deeds.
pub fn verify(changes: &[Change], claims: &[Place]) -> Result<()> {
    let refuse = |code, place: &Place| Err(Problem::new(code).arg("path", place).into());
    let same_bytes =
        |left: &Place, right: &Place| left.read().is_ok_and(|left| right.read().is_ok_and(|right| left == right));
    let mut by_target = HashMap::new();
    for change @ Change { from, to, replace } in changes {
        if let Some(Some(other)) = by_target.insert(to.identity(), Some(change))
            && (*replace || !same_bytes(from, &other.from))
        {
            return refuse(codes::SAME_TARGET, to);
        }
        if let Some(path) = to.local().filter(|_| cfg!(windows)) {
            verify_for_windows(path).map_err(|cause| to.cannot_write(cause))?;
        }
        let Some(found) = to.stat().map_err(|cause| to.cannot_write(cause))? else { continue };
        let local = to.local().and_then(|path| fs::metadata(path).ok());
        if found.is_folder != from.local().is_some_and(Path::is_dir)
            || local.as_ref().is_some_and(|found| !found.is_dir() && !found.is_file())
        {
            return refuse(codes::TARGET_OF_OTHER_KIND, to);
        } else if local.is_some_and(|found| found.permissions().readonly()) {
            return Err(to.cannot_write("it is read-only").into());
        } else if !replace && !same_bytes(from, to) {
            return refuse(codes::TARGET_CHANGED, to);
        }
    }
    let nearest = changes.iter().filter_map(|change| change.to.local()?.ancestors().find(|folder| folder.is_dir()));
    for folder in nearest.collect::<BTreeSet<_>>() {
        tempfile::tempfile_in(folder).map_err(|cause| Problem::cannot_write(folder, cause.kind()))?;
    }
    if let Some(twice) = claims.iter().find(|claim| by_target.insert(claim.identity(), None).is_some()) {
        return refuse(codes::SAME_TARGET, twice);
    }
    let mut around = changes.iter().map(|change| &change.to).chain(claims).flat_map(|place| place.ancestors().skip(1));
    around
        .find(|folder| by_target.contains_key(&folder.identity()))
        .map_or(Ok(()), |folder| refuse(codes::SAME_TARGET, &folder))
}

/// Windows forbids some signs in a name, and replaces no file that a program such as Excel holds open.
fn verify_for_windows(target: &Path) -> io::Result<()> {
    let mut names = target.ancestors().filter_map(Path::file_name);
    if names.any(|name| name.to_string_lossy().contains(['<', '>', ':', '"', '|', '?', '*'])) {
        return Err(io::ErrorKind::InvalidFilename.into());
    }
    if target.is_file() { fs::File::options().write(true).open(target).map(drop) } else { Ok(()) }
}

/// Makes the names of the staged files durable. The sinks have synced their contents.
pub fn sync_staged(changes: &[Change]) -> Result<()> {
    let folders: HashSet<_> = changes.iter().flat_map(|change| change.from.ancestors().take(2)).collect();
    sync_folders(folders).map_err(|(folder, cause)| folder.cannot_write(cause).into())
}

pub fn apply(changes: &[Change]) -> Result<()> {
    let unfinished = |place: &Place, cause| Problem::because(codes::COMMIT_UNFINISHED, cause).arg("path", place);
    let mut changed = HashSet::new();
    for change in changes {
        // Up to the first folder that is there already, whose entries change too.
        let parents = change.to.ancestors().skip(1);
        let missing = parents.clone().take_while(|folder| folder.local().is_some_and(|path| !path.exists())).count();
        changed.extend(parents.take(1 + missing));
        rename(change).map_err(|cause| unfinished(&change.to, cause))?;
    }
    sync_folders(changed).map_err(|(folder, cause)| unfinished(&folder, cause).into())
}

fn rename(Change { from, to, .. }: &Change) -> io::Result<()> {
    if !from.exists()? {
        return Ok(());
    }
    if let (Some(new), Some(old)) = (from.local(), to.local().filter(|old| old.is_dir())) {
        // A folder cannot be renamed over another. The old one goes with the staging folder.
        fs::set_permissions(new, fs::metadata(old)?.permissions())?;
        fs::rename(old, new.with_file_name(format!("old-{}", uuid::Uuid::new_v4().simple())))?;
    }
    from.rename(to)
}
