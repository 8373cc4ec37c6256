//! One connection, used from one thread at a time. It is always inside a transaction, which dropping it rolls back.

use std::time::Duration;

use arrow::array::RecordBatch;
use samovar_model::{Problem, Problems, Result};
use samovar_step::codes::stopped;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

use crate::address::Address;
use crate::bound::{self, Values};
use crate::codes;
use crate::dialect::Dialect;
use crate::drivers::{self, Access, Column, Deliver, Driver, Failure, Outcome, Query, TextRows};

const CONNECT_SECONDS: u64 = 15;

pub struct Session {
    driver: Box<dyn Driver>,
    runtime: Runtime,
    stop: CancellationToken,
    access: Access,
    pub address: Address,
    /// Behind ODBC it is known only once the database has named itself.
    pub dialect: Dialect,
}

/// Calls the driver, unless the run is stopped first.
macro_rules! call {
    ($session:ident.$function:ident($($argument:expr),*)) => {
        $session.runtime.block_on($session.stop.run_until_cancelled($session.driver.$function($($argument),*))).unwrap_or(Err(Failure::Stopped))
    };
}

impl Session {
    /// For a step that plans.
    pub fn look(address: &Address) -> Result<Self> {
        Self::open(address, Access::Read, &CancellationToken::new()).map_err(|problems| problems.at("connection"))
    }

    pub fn open(address: &Address, access: Access, stop: &CancellationToken) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Problem::internal)?;
        let connect = async {
            tokio::time::timeout(Duration::from_secs(CONNECT_SECONDS), drivers::connect(address, access)).await
        };
        let late = Failure::Other(format!("no answer in {CONNECT_SECONDS} seconds"));
        let connected = runtime.block_on(stop.run_until_cancelled(connect)).ok_or_else(stopped)?.unwrap_or(Err(late));
        let code = if address.dialect == Dialect::Sqlite { codes::CANNOT_OPEN } else { codes::CANNOT_CONNECT };
        let (driver, dialect) = connected.map_err(|cause| address.problem(code, cause))?;
        let mut session = Self { driver, runtime, stop: stop.clone(), access, address: address.clone(), dialect };
        session.begin()?;
        Ok(session)
    }

    pub fn problem(&self, failure: Failure) -> Problems {
        match (failure, self.access) {
            (Failure::Stopped, _) => stopped(),
            (failure, Access::Read) => self.address.problem(codes::DATABASE_FAILED, failure),
            (failure, Access::Write) => self.address.problem(codes::WRITE_FAILED, failure),
        }
    }

    /// Any number of statements.
    pub fn execute(&mut self, sql: &str) -> Result<()> {
        self.try_execute(sql).map_err(|failure| self.problem(failure))
    }

    pub fn try_execute(&mut self, sql: &str) -> Outcome<()> {
        call!(self.execute(sql))
    }

    /// One statement. Gives how many rows it has touched.
    pub fn run(&mut self, sql: &str, values: Values) -> Outcome<u64> {
        call!(self.run(sql, values))
    }

    /// For small results.
    pub fn text_rows(&mut self, sql: &str) -> Result<TextRows> {
        self.bound_text_rows(sql, Values::None).map_err(|failure| self.problem(failure))
    }

    pub fn bound_text_rows(&mut self, sql: &str, values: Values) -> Outcome<TextRows> {
        call!(self.text_rows(sql, values))
    }

    /// The first cell of the first row.
    pub fn text(&mut self, sql: &str) -> Result<Option<String>> {
        Ok(self.text_rows(sql)?.into_iter().flatten().next().flatten())
    }

    /// Prepares `sql`, which also proves that it is one statement.
    pub fn describe(&mut self, sql: &str) -> Result<Vec<Column>> {
        call!(self.describe(sql)).map_err(|failure| self.problem(failure))
    }

    pub fn fetch(&mut self, query: Query, deliver: Deliver) -> Outcome<()> {
        call!(self.fetch(query, deliver))
    }

    /// Sends `data` to the server's own loader.
    pub fn load(&mut self, sql: &str, data: Vec<u8>) -> Outcome<u64> {
        call!(self.load(sql, data))
    }

    /// What only ODBC's catalog functions tell: a row for each table, or for each column of `table`.
    pub fn catalog(&mut self, table: Option<&str>) -> Result<TextRows> {
        call!(self.catalog(table)).map_err(|failure| self.problem(failure))
    }

    pub fn version(&mut self) -> Result<String> {
        call!(self.version()).map_err(|failure| self.problem(failure))
    }

    /// Not even a stop interrupts it.
    pub fn commit(&mut self) -> Result<()> {
        let committed = self.runtime.block_on(self.driver.end(true));
        committed.map_err(|failure| match failure {
            // A deferred constraint has said no, so nothing is in doubt.
            Failure::Rows(_) => self.problem(failure),
            _ => self.address.problem(codes::COMMIT_FAILED, failure),
        })
    }

    /// After a commit.
    pub fn begin(&mut self) -> Result<()> {
        call!(self.begin(self.access)).map_err(|failure| self.problem(failure))
    }

    /// Rolls back, and begins again.
    pub fn restart(&mut self) -> Result<()> {
        call!(self.end(false)).map_err(|failure| self.problem(failure))?;
        self.begin()
    }

    /// All of `work`, or if it fails none.
    pub fn atomically<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        // There each query is a transaction of its own.
        if self.dialect == Dialect::MySql && self.access == Access::Read {
            return work(self);
        }
        let [set, undo, free] = self.dialect.savepoint();
        let execute = |session: &mut Self, sql: Option<&str>| {
            let done = sql.map_or(Ok(()), |sql| call!(session.execute(sql)));
            done.map_err(|failure| if let Failure::Rows(cause) = failure { Failure::Other(cause) } else { failure })
        };
        execute(self, set)?;
        let done = work(self);
        match &done {
            Ok(_) => execute(self, free)?,
            // The failure may have taken the whole transaction with it, as SQLite's `raise(rollback)` does.
            Err(Failure::Rows(cause) | Failure::Refused(cause)) => {
                execute(self, undo).and_then(|()| execute(self, free)).map_err(|failure| match failure {
                    Failure::Other(_) => Failure::Other(cause.clone()),
                    failure => failure,
                })?
            }
            Err(_) => {}
        }
        done
    }

    /// Rows as this session must be given them.
    pub fn localized(&self, rows: &RecordBatch) -> Result<RecordBatch> {
        bound::batch(
            rows.columns().iter().map(|column| bound::shifted(column, self.offset())).collect(),
            rows.num_rows(),
        )
    }

    /// The seconds by which a session that spells instants without their offset is ahead of UTC.
    pub fn offset(&self) -> Option<i32> {
        self.driver.offset()
    }
}
