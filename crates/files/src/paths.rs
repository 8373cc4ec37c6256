//! From a `path` setting to files.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use samovar_model::{Problem, Result};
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

    pub fn cannot_read(&self, cause: impl std::fmt::Display) -> samovar_model::Problems {
        Problem::cannot_read(Path::new(&self.shown), cause).into()
    }
}

/// The files that `pattern` names, in the order of their paths. There is at least one.
pub fn matching(pattern: &str, cx: &PlanContext) -> Result<Vec<Named>> {
    let problem = |code| Problem::new(code).arg("path", pattern).at("path");
    // A file may have `[` in its name.
    match cx.path(pattern) {
        path if path.is_file() => return Ok(vec![Named::new(path, cx)]),
        path if path.exists() => return Err(problem(codes::NOT_A_FILE).into()),
        _ => {}
    }
    let full = Path::new(&Pattern::escape(&cx.project.root.to_string_lossy())).join(pattern);
    // Hidden names are left out, and with them the staging folders of running pipelines.
    let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
    let mut files = Vec::new();
    for found in glob::glob_with(&full.to_string_lossy(), options).map_err(|_| problem(codes::NO_SUCH_FILE))? {
        let path = found.map_err(|error| Problem::cannot_read(error.path(), error.error()).at("path"))?;
        files.extend((!path.is_dir()).then(|| Named::new(path, cx)));
    }
    if files.is_empty() { Err(problem(codes::NO_SUCH_FILE).into()) } else { Ok(files) }
}

/// Where an output file goes. A link is followed, so that the commit replaces the file and not the link.
pub fn target(path: &str, cx: &PlanContext) -> Result<PathBuf> {
    let target = cx.path(path);
    if path.is_empty() || path.ends_with(std::path::is_separator) || (target.exists() && !target.is_file()) {
        return Err(Problem::new(codes::NOT_A_FILE).arg("path", path).at("path").into());
    }
    Ok(target.canonicalize().unwrap_or(target))
}
