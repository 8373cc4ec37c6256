//! Paths with `*`, `?`, `[…]` and `**`.

use std::path::Path;

use glob::{MatchOptions, Pattern};
use samovar_model::project::Project;
use samovar_model::{Problem, Result};

use crate::{Entry, Place, codes};

/// Hidden names are left out, and with them the staging folders of running pipelines.
const OPTIONS: MatchOptions =
    MatchOptions { case_sensitive: true, require_literal_separator: true, require_literal_leading_dot: true };

/// Links can make a folder hold itself.
const MAX_DEPTH: usize = 64;

/// The pattern that a setting has turned out to be, if it is not a file's name.
#[derive(Default)]
pub struct Wildcard(Option<Pattern>);

impl Wildcard {
    pub fn matches(&self, place: &Place) -> bool {
        self.0.as_ref().is_some_and(|pattern| pattern.matches_path_with(&place.identity(), OPTIONS))
    }

    pub fn is_pattern(&self) -> bool {
        self.0.is_some()
    }
}

fn has_wildcards(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// The files and folders that a path or a pattern names, in the order of their paths.
pub fn matching(text: &str, project: &Project) -> Result<(Vec<Entry>, Wildcard)> {
    // A file may have `[` in its name.
    let whole = Place::of(text, project)?;
    match whole.stat() {
        Ok(Some(stat)) => return Ok((vec![Entry { place: whole, stat }], Wildcard::default())),
        Err(cause) if !has_wildcards(text) => return Err(whole.cannot_read(cause).into()),
        _ => {}
    }
    let Some(first) = text.find(['*', '?', '[']) else { return Ok(Default::default()) };
    let (base, rest) = text.split_at(text[..first].rfind(std::path::is_separator).map_or(0, |end| end + 1));
    let (base, names) =
        (Place::of(base, project)?, rest.split(std::path::is_separator).filter(|name| !name.is_empty()));
    let parse = |text: &str| Pattern::new(text).map_err(|cause| Problem::because(codes::BAD_GLOB, cause.msg));
    let mut found = Vec::new();
    walk(&base, &names.map(parse).collect::<Result<Vec<_>, _>>()?, 0, &mut found)?;
    found.sort_by_cached_key(|entry| entry.place.identity());
    found.dedup();
    let full = Path::new(&Pattern::escape(&base.identity().to_string_lossy())).join(rest);
    Ok((found, Wildcard(Some(parse(&full.components().collect::<std::path::PathBuf>().to_string_lossy())?))))
}

/// A folder that cannot be entered is an error, or it would pass for one without such a file.
fn walk(folder: &Place, names: &[Pattern], depth: usize, found: &mut Vec<Entry>) -> Result<()> {
    let Some((name, rest)) = names.split_first().filter(|_| depth < MAX_DEPTH) else { return Ok(()) };
    let is_deep = name.as_str() == "**";
    let entries = match has_wildcards(name.as_str()) {
        true => folder.list(),
        false => {
            let place = folder.join(name.as_str());
            place.stat().map(|stat| stat.map(|stat| Entry { place, stat }).into_iter().collect())
        }
    };
    if is_deep {
        walk(folder, rest, depth, found)?;
    }
    for entry in entries.map_err(|cause| folder.cannot_read(cause))? {
        let matches = match is_deep {
            true => entry.stat.is_folder && !entry.place.name().starts_with('.'),
            false => !has_wildcards(name.as_str()) || name.matches_with(&entry.place.name(), OPTIONS),
        };
        if matches && entry.stat.is_folder {
            walk(&entry.place, if is_deep { names } else { rest }, depth + 1, found)?;
        }
        found.extend((matches && rest.is_empty()).then_some(entry));
    }
    Ok(())
}
