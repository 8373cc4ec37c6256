//! What a connection manager asks of a database. Each call has a read-only session of its own.

use samovar_model::Result;
use samovar_model::parameters::Parameters;
use samovar_model::project::{Connection, Project};
use samovar_step::types;
use schemars::JsonSchema;
use serde::Serialize;

use crate::address::Address;
pub use crate::catalog::TableName;
use crate::passwords;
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

pub fn tables(connection: &str, project: &Project) -> Result<Vec<TableName>> {
    open(connection, project)?.tables()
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

/// Puts the password of the project's connection `name` in the keyring.
pub fn store_password(name: &str, password: &str, project: &Project) -> Result<()> {
    let connection = crate::address::connection(name, project)?;
    if !connection.keyring {
        return Err(samovar_model::Problem::new(crate::codes::KEYRING_NOT_USED).arg("name", name).into());
    }
    register(name, connection, Some(password), project)
}

/// Checks that the URL is one and holds no password, and puts `password` in the keyring.
pub fn register(name: &str, connection: &Connection, password: Option<&str>, project: &Project) -> Result<()> {
    match (Address::named(name, connection, project, &Parameters::of_project(project)), password) {
        (Ok(address), Some(password)) => passwords::store(&address.shown, password),
        // Its variables may be those of a pipeline or of another environment.
        (Err(_), None)
            if connection.url.contains("${") && samovar_model::secrets::masked(&connection.url) == connection.url =>
        {
            Ok(())
        }
        (address, _) => address.map(drop),
    }
}
