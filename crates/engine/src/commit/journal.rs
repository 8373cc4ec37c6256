//! The record of unfinished runs, in `.samovar/state.db`. Paths inside the project are stored from its folder, so
//! that a copied project never touches the original.

use std::path::{Path, PathBuf};

use samovar_model::project::Project;
use samovar_model::{Problem, Problems, Result};
use samovar_step::sink::Change;
use serde::{Deserialize, Serialize};
use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection};

use crate::{codes, threads};

/// The version of the tables below, kept in SQLite's `user_version`.
const VERSION: i64 = 1;
const TABLES: &str =
    "begin; create table journal (run text primary key, entry text not null); pragma user_version = 1; commit";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Entry {
    pub staging: Vec<PathBuf>,
    /// Empty until every sink has prepared. From the moment that they are stored, the commit will happen.
    pub changes: Vec<Change>,
}

impl Entry {
    fn with_paths(mut self, change: impl Fn(&Path) -> PathBuf) -> Self {
        let moved = self.changes.iter_mut().flat_map(|moved| [&mut moved.from, &mut moved.to]);
        self.staging.iter_mut().chain(moved).for_each(|path| *path = change(path));
        self
    }
}

pub struct Journal {
    connection: SqliteConnection,
    root: PathBuf,
    file: PathBuf,
}

fn unusable(file: &Path, cause: impl std::fmt::Display) -> Problems {
    Problem::because(codes::STATE_UNUSABLE, cause).arg("path", file.display()).into()
}

impl Journal {
    /// The caller holds the project's lock.
    pub fn open(project: &Project) -> Result<Self> {
        let file = project.state_folder().join("state.db");
        // Not WAL, which does not work on a network drive.
        let options = SqliteConnectOptions::new()
            .filename(&file)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Persist)
            .synchronous(SqliteSynchronous::Full)
            .disable_statement_logging();
        let open = async {
            let mut connection = options.connect().await?;
            let version: i64 = sqlx::query_scalar("pragma user_version").fetch_one(&mut connection).await?;
            if version == 0 {
                sqlx::raw_sql(TABLES).execute(&mut connection).await?;
            }
            Ok::<_, sqlx::Error>((connection, version))
        };
        let (connection, version) = threads::block_on(async { open.await.map_err(|cause| unusable(&file, cause)) })?;
        if version > VERSION {
            return Err(unusable(&file, "a later version of Samovar wrote it"));
        }
        Ok(Self { connection, root: project.root.clone(), file })
    }

    pub fn read(&mut self, run: &str) -> Result<Entry> {
        let query = sqlx::query_scalar::<_, String>("select entry from journal where run = ?").bind(run);
        let text = threads::block_on(async {
            query.fetch_optional(&mut self.connection).await.map_err(|cause| unusable(&self.file, cause))
        })?;
        let entry: Option<Entry> =
            text.map(|text| serde_json::from_str(&text)).transpose().map_err(|cause| unusable(&self.file, cause))?;
        Ok(entry.unwrap_or_default().with_paths(|path| self.root.join(path)))
    }

    pub fn write(&mut self, run: &str, entry: &Entry) -> Result<()> {
        let entry = entry.clone().with_paths(|path| path.strip_prefix(&self.root).unwrap_or(path).to_owned());
        let text = serde_json::to_string(&entry).map_err(|cause| unusable(&self.file, cause))?;
        self.execute(sqlx::query("replace into journal (run, entry) values (?, ?)").bind(run).bind(text))
    }

    pub fn remove(&mut self, run: &str) -> Result<()> {
        self.execute(sqlx::query("delete from journal where run = ?").bind(run))
    }

    fn execute(&mut self, query: sqlx::query::Query<'_, sqlx::Sqlite, sqlx::sqlite::SqliteArguments>) -> Result<()> {
        threads::block_on(async {
            query.execute(&mut self.connection).await.map(drop).map_err(|cause| unusable(&self.file, cause))
        })
    }

    pub fn close(self) {
        // Every statement has been committed, so a failure here loses nothing.
        let _ = threads::block_on(async { Ok(self.connection.close().await) });
    }
}
