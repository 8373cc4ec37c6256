//! What each database's client library is asked to do.

mod mysql;
mod mysql_writer;
mod odbc;
mod odbc_address;
mod postgres;
pub mod postgres_binary;
mod sqlite;

pub use self::mysql::offset as mysql_offset;
use arrow::datatypes::DataType;
use async_trait::async_trait;

pub use self::sqlite::declared as sqlite_column;
use crate::address::{Address, Place};
use crate::bound::Values;
use crate::dialect::Dialect;
use crate::wire::{Raw, Wire};

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The values of some row are at fault, and the transaction can go on without it.
    #[error("{0}")]
    Rows(String),
    /// The server's loader may not be used here.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Other(String),
    #[error("stopped")]
    Stopped,
}

pub type Outcome<T> = Result<T, Failure>;

impl Failure {
    /// By its SQLSTATE: a cardinality, data, constraint or check-option violation, an oversized row, or what a trigger raised.
    fn of_state(state: &str, message: String) -> Self {
        let is_of_rows =
            ["21000", "22", "23", "44", "45", "54000", "P0001"].iter().any(|class| state.starts_with(class));
        if is_of_rows { Self::Rows(message) } else { Self::Other(message) }
    }
}

impl From<sqlx::Error> for Failure {
    fn from(error: sqlx::Error) -> Self {
        let sqlx::Error::Database(error) = error else { return Self::Other(error.to_string()) };
        let (mut message, code) = (error.message().to_owned(), error.code().unwrap_or_default());
        if error.try_downcast_ref::<sqlx::sqlite::SqliteError>().is_some() {
            // Too big, a constraint, or a type mismatch.
            let is_of_rows = code.parse::<u32>().is_ok_and(|code| (18..=20).contains(&(code & 0xff)));
            return if is_of_rows { Self::Rows(message) } else { Self::Other(message) };
        }
        let detail = error.try_downcast_ref::<sqlx::postgres::PgDatabaseError>().and_then(|error| error.detail());
        message.extend(detail.filter(|detail| detail.starts_with("Key (")).map(|detail| format!(": {detail}")));
        Self::of_state(&code, message)
    }
}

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

    /// As a `select` must ask for it.
    pub fn selected(&self, expression: &str, dialect: Dialect) -> String {
        match self.wire {
            Wire::Cast if dialect == Dialect::MySql => format!("cast({expression} as char)"),
            Wire::Cast if dialect.is_odbc() && self.natural == samovar_step::types::instant() => {
                format!("cast({expression} as varchar(64))")
            }
            _ => expression.to_owned(),
        }
    }
}

pub type TextRows = Vec<Vec<Option<String>>>;

/// Asks for the columns `wanted` of `sql`, whose columns are `columns`, about `rows` rows at a time.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub sql: &'a str,
    pub values: Values<'a>,
    pub columns: &'a [Column],
    pub wanted: &'a [usize],
    pub rows: usize,
}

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

fn lacks<T>(ability: &str) -> Outcome<T> {
    Err(Failure::Refused(format!("this connection cannot {ability}")))
}

/// See [`crate::session::Session`] for what each does.
#[async_trait(?Send)]
pub trait Driver: Send {
    async fn begin(&mut self, access: Access) -> Outcome<()>;

    async fn end(&mut self, commits: bool) -> Outcome<()> {
        self.execute(if commits { "commit" } else { "rollback" }).await
    }

    async fn execute(&mut self, sql: &str) -> Outcome<()> {
        self.text_rows(sql, Values::None).await.map(drop)
    }

    async fn text_rows(&mut self, sql: &str, values: Values<'_>) -> Outcome<TextRows>;

    async fn version(&mut self) -> Outcome<String> {
        Ok(firsts(self.text_rows("select version()", Values::None).await?).collect())
    }

    async fn run(&mut self, _sql: &str, _values: Values<'_>) -> Outcome<u64> {
        lacks("write")
    }

    async fn load(&mut self, _sql: &str, _data: Vec<u8>) -> Outcome<u64> {
        lacks("load in bulk")
    }

    async fn describe(&mut self, _sql: &str) -> Outcome<Vec<Column>> {
        lacks("describe a query")
    }

    async fn fetch(&mut self, _query: Query<'_>, _deliver: Deliver<'_>) -> Outcome<()> {
        lacks("stream rows")
    }

    async fn catalog(&mut self, _table: Option<&str>) -> Outcome<TextRows> {
        lacks("list a catalog")
    }

    fn offset(&self) -> Option<i32> {
        None
    }
}

pub async fn connect(address: &Address, access: Access) -> Outcome<(Box<dyn Driver>, Dialect)> {
    let driver: Box<dyn Driver> = match (&address.place, address.dialect, access) {
        (Place::File(path), ..) => Box::new(sqlite::connect(path, access).await?),
        (Place::Server(url), Dialect::Postgres, _) => Box::new(postgres::connect(url, address).await?),
        (Place::Server(url), Dialect::MySql, Access::Read) => Box::new(mysql::connect(url, address).await?),
        (Place::Server(url), Dialect::MySql, Access::Write) => Box::new(mysql_writer::connect(url, address).await?),
        _ => return odbc::connect(address),
    };
    Ok((driver, address.dialect))
}

/// The first cell of each row.
pub fn firsts(rows: TextRows) -> impl Iterator<Item = String> {
    rows.into_iter().filter_map(|row| row.into_iter().next().flatten())
}

/// The cells of rows whose columns are all text.
fn texts<R: sqlx::Row>(rows: Vec<R>) -> Outcome<TextRows>
where
    usize: sqlx::ColumnIndex<R>,
    for<'r> String: sqlx::Decode<'r, R::Database>,
{
    rows.iter().map(|row| (0..row.len()).map(|index| Ok(row.try_get_unchecked(index)?)).collect()).collect()
}

/// A prepared statement with `values` bound, for the drivers of sqlx that bind each kind as it is.
macro_rules! prepared {
    ($sql:expr, $values:expr) => {
        $values.cells()?.into_iter().fold(sqlx::query(sqlx::AssertSqlSafe($sql)), |query, cell| match cell {
            crate::bound::Cell::Null => query.bind(None::<String>),
            crate::bound::Cell::Integer(value) => query.bind(value),
            crate::bound::Cell::Floating(value) => query.bind(value),
            crate::bound::Cell::Text(value) => query.bind(value),
            crate::bound::Cell::Bytes(value) => query.bind(value),
        })
    };
}
use prepared;

/// Hands on the rows of a stream, of which `cell` adds one cell to `raw`.
async fn stream<R>(
    mut rows: impl futures::Stream<Item = sqlx::Result<R>> + Unpin,
    query: Query<'_>,
    deliver: Deliver<'_>,
    cell: impl Fn(&R, usize, &mut Raw) -> sqlx::Result<()>,
) -> Outcome<()> {
    let mut raw = Raw::default();
    while let Some(row) = futures::TryStreamExt::try_next(&mut rows).await? {
        query.wanted.iter().try_for_each(|index| cell(&row, *index, &mut raw))?;
        if !raw.end_row(query.rows, deliver) {
            return Ok(());
        }
    }
    deliver(raw.into());
    Ok(())
}
