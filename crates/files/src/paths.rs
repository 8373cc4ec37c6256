//! From a `path` setting to files.

use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};
use samovar_model::{Problem, Result, names};
use samovar_step::PlanContext;

use crate::codes;

/// A file, with its name as users know it.
#[derive(Clone)]
pub struct Named {
    pub path: PathBuf,
    pub shown: String,
}

impl Named {
    pub fn new(path: PathBuf, cx: &PlanContext) -> Self {
        Self { shown: cx.project.shown(&path), path }
    }

    /// For each of the fields `expected`, its index among this file's. It must have those fields and no others.
    pub fn line_up<'a>(
        &self,
        expected: impl Iterator<Item = &'a str> + Clone,
        found: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<Vec<usize>> {
        if found.clone().eq(expected.clone()) {
            return Ok((0..found.count()).collect());
        }
        let places: Vec<_> =
            expected.clone().filter_map(|name| names::position(name, found.clone()).ok().flatten()).collect();
        if places.len() == expected.clone().count() && places.len() == found.clone().count() {
            return Ok(places);
        }
        let problem =
            Problem::new(codes::OTHER_FIELDS).arg("found", names::list(found)).arg("expected", names::list(expected));
        Err(problem.file(&self.shown).into())
    }

    pub fn cannot_read(&self, cause: impl std::fmt::Display) -> samovar_model::Problems {
        Problem::cannot_read(Path::new(&self.shown), cause).into()
    }
}

/// Hidden names are left out, and with them the staging folders of running pipelines.
const OPTIONS: MatchOptions =
    MatchOptions { case_sensitive: true, require_literal_separator: true, require_literal_leading_dot: true };

/// The pattern that a setting has turned out to be, if it is not a file's name.
#[derive(Default)]
pub struct Wildcard(Option<Pattern>);

impl Wildcard {
    pub fn matches(&self, path: &Path) -> bool {
        self.0.as_ref().is_some_and(|pattern| pattern.matches_path_with(path, OPTIONS))
    }
}

/// The files that `pattern` names, in the order of their paths. There is at least one.
pub fn matching(pattern: &str, cx: &PlanContext) -> Result<(Vec<Named>, Wildcard)> {
    let problem = |code| Problem::new(code).arg("path", pattern).at("path");
    // A file may have `[` in its name.
    match cx.path(pattern) {
        path if path.is_file() => return Ok((vec![Named::new(path, cx)], Wildcard::default())),
        path if path.exists() => return Err(problem(codes::NOT_A_FILE).into()),
        _ => {}
    }
    let full: PathBuf =
        Path::new(&Pattern::escape(&cx.project.root.to_string_lossy())).join(pattern).components().collect();
    let find = |pattern: &Path| -> Result<Vec<PathBuf>> {
        let found = glob::glob_with(&pattern.to_string_lossy(), OPTIONS).map_err(|_| problem(codes::NO_SUCH_FILE))?;
        found
            .map(|path| path.map_err(|error| Problem::cannot_read(error.path(), error.error()).at("path").into()))
            .collect()
    };
    // In `in/*/a.csv`, a folder that cannot be entered would pass for one without that file.
    for folders in full.ancestors().skip(1).filter(|folders| folders.to_string_lossy().contains(['*', '?', '['])) {
        for folder in find(folders)?.iter().filter(|folder| folder.is_dir()) {
            std::fs::metadata(folder.join(".")).map_err(|cause| Problem::cannot_read(folder, cause).at("path"))?;
        }
    }
    // Links may lead to one file by several paths.
    let mut seen = std::collections::HashSet::new();
    let is_new_file =
        |path: &PathBuf| !path.is_dir() && seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone()));
    let files: Vec<_> = find(&full)?.into_iter().filter(is_new_file).map(|path| Named::new(path, cx)).collect();
    if files.is_empty() {
        return Err(problem(codes::NO_SUCH_FILE).into());
    }
    Ok((files, Wildcard(Pattern::new(&full.to_string_lossy()).ok())))
}

/// Where an output file goes, spelled one way. Links are followed, so that the commit replaces the file and not a link.
pub fn target(path: &str, cx: &PlanContext) -> Result<PathBuf> {
    let target = cx.path(path);
    if path.is_empty() || path.ends_with(std::path::is_separator) || (target.exists() && !target.is_file()) {
        return Err(Problem::new(codes::NOT_A_TARGET).arg("path", path).at("path").into());
    }
    let real = |mut path: PathBuf, part: Component| {
        if part == Component::ParentDir {
            path.pop();
        } else {
            path.push(part);
        }
        path.canonicalize().unwrap_or(path)
    };
    Ok(target.components().fold(PathBuf::new(), real))
}
