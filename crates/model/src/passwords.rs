//! Where a named connection's password comes from. The keyring files it under the address that it is for, so an edited
//! `samovar.yaml` cannot send it to another server.

use keyring::{Entry, Error};

use crate::project::Connection;
use crate::{Problem, Result, codes};

const SERVICE: &str = "samovar";

fn with_entry<T>(account: &str, work: impl FnOnce(Entry) -> keyring::Result<T>) -> Result<Option<T>> {
    let failed = |cause: &Error| Problem::because(codes::KEYRING_FAILED, cause);
    Entry::store_status().as_ref().map_err(failed)?;
    match Entry::new(SERVICE, account).and_then(work) {
        Ok(value) => Ok(Some(value)),
        Err(Error::NoEntry) => Ok(None),
        Err(cause) => Err(failed(&cause).into()),
    }
}

pub fn find(name: &str, connection: &Connection, account: &str) -> Result<Option<String>> {
    if let Some(password) = &connection.password {
        return Ok(Some(password.0.clone()));
    }
    let missing = |code| Problem::new(code).arg("name", name);
    match (connection.password_env.as_ref().map(|variable| (variable, std::env::var(variable))), connection.keyring) {
        (Some((_, Ok(password))), _) => Ok(Some(password)),
        (_, true) => {
            let stored = with_entry(account, |entry| entry.get_password())?;
            Ok(Some(stored.ok_or_else(|| missing(codes::PASSWORD_NOT_STORED).arg("database", account))?))
        }
        (Some((variable, Err(_))), false) => Err(missing(codes::PASSWORD_NOT_SET).arg("variable", variable).into()),
        (None, false) => Ok(None),
    }
}

pub fn store(account: &str, password: &str) -> Result<()> {
    with_entry(account, |entry| entry.set_password(password)).map(drop)
}
