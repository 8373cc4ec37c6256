//! The connections and environments of `samovar.yaml`, as the designer lists and edits them.

use indexmap::IndexMap;
use samovar_databases::browse;
use samovar_model::project::{self, Environment, Project};
use samovar_model::{Problem, Result, names, secrets, yaml};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{codes, documents};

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
        let place = all.keys().position(is_replaced).inspect(|place| drop(all.shift_remove_index(*place)));
        all.shift_insert(place.unwrap_or(all.len()), name.to_owned(), self.stored());
        write(&project)
    }
}

fn word(name: &str) -> Result<&str> {
    let is_plain = names::is_word(&name.replace(['-', '.', ' '], "_")) && name.trim() == name;
    if is_plain { Ok(name) } else { Err(Problem::new(codes::BAD_NAME).value(name).at("name").into()) }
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

/// Rewrites only the keys that have changed, so that the comments elsewhere stay.
fn write(project: &Project) -> Result<()> {
    let path = project.root.join(project::FILE);
    let mut text = match std::fs::read_to_string(&path) {
        Err(_) if !path.exists() => yaml::write(&json!({ "version": 1, "time-zone": project.zone.name() }))?,
        text => text.map_err(|cause| Problem::cannot_read(&path, cause))?,
    };
    let read =
        |text: &str| yaml::parse(text, project::FILE).map(|(value, _)| value.as_object().cloned().unwrap_or_default());
    let mut whole = read(&text)?;
    let values = [
        ("connections", json!(project.connections)),
        ("environments", json!(project.environments)),
        ("default-environment", json!(project.default_environment)),
    ];
    for (key, value) in values {
        let value = Some(value).filter(|value| !value.is_null() && *value != json!({}));
        if whole.get(key) == value.as_ref() {
            continue;
        }
        text = with_block(
            &text,
            key,
            &value.as_ref().map_or(Ok(String::new()), |value| yaml::write(&json!({ key: value })))?,
        );
        match value {
            Some(value) => whole.insert(key.to_owned(), value),
            None => whole.shift_remove(key),
        };
    }
    if read(&text).ok().as_ref() != Some(&whole) {
        text = yaml::write(&Value::Object(whole))?;
    }
    documents::replace(&path, &text, false).map_err(|cause| Problem::cannot_write(&path, cause).into())
}

/// `text` with `block` in the place of a top-level key's lines, or else after them all.
fn with_block(text: &str, key: &str, block: &str) -> String {
    let mut lines: Vec<_> = text.lines().collect();
    let start = lines
        .iter()
        .position(|line| line.strip_prefix(key).is_some_and(|rest| rest.starts_with(':')))
        .unwrap_or(lines.len());
    let length =
        lines.iter().skip(start + 1).take_while(|line| line.is_empty() || line.starts_with([' ', '\t'])).count();
    lines.splice(start..lines.len().min(start + 1 + length), block.lines());
    lines.join("\n") + "\n"
}
