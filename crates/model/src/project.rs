//! A project: the folder that relative paths start from, with its `samovar.yaml`.

use std::path::{Path, PathBuf};

use chrono_tz::Tz;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::hadoop::Hadoop;
use crate::parameters::Parameters;
use crate::pipeline::check_version;
use crate::schedule::{Retention, Schedule};
use crate::template::Quoting;
use crate::{Problem, Result, codes, names, settings, yaml};

pub const FILE: &str = "samovar.yaml";

#[derive(Clone, Debug)]
pub struct Project {
    pub root: PathBuf,
    pub name: String,
    pub zone: Tz,
    pub variables: IndexMap<String, String>,
    pub connections: IndexMap<String, Connection>,
    pub environments: IndexMap<String, Environment>,
    pub default_environment: Option<String>,
    /// The one that has been applied.
    pub environment: Option<String>,
    pub schedules: IndexMap<String, Schedule>,
    pub history: Retention,
}

/// What takes the place of the project's variables and connections of the same names.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Environment {
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub variables: IndexMap<String, String>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub connections: IndexMap<String, Connection>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Connection {
    pub url: String,
    /// The environment variable that holds the password.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub password_env: Option<String>,
    /// Whether the system's keyring holds it, where that variable is not set.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keyring: bool,
    /// That of another tool's job, while it is run or imported.
    #[serde(skip)]
    pub password: Option<Password>,
    /// Whether it may only be read.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub read_only: bool,
    /// For Hive, the metastore's `thrift://` addresses. If unset, HiveServer2 is asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metastore: Option<String>,
    /// For Hive, the `jdbc:hive2://` URL of Spark's Thrift Server.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spark: Option<String>,
    /// For Hive, the cluster's zone, if it is not the project's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<String>,
    /// For Hive, HBase, HDFS and S3.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hadoop: Option<Hadoop>,
}

impl Connection {
    /// Its URL as far as it can be filled in, to tell what kind of server it leads to.
    pub fn likely_url(&self, parameters: &Parameters) -> String {
        parameters.fill(&self.url, Quoting::Text).unwrap_or_else(|_| self.url.clone())
    }
}

#[derive(Clone)]
pub struct Password(pub String);

impl std::fmt::Debug for Password {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(crate::secrets::MASK)
    }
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
    #[serde(default)]
    environments: IndexMap<String, Environment>,
    default_environment: Option<String>,
    #[serde(default)]
    schedules: IndexMap<String, Schedule>,
    #[serde(default)]
    history: Retention,
}

pub fn schema() -> serde_json::Value {
    settings::schema::<ProjectFile>()
}

impl Project {
    /// The project of the nearest folder at or above `folder` that has `samovar.yaml`, else of `folder` itself.
    pub fn around(folder: &Path) -> Result<Self> {
        let folder = crate::real_path(folder).map_err(|cause| Problem::cannot_read(folder, cause))?;
        let Some(root) = folder.ancestors().find(|folder| folder.join(FILE).is_file()) else {
            return Self::bare(&folder);
        };
        let (value, places) = yaml::read(&root.join(FILE))?;
        settings::read(value, &schema(), None)
            .and_then(|file| Self::new(root, file))
            .map_err(|problems| places.locate_all(problems))
    }

    /// That of a folder without the file.
    pub fn bare(root: &Path) -> Result<Self> {
        Self::new(root, ProjectFile::default())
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
        let ProjectFile { variables, connections, environments, default_environment, schedules, history, .. } = file;
        Ok(Self {
            root: root.to_owned(),
            name,
            zone,
            variables,
            connections,
            environments,
            default_environment,
            environment: None,
            schedules,
            history,
        })
    }

    /// With the variables and connections of that environment, or else of the default one.
    pub fn within(mut self, environment: Option<&str>) -> Result<Self> {
        let Some(name) = environment.or(self.default_environment.as_deref()) else { return Ok(self) };
        let index = names::find(name, self.environments.keys().map(String::as_str), codes::UNKNOWN_ENVIRONMENT)?;
        self.environment = self.environments.get_index(index).map(|(name, _)| name.clone());
        let chosen = self.environments[index].clone();
        overlay(&mut self.variables, chosen.variables);
        overlay(&mut self.connections, chosen.connections);
        Ok(self)
    }

    pub fn connection(&self, name: &str) -> Result<&Connection> {
        let known = self.connections.keys().map(String::as_str);
        Ok(&self.connections[names::find(&crate::secrets::masked(name), known, codes::UNKNOWN_CONNECTION)?])
    }

    /// For a `connection` setting that is written through.
    pub fn refuse_read_only(&self, setting: &str) -> Result<()> {
        match self.connection(setting).is_ok_and(|connection| connection.read_only) {
            true => Err(Problem::new(codes::READ_ONLY_CONNECTION).arg("name", setting).into()),
            false => Ok(()),
        }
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

fn overlay<T>(base: &mut IndexMap<String, T>, over: IndexMap<String, T>) {
    base.retain(|name, _| !over.keys().any(|other| names::same(name, other)));
    base.extend(over);
}

fn machine_zone() -> Tz {
    let names = [std::env::var("TZ").ok(), iana_time_zone::get_timezone().ok()];
    names.into_iter().flatten().find_map(|name| name.parse().ok()).unwrap_or(Tz::UTC)
}
