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

/// The options that ODBC says in another way.
const OF_JDBC: [&str; 5] = ["sid", "instance", "instancename", "domain", "integratedsecurity"];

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
    let option = |names: &[&str]| url.query_pairs().find(|(key, _)| names.contains(&&**key)).map(|(_, value)| value);
    let place = match (dialect, option(&["sid"])) {
        (Dialect::Oracle, Some(sid)) => {
            let server = format!("(ADDRESS=(PROTOCOL=TCP)(HOST={host})(PORT={}))", port(1521));
            vec![("DBQ", format!("(DESCRIPTION={server}(CONNECT_DATA=(SID={sid})))"))]
        }
        (Dialect::Oracle, None) => vec![("DBQ", format!("{host}:{}/{database}", port(1521)))],
        (Dialect::SqlServer, _) => {
            // A named instance tells its own port.
            let server = match option(&["instance", "instancename"]).filter(|_| port(1433) == "1433") {
                Some(instance) => format!("{host}\\{instance}"),
                None => format!("{host},{}", port(1433)),
            };
            let trusted = option(&["integratedsecurity"]).filter(|value| value == "true").map_or("", |_| "yes");
            vec![("Server", server), ("Database", database), ("Trusted_Connection", trusted.to_owned())]
        }
        (Dialect::Dameng, _) => vec![("SERVER", host), ("TCP_PORT", port(5236))],
        _ => vec![("Server", host), ("Port", port(5433)), ("Database", database)],
    };
    let user = option(&["domain"]).map(|domain| format!("{domain}\\")).unwrap_or_default() + &decoded(url.username());
    let own = place.into_iter().chain([("UID", user)]).filter(|(_, value)| !value.is_empty());
    let options = url.query_pairs().filter(|(key, _)| !OF_JDBC.contains(&&**key)).map(|(key, value)| match &*value {
        // JDBC's `encrypt=true`, as Microsoft's ODBC driver spells it.
        "true" | "false" if dialect == Dialect::SqlServer => {
            (key.into_owned(), if value == "true" { "yes" } else { "no" }.to_owned())
        }
        _ => (key.into_owned(), value.into_owned()),
    });
    options.chain(own.map(|(key, value)| (key.to_owned(), value))).collect()
}
