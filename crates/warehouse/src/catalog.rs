//! What a metastore would hold: one JSON file for each table, under `warehouse/_catalog`. A table exists when that
//! file does, and its partitions are its folders.

use std::fs;
use std::path::{Path, PathBuf};

use samovar_files::parquet::Compression;
use samovar_model::project::Project;
use samovar_model::{Problem, Result, names};
use samovar_step::types::FieldType;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::codes;

const VERSION: u64 = 1;
const MAX_NAME_BYTES: usize = 120;

pub const FOLDER: &str = "warehouse";

/// In lower case, as Hive keeps names.
#[derive(Clone, Debug, PartialEq)]
pub struct TableName {
    pub database: String,
    pub table: String,
}

impl TableName {
    /// A name without a database is in `default`.
    pub fn parse(text: &str) -> Result<Self> {
        let lower = text.trim().to_lowercase();
        let (database, table) = lower.split_once('.').unwrap_or(("default", &lower));
        // Hive does not see files that start with `_`, and ours start with the table's name.
        let is_valid = |name: &&str| names::is_word(name) && !name.starts_with('_') && name.len() <= MAX_NAME_BYTES;
        if ![database, table].iter().all(is_valid) {
            return Err(Problem::new(codes::BAD_TABLE_NAME).arg("name", text).into());
        }
        Ok(Self { database: database.to_owned(), table: table.to_owned() })
    }

    pub fn folder(&self, project: &Project) -> PathBuf {
        project.root.join(FOLDER).join(format!("{}.db", self.database)).join(&self.table)
    }

    pub fn definition_file(&self, project: &Project) -> PathBuf {
        catalog_folder(project).join(format!("{self}.json"))
    }

    /// The problem `code`, with the nearest table that exists.
    pub fn unknown(&self, code: &'static samovar_model::Code, project: &Project) -> Problem {
        let known: Vec<_> = tables(project).iter().map(Self::to_string).collect();
        names::unknown(code, &self.to_string(), known.iter().map(String::as_str))
    }
}

impl std::fmt::Display for TableName {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}.{}", self.database, self.table)
    }
}

fn catalog_folder(project: &Project) -> PathBuf {
    project.root.join(FOLDER).join("_catalog")
}

pub fn tables(project: &Project) -> Vec<TableName> {
    let files = fs::read_dir(catalog_folder(project)).into_iter().flatten().flatten();
    let mut tables: Vec<_> =
        files.filter_map(|file| TableName::parse(file.file_name().to_str()?.strip_suffix(".json")?).ok()).collect();
    tables.sort_by_key(TableName::to_string);
    tables
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Parquet files.
    #[default]
    Parquet,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: FieldType,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    version: u64,
    pub format: Format,
    pub compression: Compression,
    pub columns: Vec<Column>,
    pub partitions: Vec<Column>,
}

impl Table {
    pub fn new(format: Format, compression: Compression, columns: Vec<Column>, partitions: Vec<Column>) -> Self {
        Self { version: VERSION, format, compression, columns, partitions }
    }

    pub fn read(name: &TableName, project: &Project) -> Result<Option<Self>> {
        let file = name.definition_file(project);
        let bad = |cause: String| Problem::because(codes::BAD_CATALOG, cause).file(project.shown(&file));
        let table: Self = match fs::read(&file) {
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(None),
            read => serde_json::from_slice(&read.map_err(|cause| Problem::cannot_read(&file, cause))?)
                .map_err(|cause| bad(cause.to_string()))?,
        };
        if table.version != VERSION {
            return Err(bad(format!("it has version {}", table.version)).into());
        }
        Ok(Some(table))
    }

    /// Durably.
    pub fn write(&self, path: &Path) -> std::io::Result<()> {
        fs::write(path, serde_json::to_string_pretty(self)? + "\n")?;
        fs::File::options().append(true).open(path)?.sync_all()
    }
}

/// A folder's entries in order, without those that Hive ignores. A missing folder has none.
pub fn visible(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries
            .and_then(Iterator::collect::<Result<Vec<_>, _>>)
            .map_err(|cause| Problem::cannot_read(folder, cause))?,
    };
    let is_visible = |entry: &&fs::DirEntry| !entry.file_name().to_string_lossy().starts_with(['.', '_']);
    let mut paths: Vec<_> = entries.iter().filter(is_visible).map(fs::DirEntry::path).collect();
    paths.sort();
    Ok(paths)
}
