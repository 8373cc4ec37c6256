//! From a `path` setting to files.

use std::path::{Component, Path, PathBuf};

use regex::Regex;
use samovar_model::project::Project;
use samovar_model::{Problem, Result, names};
use samovar_step::PlanContext;
use samovar_step::source::Gauge;
use samovar_storage::{Place, Wildcard};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::codec::Codec;
use crate::codes;

/// A file, with its name as users know it.
#[derive(Clone)]
pub struct Named {
    pub place: Place,
    pub shown: String,
}

/// Asking a server for each file's size is worth it only for so many.
const MOST_MEASURED: usize = 200;

/// Tells `gauge` how much there is to read, if that is quickly found.
pub fn measure<'a>(files: impl Iterator<Item = &'a Named> + Clone, gauge: &Gauge) {
    if files.clone().filter(|file| file.place.local().is_none()).count() <= MOST_MEASURED {
        let sizes: Option<_> = files.map(|file| Some(file.place.stat().ok()??.bytes)).collect();
        sizes.into_iter().for_each(|sizes| gauge.expect(sizes));
    }
}

impl Named {
    pub fn new(place: Place, project: &Project) -> Self {
        Self { shown: place.shown(project), place }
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

    /// Reading one might never end.
    pub fn refuse_device(&self) -> Result<()> {
        if is_device(&self.place) {
            Err(Problem::new(codes::NOT_A_FILE).arg("path", &self.shown).into())
        } else {
            Ok(())
        }
    }

    /// For a failure while its text is read, which unpacking may have caused.
    pub fn cannot_unpack(&self, cause: std::io::Error) -> samovar_model::Problems {
        use std::io::ErrorKind::{InvalidData, InvalidInput, Other, UnexpectedEof};
        let is_damage = [InvalidData, InvalidInput, UnexpectedEof].contains(&cause.kind())
            || (cause.kind() == Other && self.place.local().is_some());
        match (Codec::of(&self.shown) != Codec::None || crate::archive::stem(&self.shown).is_some()) && is_damage {
            true => Problem::because(codes::BAD_GZIP, cause).file(&self.shown).into(),
            false => self.cannot_read(cause),
        }
    }

    pub fn cannot_read(&self, cause: impl std::fmt::Display) -> samovar_model::Problems {
        Problem::cannot_read(Path::new(&self.shown), cause).into()
    }
}

/// A regular expression. Only the files whose names have a match are read.
#[derive(Clone, Deserialize, JsonSchema)]
pub struct NameFilter(String);

impl NameFilter {
    pub fn compile(text: &str) -> Result<Regex> {
        Ok(Regex::new(text).map_err(|cause| Problem::because(codes::BAD_NAME_FILTER, cause))?)
    }
}

/// The files that `pattern` names, in the order of their paths. There is at least one.
pub fn matching(pattern: &str, filter: &Option<NameFilter>, cx: &PlanContext) -> Result<(Vec<Named>, Wildcard)> {
    let problem = |code| Err(Problem::new(code).arg("path", pattern).at("path").into());
    let (found, wildcard) = samovar_storage::matching(pattern, cx.project).map_err(|problems| problems.at("path"))?;
    if !wildcard.is_pattern() && found.iter().any(|entry| entry.stat.is_folder || is_device(&entry.place)) {
        return problem(codes::NOT_A_FILE);
    }
    let has_files = found.iter().any(|entry| !entry.stat.is_folder);
    // Links may lead to one file by several paths.
    let mut seen = std::collections::HashSet::new();
    let real = |place: &Place| {
        place.local().and_then(|path| samovar_model::real_path(path).ok()).unwrap_or_else(|| place.identity())
    };
    let files = found.into_iter().filter(|entry| !entry.stat.is_folder && seen.insert(real(&entry.place)));
    let filter = filter.as_ref().map(|filter| NameFilter::compile(&filter.0)).transpose();
    let filter = filter.map_err(|problems| problems.at("name-filter"))?;
    let files = files.filter(|entry| filter.iter().all(|filter| filter.is_match(&entry.place.name())));
    let files: Vec<_> = files.map(|entry| Named::new(entry.place, cx.project)).collect();
    match (files.is_empty(), has_files) {
        (false, _) => Ok((files, wildcard)),
        (_, true) => Err(Problem::new(codes::NO_NAME_MATCHES).arg("path", pattern).at("name-filter").into()),
        _ => problem(codes::NO_SUCH_FILE),
    }
}

pub(crate) fn is_device(place: &Place) -> bool {
    place.local().is_some_and(|path| path.exists() && !path.is_file())
}

/// Where an output file goes, spelled one way. Links are followed, so that the commit replaces the file and not a link.
pub fn target(path: &str, cx: &PlanContext) -> Result<Place> {
    let target = Place::of(path, cx.project).map_err(|problems| problems.at("path"))?;
    let is_folder = target.stat().is_ok_and(|stat| stat.is_some_and(|stat| stat.is_folder));
    if path.is_empty() || path.ends_with(std::path::is_separator) || is_folder || is_device(&target) {
        return Err(Problem::new(codes::NOT_A_TARGET).arg("path", path).at("path").into());
    }
    Ok(real(target))
}

/// Without links and `..`.
pub fn real(place: Place) -> Place {
    let Place::Local(target) = place else { return place };
    let real = |mut path: PathBuf, part: Component| {
        if part == Component::ParentDir {
            path.pop();
        } else {
            path.push(part);
        }
        samovar_model::real_path(&path).unwrap_or(path)
    };
    target.components().fold(PathBuf::new(), real).into()
}
