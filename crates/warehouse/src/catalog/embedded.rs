//! What a metastore would hold: one JSON file for each table, under `warehouse/_catalog`. A table exists when that
//! file does, and its partitions are its folders.

use std::fs;
use std::path::PathBuf;

use samovar_model::project::Project;
use samovar_model::{Problem, Result};

use crate::codes;
use crate::table::{Table, TableName, VERSION};

pub const FOLDER: &str = "warehouse";

pub fn folder(name: &TableName, project: &Project) -> PathBuf {
    project.root.join(FOLDER).join(format!("{}.db", name.database)).join(&name.table)
}

pub fn definition_file(name: &TableName, project: &Project) -> PathBuf {
    catalog_folder(project).join(format!("{name}.json"))
}

fn catalog_folder(project: &Project) -> PathBuf {
    project.root.join(FOLDER).join("_catalog")
}

pub fn tables(project: &Project) -> Vec<TableName> {
    let files = fs::read_dir(catalog_folder(project)).into_iter().flatten().flatten();
    let mut tables: Vec<_> =
        files.filter_map(|file| TableName::parse(file.file_name().to_str()?.strip_suffix(".json")?, "").ok()).collect();
    tables.sort_by_key(TableName::to_string);
    tables
}

pub fn read(name: &TableName, project: &Project) -> Result<Option<Table>> {
    let file = definition_file(name, project);
    let bad = |cause: String| Problem::because(codes::BAD_CATALOG, cause).file(project.shown(&file));
    let table: Table = match fs::read(&file) {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(None),
        read => serde_json::from_slice(&read.map_err(|cause| Problem::cannot_read(&file, cause))?)
            .map_err(|cause| bad(cause.to_string()))?,
    };
    if table.version != VERSION {
        return Err(bad(format!("it has version {}", table.version)).into());
    }
    Ok(Some(table))
}

pub fn spelled(table: &Table) -> Result<String> {
    Ok(serde_json::to_string_pretty(table).map_err(Problem::internal)? + "\n")
}
