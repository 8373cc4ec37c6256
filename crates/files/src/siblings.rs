//! An output's file among the others of its folder: it may join them, or take their place.

use glob::Pattern;
use samovar_model::project::Project;
use samovar_model::{Problem, Problems, Result};
use samovar_step::sink::{Deed, DeedContext};
use samovar_storage::Place;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A pattern such as `orders*`. The other files of its folder whose names match are deleted once it is in place, but never hidden or YAML ones.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Replaces(String);

/// Puts `__` and a random mark before the first dot of the file's name, so that each run adds a file.
#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct UniqueName(pub bool);

impl Replaces {
    pub fn pattern(&self) -> Result<Pattern> {
        Ok(Pattern::new(&self.0)
            .map_err(|cause| Problem::because(samovar_storage::codes::BAD_GLOB, cause.msg).at("replaces"))?)
    }
}

pub fn unique(file: &Place) -> Place {
    let name = file.name();
    let (stem, suffixes) = name.split_at(name.find('.').unwrap_or(name.len()));
    file.parent().map_or_else(
        || file.clone(),
        |folder| folder.join(&format!("{stem}__{}{suffixes}", uuid::Uuid::new_v4().simple())),
    )
}

#[derive(Serialize, Deserialize)]
pub struct Replacing {
    /// As a setting has it.
    pub file: String,
    pub replaces: Replaces,
}

impl Replacing {
    pub fn doomed(&self, project: &Project) -> Result<Vec<Place>> {
        let (file, pattern) = (Place::of(&self.file, project)?, self.replaces.pattern()?);
        let entries =
            file.parent().map_or(Ok(Vec::new()), |folder| folder.list()).map_err(|cause| file.cannot_read(cause))?;
        let is_doomed = |name: String| {
            name != file.name() && !name.starts_with('.') && !name.ends_with(".yaml") && pattern.matches(&name)
        };
        Ok(entries
            .into_iter()
            .filter(|entry| !entry.stat.is_folder && is_doomed(entry.place.name()))
            .map(|entry| entry.place)
            .collect())
    }
}

#[typetag::serde(name = "replace-files")]
impl Deed for Replacing {
    fn claims(&self, project: &Project) -> Vec<Place> {
        self.doomed(project).unwrap_or_default()
    }

    fn apply(&self, cx: &DeedContext) -> Result<Problems> {
        self.doomed(cx.project)?.iter().try_for_each(|file| file.remove().map_err(|cause| file.cannot_write(cause)))?;
        Ok(Problems::default())
    }
}
