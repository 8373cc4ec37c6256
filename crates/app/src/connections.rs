//! The connections and environments of `samovar.yaml`, as the designer lists and edits them.

use indexmap::IndexMap;
use samovar_databases::browse;
use samovar_model::project::{self, Environment, Project};
use samovar_model::{Problem, Result, names, secrets};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::codes;
use crate::project_file::{self, word, write};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Connection {
    pub name: String,
    /// The environment that it belongs to, if not to all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub environment: Option<String>,
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub password_env: Option<String>,
    pub keyring: bool,
}

impl Connection {
    fn stored(&self) -> project::Connection {
        project::Connection {
            url: self.url.trim().to_owned(),
            password_env: self.password_env.clone(),
            keyring: self.keyring,
        }
    }

    /// The project as this connection sees it, where `chosen` is the environment in use.
    fn scope(&self, project: &Project, chosen: Option<&str>) -> Result<Project> {
        project.clone().within(self.environment.as_deref().or(chosen))
    }

    pub fn test(&self, password: Option<String>, environment: Option<&str>, project: &Project) -> Result<String> {
        browse::test(&self.name, &self.stored(), password, &self.scope(project, environment)?)
    }

    pub fn save(
        &self,
        replaces: Option<&str>,
        password: Option<&str>,
        environment: Option<&str>,
        mut project: Project,
    ) -> Result<()> {
        let scope = self.scope(&project, environment)?;
        let (all, name) = (connections_of(self.environment.as_deref(), &mut project)?, word(&self.name)?);
        let is_replaced = |other: &String| replaces.is_some_and(|old| old == other);
        if all.keys().any(|other| names::same(other, name) && !is_replaced(other)) {
            return Err(Problem::new(codes::CONNECTION_EXISTS).arg("name", name).at("name").into());
        }
        browse::register(name, &self.stored(), password.filter(|_| self.keyring), &scope)?;
        project_file::put(all, name, replaces, self.stored())?;
        write(&project)
    }
}

fn connections_of<'a>(
    environment: Option<&str>,
    project: &'a mut Project,
) -> Result<&'a mut IndexMap<String, project::Connection>> {
    let Some(name) = environment else { return Ok(&mut project.connections) };
    let index =
        names::find(name, project.environments.keys().map(String::as_str), samovar_model::codes::UNKNOWN_ENVIRONMENT)?;
    Ok(&mut project.environments[index].connections)
}

pub fn list(project: &Project) -> Vec<Connection> {
    let scopes = project.environments.iter().map(|(name, environment)| (Some(name), &environment.connections));
    let all = [(None, &project.connections)].into_iter().chain(scopes).flat_map(|(environment, connections)| {
        connections.iter().map(move |(name, connection)| Connection {
            name: name.clone(),
            environment: environment.cloned(),
            url: secrets::masked(&connection.url),
            password_env: connection.password_env.clone(),
            keyring: connection.keyring,
        })
    });
    all.collect()
}

/// Its password stays in the keyring, where another connection to the same address may use it.
pub fn delete(name: &str, environment: Option<&str>, mut project: Project) -> Result<()> {
    connections_of(environment, &mut project)?.shift_remove(name);
    write(&project)
}

pub fn save_environment(name: &str, variables: IndexMap<String, String>, mut project: Project) -> Result<()> {
    let Environment { variables: old, .. } = project.environments.entry(word(name)?.to_owned()).or_default();
    *old = variables;
    write(&project)
}

pub fn delete_environment(name: &str, mut project: Project) -> Result<()> {
    project.environments.shift_remove(name);
    project.default_environment.take_if(|default| names::same(default, name));
    write(&project)
}
