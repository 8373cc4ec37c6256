//! The ODBC connection string for an address.

use odbc_api::Environment;
use url::Url;

use super::{Failure, Outcome};
use crate::address::{Address, Place, decoded};
use crate::dialect::Dialect;

/// A word in the names of a database's drivers and of its server.
pub const KNOWN: [(&str, Dialect); 5] = [
    ("vertica", Dialect::Vertica),
    ("oracle", Dialect::Oracle),
    ("sql server", Dialect::SqlServer),
    ("dm8", Dialect::Dameng),
    ("dm database", Dialect::Dameng),
];

pub fn dialect_in(name: &str) -> Option<Dialect> {
    KNOWN.iter().find(|(word, _)| name.to_lowercase().contains(word)).map(|(_, dialect)| *dialect)
}

pub fn connection_string(address: &Address, environment: &Environment) -> Outcome<String> {
    let mut attributes = match &address.place {
        Place::Attributes(attributes) => attributes.clone(),
        Place::Server(url) => of_url(url, address.dialect),
        Place::File(_) => Vec::new(),
    };
    if !attributes.iter().any(|(key, _)| ["driver", "dsn", "filedsn"].contains(&&*key.to_lowercase())) {
        let installed: Vec<_> = environment.drivers()?.into_iter().map(|driver| driver.description).collect();
        let newest =
            installed.iter().filter(|name| dialect_in(name) == Some(address.dialect)).max().ok_or_else(|| {
                let known = installed.join(", ");
                Failure::Other(format!(
                    "no ODBC driver for it is installed; install one, or name it as `driver` (installed: {known})"
                ))
            })?;
        attributes.insert(0, ("Driver".to_owned(), newest.clone()));
    }
    attributes.extend(address.password.clone().map(|password| ("PWD".to_owned(), password)));
    let pair = |(key, value): (String, String)| match value.contains([';', '{', '}', '+', '%']) || value.trim() != value
    {
        true => format!("{key}={{{}}};", value.replace('}', "}}")),
        false => format!("{key}={value};"),
    };
    Ok(attributes.into_iter().map(pair).collect())
}

fn of_url(url: &Url, dialect: Dialect) -> Vec<(String, String)> {
    let (host, database) = (decoded(url.host_str().unwrap_or_default()), decoded(url.path().trim_start_matches('/')));
    let port = |usual: u16| url.port().unwrap_or(usual).to_string();
    let sid = url.query_pairs().find(|(key, _)| key == "sid").map(|(_, sid)| sid);
    let place = match (dialect, sid) {
        (Dialect::Oracle, Some(sid)) => {
            let server = format!("(ADDRESS=(PROTOCOL=TCP)(HOST={host})(PORT={}))", port(1521));
            vec![("DBQ", format!("(DESCRIPTION={server}(CONNECT_DATA=(SID={sid})))"))]
        }
        (Dialect::Oracle, None) => vec![("DBQ", format!("{host}:{}/{database}", port(1521)))],
        (Dialect::SqlServer, _) => vec![("Server", format!("{host},{}", port(1433))), ("Database", database)],
        (Dialect::Dameng, _) => vec![("SERVER", host), ("TCP_PORT", port(5236))],
        _ => vec![("Server", host), ("Port", port(5433)), ("Database", database)],
    };
    let own = place.into_iter().chain([("UID", decoded(url.username()))]).filter(|(_, value)| !value.is_empty());
    let options = url.query_pairs().filter(|(key, _)| key != "sid").map(|(key, value)| match &*value {
        // JDBC's `encrypt=true`, as Microsoft's ODBC driver spells it.
        "true" | "false" if dialect == Dialect::SqlServer => {
            (key.into_owned(), if value == "true" { "yes" } else { "no" }.to_owned())
        }
        _ => (key.into_owned(), value.into_owned()),
    });
    options.chain(own.map(|(key, value)| (key.to_owned(), value))).collect()
}
