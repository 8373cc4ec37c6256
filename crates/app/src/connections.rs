//! The connections and environments of `samovar.yaml`, as the designer lists and edits them.

use indexmap::IndexMap;
use samovar_databases::browse::{self, DatabaseColumn};
use samovar_hbase::Hbase;
use samovar_kafka::Brokers;
use samovar_model::hadoop::Hadoop;
use samovar_model::parameters::Parameters;
use samovar_model::project::{self, Environment, Project};
use samovar_model::template::Quoting;
use samovar_model::{Problem, Problems, Result, names, passwords, secrets};
use samovar_storage::Place;
use samovar_warehouse::Cluster;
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_only: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metastore: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spark: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hadoop: Option<Hadoop>,
}

impl Connection {
    fn stored(&self) -> project::Connection {
        project::Connection {
            url: self.url.trim().to_owned(),
            password_env: self.password_env.clone(),
            keyring: self.keyring,
            password: None,
            read_only: self.read_only == Some(true),
            metastore: self.metastore.clone(),
            spark: self.spark.clone(),
            time_zone: self.time_zone.clone(),
            hadoop: self.hadoop.clone().filter(|hadoop| *hadoop != Hadoop::default()),
        }
    }

    /// The project as this connection sees it, where `chosen` is the environment in use.
    fn scope(&self, project: &Project, chosen: Option<&str>) -> Result<Project> {
        project.clone().within(self.environment.as_deref().or(chosen))
    }

    pub fn test(&self, password: Option<String>, environment: Option<&str>, project: &Project) -> Result<String> {
        let (stored, project) = (self.stored(), &self.scope(project, environment)?);
        let parameters = Parameters::of_project(project);
        if Cluster::is(&stored, &parameters) {
            let mut cluster = Cluster::named(&self.name, &stored, project, &parameters)?;
            cluster.password = password;
            return samovar_warehouse::browse::test(cluster, project);
        } else if Brokers::is(&stored, &parameters) {
            let mut brokers = Brokers::named(&self.name, &stored, project, &parameters)?;
            brokers.password = password;
            return brokers.test();
        } else if Hbase::is(&stored, &parameters) {
            return Hbase::named(&stored, project, &parameters)?.test();
        }
        match store(&stored, project)? {
            Some(root) => root.list().map(|_| root.to_string()).map_err(|cause| root.cannot_read(cause).into()),
            None => browse::test(&self.name, &stored, password, project),
        }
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
        register(name, &self.stored(), password.filter(|_| self.keyring), &scope)?;
        project_file::put(all, name, replaces, self.stored())?;
        write(&project)
    }
}

/// Where a connection to HDFS or S3 leads.
fn store(connection: &project::Connection, project: &Project) -> Result<Option<Place>> {
    let parameters = Parameters::of_project(project);
    let fill = |text: &str| parameters.fill(text, Quoting::Text);
    let place = |url: String| {
        Place::with(&url, Some(&connection.hadoop.clone().unwrap_or_default().resolved(project, fill)?), project)
    };
    Some(fill(&connection.url)?).filter(|url| samovar_storage::is_storage_url(url)).map(place).transpose()
}

/// Checks that the connection is one and holds no secret, and puts `password` in the keyring.
fn register(name: &str, connection: &project::Connection, password: Option<&str>, project: &Project) -> Result<()> {
    connection.hadoop.iter().try_for_each(Hadoop::refuse_secrets)?;
    let parameters = Parameters::of_project(project);
    let account = store(connection, project).and_then(|root| match root {
        Some(root) => Ok(root.to_string()),
        None if Cluster::is(connection, &parameters) => {
            Cluster::named(name, connection, project, &parameters)?.account()
        }
        None if Brokers::is(connection, &parameters) => {
            Ok(Brokers::named(name, connection, project, &parameters)?.account())
        }
        None if Hbase::is(connection, &parameters) => Ok(Hbase::named(connection, project, &parameters)?.to_string()),
        None => browse::account(name, connection, project),
    });
    let urls =
        || [Some(&connection.url), connection.metastore.as_ref(), connection.spark.as_ref()].into_iter().flatten();
    match (account, password) {
        (Ok(account), Some(password)) => passwords::store(&account, password),
        // Its variables may be those of a pipeline or of another environment.
        (Err(_), None) if urls().any(|url| url.contains("${")) && urls().all(|url| secrets::masked(url) == *url) => {
            Ok(())
        }
        (account, _) => account.map(drop),
    }
}

/// Puts the password of the project's connection `name` in the keyring.
pub fn store_password(name: &str, password: &str, project: &Project) -> Result<()> {
    let connection = project.connection(name)?;
    if !connection.keyring {
        return Err(Problem::new(samovar_model::codes::KEYRING_NOT_USED).arg("name", name).into());
    }
    register(name, connection, Some(password), project)
}

/// A Hive table's partition keys count as its key.
pub fn columns(connection: &str, table: &str, project: &Project) -> Result<Vec<DatabaseColumn>> {
    if !Cluster::is_named_by(connection, project, &Parameters::of_project(project)) {
        return browse::columns(connection, table, project);
    }
    let status = samovar_warehouse::browse::status(Some(connection), table, project)?;
    let column = |column: samovar_warehouse::browse::TableColumn| DatabaseColumn {
        name: column.name,
        kind: column.kind,
        declared: column.declared,
        key: column.partition,
        required: true,
    };
    let columns: Vec<_> = status.columns.into_iter().map(column).collect();
    if columns.is_empty() { Problems::from(status.problems).or(columns) } else { Ok(columns) }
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
            read_only: connection.read_only.then_some(true),
            metastore: connection.metastore.as_deref().map(secrets::masked),
            spark: connection.spark.as_deref().map(secrets::masked),
            time_zone: connection.time_zone.clone(),
            hadoop: connection.hadoop.clone(),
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
