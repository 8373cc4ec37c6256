//! Writing to MySQL and MariaDB. sqlx cannot answer LOAD DATA LOCAL, and without it a load takes a third longer.

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use futures::StreamExt;
use mysql_async::prelude::Queryable;
use mysql_async::{ClientIdentity, Conn, DriverError, Error, OptsBuilder, Params, Row, SslOpts, Value};
use sqlx::ConnectOptions;
use sqlx::mysql::{MySqlConnectOptions, MySqlSslMode};
use url::Url;

use super::{Access, Driver, Failure, Outcome, TextRows, mysql};
use crate::address::Address;
use crate::bound::{Cell, Values};

/// Well within the smallest `max_allowed_packet` that servers come with.
const PACKET_BYTES: usize = 256 << 10;

/// Faults of a row whose SQLSTATE does not say so: truncated, no default, wrong for its column, a check, no partition,
/// too large.
const OF_ROWS: [u16; 8] = [1265, 1364, 1366, 1977, 3988, 3819, 1526, 1118];

/// How the servers say that LOAD DATA LOCAL is switched off.
const NO_LOCAL_FILES: [u16; 3] = [1148, 3948, 4166];

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Server(error) if OF_ROWS.contains(&error.code) => Self::Rows(error.message),
            Error::Server(error) if NO_LOCAL_FILES.contains(&error.code) => Self::Refused(error.message),
            Error::Server(error) => Self::of_state(&error.state, error.message),
            Error::Io(cause) => Self::Other(cause.to_string()),
            other => Self::Other(other.to_string()),
        }
    }
}

pub struct MySqlWriter {
    connection: Conn,
    offset: i32,
}

pub async fn connect(url: &Url, address: &Address) -> Outcome<MySqlWriter> {
    // The URL means to this driver what it means to the one that reads.
    let read = MySqlConnectOptions::from_url(url)?;
    let file = |names: [&str; 2]| {
        url.query_pairs().find(|(key, _)| names.contains(&&**key)).map(|(_, path)| PathBuf::from(&*path).into())
    };
    let identity = file(["sslcert", "ssl-cert"]).zip(file(["sslkey", "ssl-key"]));
    let mode = read.get_ssl_mode();
    let tls = SslOpts::default()
        .with_root_certs(file(["sslca", "ssl-ca"]).into_iter().collect())
        .with_client_identity(identity.map(|(chain, key)| ClientIdentity::new(chain, key)))
        .with_danger_accept_invalid_certs(matches!(mode, MySqlSslMode::Preferred | MySqlSslMode::Required))
        .with_danger_skip_domain_validation(!matches!(mode, MySqlSslMode::VerifyIdentity));
    let options = OptsBuilder::default()
        .ip_or_hostname(read.get_host().trim_matches(['[', ']']))
        .tcp_port(read.get_port())
        .socket(read.get_socket().map(|path| path.display().to_string()))
        .prefer_socket(false)
        .user(Some(read.get_username()))
        .pass(address.password.clone())
        .db_name(read.get_database())
        .client_found_rows(true)
        .stmt_cache_size(mysql::KEPT_STATEMENTS)
        .tcp_keepalive(Some(Duration::from_secs(60)));
    let tls = (!matches!(mode, MySqlSslMode::Disabled)).then_some(tls);
    let mut connection = match Conn::new(options.clone().ssl_opts(tls)).await {
        Err(Error::Driver(DriverError::NoClientSslFlagFromServer)) if matches!(mode, MySqlSslMode::Preferred) => {
            Conn::new(options).await?
        }
        connected => connected?,
    };
    let offset = mysql::offset(address.zone);
    // Strict, so that a value that does not fit is an error; and a key of 0 stays 0.
    let modes = "replace(replace(@@sql_mode, 'NO_BACKSLASH_ESCAPES', ''), 'EMPTY_STRING_IS_NULL', ''), ',STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO'";
    let start = format!(
        "set names utf8mb4, time_zone = '{offset}', wait_timeout = 604800, autocommit = 0, sql_mode = concat({modes})"
    );
    connection.query_drop(start).await?;
    Ok(MySqlWriter { connection, offset: offset.local_minus_utc() })
}

fn params(values: Values) -> Outcome<Params> {
    let value = |cell| match cell {
        Cell::Null => Value::NULL,
        Cell::Integer(value) => Value::Int(value),
        Cell::Floating(value) => Value::Double(value),
        Cell::Text(text) => Value::Bytes(text.into_bytes()),
        Cell::Bytes(bytes) => Value::Bytes(bytes),
    };
    Ok(values.cells()?.into_iter().map(value).collect::<Vec<_>>().into())
}

#[async_trait(?Send)]
impl Driver for MySqlWriter {
    /// With autocommit off, a transaction begins by itself, also after a statement that has committed one.
    async fn begin(&mut self, _: Access) -> Outcome<()> {
        Ok(())
    }

    async fn execute(&mut self, sql: &str) -> Outcome<()> {
        Ok(self.connection.query_drop(sql).await?)
    }

    async fn text_rows(&mut self, sql: &str, values: Values<'_>) -> Outcome<TextRows> {
        let rows: Vec<Row> = match values {
            Values::None => self.connection.query(sql).await?,
            _ => self.connection.exec(sql, params(values)?).await?,
        };
        let text = |value: &Value| match value {
            Value::NULL => None,
            Value::Bytes(bytes) => Some(String::from_utf8_lossy(bytes).into_owned()),
            other => Some(other.as_sql(true)),
        };
        Ok(rows.iter().map(|row| (0..row.len()).map(|index| text(row.as_ref(index)?)).collect()).collect())
    }

    async fn run(&mut self, sql: &str, values: Values<'_>) -> Outcome<u64> {
        self.connection.exec_drop(sql, params(values)?).await?;
        Ok(self.connection.affected_rows())
    }

    /// The server gets `data`, whatever file it asks for.
    async fn load(&mut self, sql: &str, data: Vec<u8>) -> Outcome<u64> {
        let data = bytes::Bytes::from(data);
        let starts = (0..data.len()).step_by(PACKET_BYTES);
        let packets = starts.map(move |start| Ok(data.slice(start..data.len().min(start + PACKET_BYTES))));
        self.connection.set_infile_handler(async { Ok(futures::stream::iter(packets).boxed()) });
        self.connection.query_drop(sql).await?;
        // It has skipped duplicates and cut values short, and only warns of that.
        match self.connection.get_warnings() {
            0 => Ok(self.connection.affected_rows()),
            count => Err(Failure::Rows(format!("{count} warnings"))),
        }
    }

    fn offset(&self) -> Option<i32> {
        Some(self.offset)
    }
}
