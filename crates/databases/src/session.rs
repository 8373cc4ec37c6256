//! One read-only connection, used from one thread at a time.

use std::time::Duration;

use arrow::datatypes::DataType;
use chrono_tz::Tz;
use samovar_model::{Problem, Result};
use sqlx::{MySqlConnection, PgConnection, SqliteConnection};
use tokio::runtime::Runtime;

use crate::address::{Address, Dialect, Place};
use crate::wire::{Raw, Wire};
use crate::{codes, mysql, postgres, sqlite};

const CONNECT_SECONDS: u64 = 15;

/// A column of a query's result.
#[derive(Clone)]
pub struct Column {
    pub name: String,
    pub wire: Wire,
    /// The field type that holds its values.
    pub natural: DataType,
    /// Whether the server did not say how many places its decimals have.
    pub is_guessed: bool,
}

impl Column {
    pub fn new(name: &str, (wire, natural): (Wire, DataType)) -> Self {
        Self { name: name.to_owned(), wire, natural, is_guessed: false }
    }

    /// `sizes` are the declared precision and scale, if known.
    pub fn decimal(name: &str, wire: Wire, sizes: Option<(i32, i32)>) -> Self {
        match sizes {
            Some((precision @ 1..=38, scale)) if (0..=precision).contains(&scale) => {
                Self::new(name, (wire, DataType::Decimal128(precision as u8, scale as i8)))
            }
            // Often declared far wider than it is used.
            Some((_, scale @ 0..=30)) => {
                Self { is_guessed: true, ..Self::new(name, (wire, DataType::Decimal128(38, scale as i8))) }
            }
            _ => Self { is_guessed: true, ..Self::new(name, (wire, DataType::Decimal128(38, 6))) },
        }
    }
}

pub type TextRows = Vec<Vec<Option<String>>>;

/// Rows as they came.
pub struct Fetched {
    pub rows: usize,
    /// Finds their cells, which is left to a job on the pool.
    pub cells: Box<dyn FnOnce() -> Option<Raw> + Send>,
}

impl From<Raw> for Fetched {
    fn from(raw: Raw) -> Self {
        Self { rows: raw.rows, cells: Box::new(|| Some(raw)) }
    }
}

/// Takes some rows; false when no more are wanted.
pub type Deliver<'a> = &'a mut dyn FnMut(Fetched) -> bool;

enum Driver {
    MySql(MySqlConnection),
    Postgres(PgConnection),
    Sqlite(SqliteConnection),
}

pub struct Session {
    driver: Driver,
    runtime: Runtime,
    pub address: Address,
}

/// Calls the function of this name in the driver's module.
macro_rules! forward {
    ($session:ident.$function:ident($($argument:expr),*)) => {
        $session
            .runtime
            .block_on(async {
                match &mut $session.driver {
                    Driver::MySql(connection) => mysql::$function(connection, $($argument),*).await,
                    Driver::Postgres(connection) => postgres::$function(connection, $($argument),*).await,
                    Driver::Sqlite(connection) => sqlite::$function(connection, $($argument),*).await,
                }
            })
            .map_err(|cause| $session.address.problem(codes::DATABASE_FAILED, cause))
    };
}

impl Session {
    pub fn open(address: &Address, zone: Tz) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Problem::internal)?;
        let connect = async {
            match (&address.place, address.dialect) {
                (Place::File(path), _) => sqlite::connect(path).await.map(Driver::Sqlite),
                (Place::Server { url, password }, Dialect::MySql) => {
                    mysql::connect(url, password.as_deref(), zone).await.map(Driver::MySql)
                }
                (Place::Server { url, password }, _) => {
                    postgres::connect(url, password.as_deref(), zone).await.map(Driver::Postgres)
                }
            }
        };
        let driver = match runtime
            .block_on(async { tokio::time::timeout(Duration::from_secs(CONNECT_SECONDS), connect).await })
        {
            Ok(connected) => connected.map_err(|cause| address.problem(codes::CANNOT_CONNECT, cause))?,
            Err(_) => {
                return Err(address.problem(codes::CANNOT_CONNECT, format!("no answer in {CONNECT_SECONDS} seconds")));
            }
        };
        Ok(Self { driver, runtime, address: address.clone() })
    }

    /// Prepares `sql`, which also proves that it is one statement.
    pub fn describe(&mut self, sql: &str) -> Result<Vec<Column>> {
        forward!(self.describe(sql))
    }

    /// For small results, whose columns are all text.
    pub fn text_rows(&mut self, sql: &str) -> Result<TextRows> {
        forward!(self.text_rows(sql))
    }

    /// The tables and views, as a query may name them.
    pub fn tables(&mut self) -> Result<Vec<String>> {
        forward!(self.tables())
    }

    /// The first column of the primary key of a table, given the parts of its name.
    pub fn first_key(&mut self, table: &[&str]) -> Result<Option<String>> {
        forward!(self.first_key(table))
    }

    /// Streams the columns `wanted` of `sql`, whose columns are `columns`, about `rows` rows at a time.
    pub fn fetch(
        &mut self,
        sql: &str,
        columns: &[Column],
        wanted: &[usize],
        rows: usize,
        deliver: Deliver,
    ) -> Result<()> {
        forward!(self.fetch(sql, columns, wanted, rows, deliver))
    }
}

/// The first cell of each row.
pub fn firsts(rows: TextRows) -> impl Iterator<Item = String> {
    rows.into_iter().filter_map(|row| row.into_iter().next().flatten())
}

/// The cells of rows whose columns are all text.
pub fn texts<R: sqlx::Row>(rows: Vec<R>) -> sqlx::Result<TextRows>
where
    usize: sqlx::ColumnIndex<R>,
    for<'r> String: sqlx::Decode<'r, R::Database>,
{
    rows.iter().map(|row| (0..row.len()).map(|index| row.try_get_unchecked(index)).collect()).collect()
}
