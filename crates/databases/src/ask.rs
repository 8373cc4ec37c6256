//! What a workflow's actions ask of a database. Each call has a session of its own.

use samovar_model::Result;
use samovar_model::parameters::Parameters;
use samovar_model::project::Project;
use tokio_util::sync::CancellationToken;

use crate::address::{Address, Place};
use crate::catalog::TableName;
use crate::dialect::Dialect;
use crate::drivers::Access;
use crate::session::Session;
use crate::settings::Sql;

fn address(connection: &str, project: &Project, parameters: &Parameters) -> Result<Address> {
    Address::of(connection, project, parameters).map_err(|problems| problems.at("connection"))
}

pub fn tables(connection: &str, project: &Project, parameters: &Parameters) -> Result<Vec<TableName>> {
    Session::look(&address(connection, project, parameters)?)?.tables()
}

/// Whether it leads to an SQLite file that has not been made.
pub fn is_missing_file(connection: &str, project: &Project, parameters: &Parameters) -> Result<bool> {
    Ok(matches!(address(connection, project, parameters)?.place, Place::File(path) if !path.exists()))
}

pub fn has_table(connection: &str, table: &str, project: &Project, parameters: &Parameters) -> Result<bool> {
    Ok(Session::look(&address(connection, project, parameters)?)?.find_table(table)?.is_ok())
}

/// The query of a column's largest value, as `max`.
pub fn maximum(
    connection: &str,
    table: &str,
    column: &str,
    project: &Project,
    parameters: &Parameters,
) -> Result<String> {
    let mut session = Session::look(&address(connection, project, parameters)?)?;
    let (table, dialect) = (session.find_table(table)??, session.dialect);
    let (column, max) = (dialect.name(&table.columns[table.column(column)?].name), dialect.name("max"));
    // An aggregate would lose a decimal's places, and in SQLite any type.
    let last = format!("order by 1 desc {}", dialect.one_row(0));
    Ok(format!("select {column} as {max} from {} where {column} is not null {last}", table.quoted))
}

pub fn execute(
    connection: &str,
    sql: &Sql,
    autocommits: bool,
    project: &Project,
    parameters: &Parameters,
    stop: &CancellationToken,
) -> Result<()> {
    let address = address(connection, project, parameters)?;
    let sql = sql.filled(address.dialect, parameters).map_err(|problems| problems.at("sql"))?;
    let mut session = Session::open(&address, Access::Write, stop).map_err(|problems| problems.at("connection"))?;
    if autocommits {
        session.commit()?;
        (session.dialect == Dialect::MySql).then(|| session.execute("set autocommit = 1")).transpose()?;
    }
    session.execute(&sql).map_err(|problems| problems.at("sql"))?;
    if autocommits && !session.dialect.is_odbc() { Ok(()) } else { session.commit() }
}
