//! Publishing is renaming, and doing it twice does no harm: a change whose source has gone is done.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::{fs, io};

use samovar_model::{Problem, Result};
use samovar_step::sink::Change;

use crate::codes;

/// Finds what would make the commit fail halfway, or one change undo another, while nothing is published yet.
pub fn verify(changes: &[Change]) -> Result<()> {
    let refuse = |code, change: &Change| Err(Problem::new(code).arg("path", change.to.display()).into());
    let same_bytes =
        |left: &Path, right: &Path| fs::read(left).is_ok_and(|left| fs::read(right).is_ok_and(|right| left == right));
    let mut by_target = HashMap::new();
    for change in changes {
        if let Some(other) = by_target.insert(change.to.as_path(), change)
            && (change.replace || !same_bytes(&change.from, &other.from))
        {
            return refuse(codes::SAME_TARGET, change);
        }
        match fs::metadata(&change.to) {
            Ok(found) if found.is_dir() != change.from.is_dir() || !(found.is_dir() || found.is_file()) => {
                return refuse(codes::TARGET_OF_OTHER_KIND, change);
            }
            Ok(found) if found.permissions().readonly() => {
                return Err(Problem::cannot_write(&change.to, "it is read-only").into());
            }
            Ok(_) if !change.replace && !same_bytes(&change.from, &change.to) => {
                return refuse(codes::TARGET_CHANGED, change);
            }
            _ => {}
        }
    }
    let nearest = changes.iter().filter_map(|change| change.to.ancestors().find(|folder| folder.is_dir()));
    for folder in nearest.collect::<BTreeSet<_>>() {
        tempfile::tempfile_in(folder).map_err(|cause| Problem::cannot_write(folder, cause.kind()))?;
    }
    let is_inside_another =
        |change: &&Change| change.to.ancestors().skip(1).any(|folder| by_target.contains_key(folder));
    changes.iter().find(is_inside_another).map_or(Ok(()), |change| refuse(codes::SAME_TARGET, change))
}

/// Makes the names of the staged files durable. The sinks have synced their contents.
pub fn sync_staged(changes: &[Change]) -> Result<()> {
    let folders = changes.iter().flat_map(|change| change.from.ancestors().take(2).filter(|path| path.is_dir()));
    folders
        .collect::<BTreeSet<_>>()
        .into_iter()
        .try_for_each(|folder| sync(folder).map_err(|cause| Problem::cannot_write(folder, cause).into()))
}

pub fn apply(changes: &[Change]) -> Result<()> {
    let unfinished = |path: &Path, cause| Problem::because(codes::COMMIT_UNFINISHED, cause).arg("path", path.display());
    let mut changed = BTreeSet::new();
    for change in changes {
        // Up to the first folder that is there already, whose entries change too.
        let parents = change.to.ancestors().skip(1);
        changed.extend(parents.clone().take(1 + parents.take_while(|folder| !folder.exists()).count()));
        rename(change).map_err(|cause| unfinished(&change.to, cause))?;
    }
    changed
        .into_iter()
        .filter(|folder| folder.is_dir())
        .try_for_each(|folder| sync(folder).map_err(|cause| unfinished(folder, cause).into()))
}

fn rename(Change { from, to, .. }: &Change) -> io::Result<()> {
    if !from.try_exists()? {
        return Ok(());
    }
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    if let Ok(old) = fs::metadata(to) {
        // Whoever could not read the old data must not be able to read the new.
        fs::set_permissions(from, old.permissions())?;
        if old.is_dir() {
            // A folder cannot be renamed over another. The old one goes with the staging folder.
            fs::rename(to, from.with_file_name(format!("old-{}", uuid::Uuid::new_v4().simple())))?;
        }
    }
    fs::rename(from, to)
}

fn sync(folder: &Path) -> io::Result<()> {
    // Windows cannot open a folder as a file, and journals its renames itself.
    if cfg!(windows) { Ok(()) } else { fs::File::open(folder)?.sync_all() }
}
