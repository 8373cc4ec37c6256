//! A project: the folder that relative paths start from, with its `samovar.yaml`.

use std::path::{Path, PathBuf};

use chrono_tz::Tz;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::pipeline::check_version;
use crate::{Problem, Result, codes, settings, yaml};

pub const FILE: &str = "samovar.yaml";

#[derive(Clone, Debug)]
pub struct Project {
    pub root: PathBuf,
    pub name: String,
    pub zone: Tz,
    pub variables: IndexMap<String, String>,
    pub connections: IndexMap<String, Connection>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Connection {
    pub url: String,
    /// The environment variable that holds the password.
    pub password_env: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct ProjectFile {
    version: Option<u64>,
    name: Option<String>,
    time_zone: Option<String>,
    #[serde(default)]
    variables: IndexMap<String, String>,
    #[serde(default)]
    connections: IndexMap<String, Connection>,
}

impl Project {
    /// The project of the nearest folder at or above `folder` that has `samovar.yaml`, else of `folder` itself.
    pub fn around(folder: &Path) -> Result<Self> {
        let folder = folder.canonicalize().map_err(|cause| Problem::cannot_read(folder, cause))?;
        let Some(root) = folder.ancestors().find(|folder| folder.join(FILE).is_file()) else {
            return Self::new(&folder, ProjectFile::default());
        };
        let (value, places) = yaml::read(&root.join(FILE))?;
        settings::read(value, &settings::schema::<ProjectFile>(), None)
            .and_then(|file| Self::new(root, file))
            .map_err(|problems| places.locate_all(problems))
    }

    fn new(root: &Path, file: ProjectFile) -> Result<Self> {
        check_version(file.version)?;
        let zone = match file.time_zone {
            Some(name) => {
                name.parse().map_err(|_| Problem::new(codes::UNKNOWN_ZONE).arg("name", name).at("time-zone"))?
            }
            None => machine_zone(),
        };
        let name = file.name.unwrap_or_else(|| root.file_name().unwrap_or_default().to_string_lossy().into_owned());
        Ok(Self { root: root.to_owned(), name, zone, variables: file.variables, connections: file.connections })
    }

    /// Where run state and scratch files go.
    pub fn state_folder(&self) -> PathBuf {
        self.root.join(".samovar")
    }

    /// `path` as users know it: from the project's folder, where it lies inside.
    pub fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}

fn machine_zone() -> Tz {
    let names = [std::env::var("TZ").ok(), iana_time_zone::get_timezone().ok()];
    names.into_iter().flatten().find_map(|name| name.parse().ok()).unwrap_or(Tz::UTC)
}
