//! Finds files by their names, in folders that a setting or a field gives.

use std::collections::HashSet;
use std::path::{Component, PathBuf};

use regex::Regex;
use samovar_model::project::Project;
use samovar_model::{Problem, Result};
use samovar_step::FieldName;
use samovar_storage::{Entry, Place, Stat};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::codes;
use crate::paths::{self, NameFilter, Named};

/// Each is a file, or a folder to look in. With an input, they are looked for anew for each row, whose fields are passed on.
#[derive(Clone, Default, Deserialize, JsonSchema)]
pub struct Searches(pub Vec<Search>);

/// A file, or a folder to look in.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Search {
    /// The file or the folder. No character in it is a wildcard.
    #[serde(default)]
    #[schemars(extend("format" = "path"))]
    pub path: String,
    /// The incoming field that gives the path instead.
    field: Option<FieldName>,
    /// A regular expression. In a folder, only what has a whole name that matches it is taken.
    #[serde(default)]
    names: String,
    /// The incoming field that gives `names` instead.
    names_field: Option<FieldName>,
    /// A regular expression. What has a whole name that matches it is left out.
    #[serde(default)]
    except: String,
    /// The incoming field that gives `except` instead.
    except_field: Option<FieldName>,
    /// Also looks in all the folders below.
    #[serde(default)]
    subfolders: bool,
    /// Whether it may find nothing.
    #[serde(default)]
    pub optional: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Listed {
    /// The files in it.
    #[default]
    Files,
    /// The folders in it.
    Folders,
    /// Both.
    All,
    /// The path itself, in one row, whether or not anything is there.
    Itself,
}

pub struct Found {
    pub file: Named,
    /// `None` if nothing is there.
    pub stat: Option<Stat>,
}

fn whole_names(pattern: &str) -> Result<Option<Regex>> {
    (!pattern.is_empty()).then(|| NameFilter::compile(&format!("^(?:{pattern})$"))).transpose()
}

/// Without `.` and `..`, but with its links.
fn tidy(place: Place) -> Place {
    let Place::Local(path) = place else { return place };
    let mut tidy = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            tidy.pop();
        } else {
            tidy.push(part);
        }
    }
    tidy.into()
}

impl Search {
    /// Those that give its path, its names and its exceptions.
    pub fn fields(&self) -> [&Option<FieldName>; 3] {
        [&self.field, &self.names_field, &self.except_field]
    }

    pub fn check(&self) -> Result<()> {
        whole_names(&self.names).map_err(|problems| problems.at("names"))?;
        whole_names(&self.except).map(drop).map_err(|problems| problems.at("except"))
    }

    /// `given` are the values of its [`Self::fields`]. After a folder, all that was found is in the order of its paths.
    pub fn find(
        &self,
        given: [Option<&str>; 3],
        listed: Listed,
        project: &Project,
        found: &mut Vec<Found>,
    ) -> Result<()> {
        let [path, names, except] =
            [(given[0], &self.path), (given[1], &self.names), (given[2], &self.except)].map(|(a, b)| a.unwrap_or(b));
        let (place, before) = (tidy(Place::of(path, project)?), found.len());
        let stat = if path.is_empty() { None } else { place.stat().map_err(|cause| place.cannot_read(cause))? };
        let is_folder = stat.is_some_and(|stat| stat.is_folder);
        if listed == Listed::Itself || (stat.is_some() && !is_folder && listed != Listed::Folders) {
            found.push(Found { file: Named::new(place, project), stat });
        } else if is_folder {
            let (names, except) = (whole_names(names)?, whole_names(except)?);
            self.walk(place, |Entry { place, stat }| {
                let name = place.name();
                if (listed == Listed::All || stat.is_folder == (listed == Listed::Folders))
                    && names.iter().all(|names| names.is_match(&name))
                    && !except.iter().any(|except| except.is_match(&name))
                {
                    found.push(Found { file: Named::new(place, project), stat: Some(stat) });
                }
            })?;
            found.sort_by_cached_key(|found| found.file.place.to_string());
        }
        if found.len() == before && !self.optional {
            return Err(Problem::new(codes::NO_SUCH_FILE).arg("path", path).into());
        }
        Ok(())
    }

    /// Enters no folder twice, wherever links lead, and leaves out what runs keep and stage.
    fn walk(&self, top: Place, mut visit: impl FnMut(Entry)) -> Result<()> {
        let (mut waiting, mut seen) = (vec![top], HashSet::new());
        while let Some(folder) = waiting.pop() {
            if !seen.insert(paths::real(folder.clone()).identity()) {
                continue;
            }
            let entries = folder.list().map_err(|cause| folder.cannot_read(cause))?;
            for entry in entries.into_iter().rev().filter(|entry| !entry.place.name().starts_with(".samovar")) {
                waiting.extend((self.subfolders && entry.stat.is_folder).then(|| entry.place.clone()));
                visit(entry);
            }
        }
        Ok(())
    }
}
