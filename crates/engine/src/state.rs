//! `.samovar/state.db`: the journal of unfinished runs, and the progress of finished ones. Whoever writes to it holds
//! the project's lock.

use std::fs::{self, File};
use std::path::PathBuf;

use samovar_model::project::Project;
use samovar_model::{Problem, Problems, Result};
pub use samovar_step::turns::{locked, open_lock};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection, SqliteJournalMode, SqliteSynchronous};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection};

use crate::{codes, threads};

/// Each takes the tables from one version to the next. The version is SQLite's `user_version`. Runs that start
/// together may each do it.
const MIGRATIONS: [&str; 2] = [
    "create table if not exists journal (run text primary key, entry text not null)",
    "create table if not exists progress (key text primary key, document text not null, source text not null, record text not null);
     create index if not exists progress_by_document on progress (document);
     create index if not exists progress_by_source on progress (source)",
];

/// A statement and its values.
pub type Statement = (&'static str, Vec<String>);

pub struct State {
    /// Taken only to be closed.
    connection: Option<SqliteConnection>,
    pub root: PathBuf,
    pub runs: PathBuf,
    file: PathBuf,
}

pub fn runs_folder(project: &Project) -> PathBuf {
    project.state_folder().join("runs")
}

/// Makes `.samovar`, and keeps it out of git.
pub fn make_state_folder(project: &Project) -> Result<PathBuf> {
    let (folder, ignore) = (project.state_folder(), project.state_folder().join(".gitignore"));
    let made =
        if ignore.exists() { Ok(()) } else { fs::create_dir_all(&folder).and_then(|()| fs::write(ignore, "*\n")) };
    made.map_err(|cause| Problem::cannot_write(&folder, cause))?;
    Ok(folder)
}

/// Waits for the project's turn, which lasts until the file is dropped.
pub fn lock_project(project: &Project) -> Result<File> {
    let folder = make_state_folder(project)?;
    locked(&folder.join("lock")).map_err(|cause| Problem::cannot_write(&folder, cause).into())
}

impl State {
    /// Makes it, or brings it up to date.
    pub fn open(project: &Project) -> Result<Self> {
        let (mut state, version) = Self::connect(project)?;
        for (done, migration) in MIGRATIONS.iter().enumerate().skip(version) {
            let sql = format!("begin immediate; {migration}; pragma user_version = {}; commit", done + 1);
            state.call(async |connection| sqlx::raw_sql(AssertSqlSafe(sql)).execute(connection).await)?;
        }
        Ok(state)
    }

    /// Only to read progress, without the lock. `None` if there can be none yet.
    pub fn look(project: &Project) -> Result<Option<Self>> {
        let found = Self::file(project).exists().then(|| Self::connect(project)).transpose()?;
        Ok(found.filter(|(_, version)| *version >= 2).map(|(state, _)| state))
    }

    fn file(project: &Project) -> PathBuf {
        project.state_folder().join("state.db")
    }

    fn connect(project: &Project) -> Result<(Self, usize)> {
        let mut state = Self {
            connection: None,
            root: project.root.clone(),
            runs: runs_folder(project),
            file: Self::file(project),
        };
        // Not WAL, which does not work on a network drive.
        let options = SqliteConnectOptions::new()
            .filename(&state.file)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Persist)
            .synchronous(SqliteSynchronous::Full)
            .disable_statement_logging();
        state.connection =
            Some(threads::block_on(async { options.connect().await.map_err(|cause| state.unusable(cause)) })?);
        let version: u32 =
            state.call(async |connection| sqlx::query_scalar("pragma user_version").fetch_one(connection).await)?;
        if version as usize > MIGRATIONS.len() {
            return Err(state.unusable("a later version of Samovar wrote it"));
        }
        Ok((state, version as usize))
    }

    fn unusable(&self, cause: impl std::fmt::Display) -> Problems {
        Problem::because(codes::STATE_UNUSABLE, cause).arg("path", self.file.display()).into()
    }

    fn call<T>(&mut self, work: impl AsyncFnOnce(&mut SqliteConnection) -> sqlx::Result<T>) -> Result<T> {
        let connection = self.connection.as_mut().ok_or_else(|| Problem::internal("the run state is closed"))?;
        threads::block_on(async { Ok(work(connection).await) })?.map_err(|cause| self.unusable(cause))
    }

    /// The values of a query whose one column is JSON.
    pub fn read<T: DeserializeOwned>(&mut self, sql: &'static str, key: &str) -> Result<Vec<T>> {
        let texts: Vec<String> =
            self.call(async |connection| sqlx::query_scalar(sql).bind(key).fetch_all(connection).await)?;
        texts.iter().map(|text| serde_json::from_str(text).map_err(|cause| self.unusable(cause))).collect()
    }

    /// All of the statements, or none.
    pub fn write(&mut self, statements: Vec<Statement>) -> Result<()> {
        self.call(async |connection| {
            let mut transaction = connection.begin().await?;
            for (sql, values) in statements {
                values
                    .into_iter()
                    .fold(sqlx::query(sql), |query, value| query.bind(value))
                    .execute(&mut *transaction)
                    .await?;
            }
            transaction.commit().await
        })
    }
}

pub fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|cause| Problem::internal(cause).into())
}

impl Drop for State {
    fn drop(&mut self) {
        // Every statement has been committed, so a failure here loses nothing.
        self.connection.take().map(|connection| threads::block_on(async { Ok(connection.close().await) }));
    }
}
