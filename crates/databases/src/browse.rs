//! What a connection manager asks of a database. Each call has a read-only session of its own.

use samovar_model::parameters::Parameters;
use samovar_model::project::{Connection, Project};
use samovar_model::{Result, passwords};
use samovar_step::types;
use schemars::JsonSchema;
use serde::Serialize;

use crate::address::Address;
pub use crate::catalog::TableName;
use crate::session::Session;

#[derive(Serialize, JsonSchema)]
pub struct DatabaseColumn {
    pub name: String,
    /// The field type that it is read as.
    #[serde(rename = "type")]
    pub kind: String,
    pub declared: String,
    pub key: bool,
    /// Whether an insert must fill it.
    pub required: bool,
}

fn open(connection: &str, project: &Project) -> Result<Session> {
    Session::look(&Address::of(connection, project, &Parameters::of_project(project))?)
}

pub fn columns(connection: &str, table: &str, project: &Project) -> Result<Vec<DatabaseColumn>> {
    let mut session = open(connection, project)?;
    let table = session.find_table(table)??;
    // A user who may only write cannot ask.
    let read = session.describe(&format!("select * from {}", table.quoted)).unwrap_or_default();
    let columns = table.columns.iter().enumerate().map(|(index, column)| {
        let natural = read.iter().find(|read| read.name == column.name).map(|read| read.natural.clone());
        DatabaseColumn {
            name: column.name.clone(),
            kind: types::name(&natural.unwrap_or_else(|| column.kind(&arrow::datatypes::DataType::Utf8))),
            declared: column.declared.clone(),
            key: table.primary.contains(&index),
            required: column.is_not_null && !column.has_default && !column.is_generated,
        }
    });
    Ok(columns.collect())
}

/// Connects, with `password` if one is given. Gives the server's name and version.
pub fn test(name: &str, connection: &Connection, password: Option<String>, project: &Project) -> Result<String> {
    let address = Address::named(name, connection, project, &Parameters::of_project(project))?;
    let password =
        password.map_or_else(|| passwords::find(name, connection, &address.shown), |given| Ok(Some(given)))?;
    Session::look(&Address { password, ..address })?.version()
}

/// What the keyring files the connection's password under. Fails unless the URL is one, and holds no password.
pub fn account(name: &str, connection: &Connection, project: &Project) -> Result<String> {
    Ok(Address::named(name, connection, project, &Parameters::of_project(project))?.shown)
}
