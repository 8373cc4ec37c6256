//! Hudi tables. Version 6 is written; versions 5 to 9 are read. What a table is comes from its `.hoodie` folder, and
//! from its catalog only until that exists.

mod avro;
mod bloom;
mod config;
mod log;
mod metadata;
mod options;
mod read;
mod schema;
mod slices;
mod spark;
mod table;
mod timeline;
mod write;

pub use config::{Kind, definition};
pub use options::{Index, Options};
pub use table::Hudi;
pub use write::{HudiWriter, Loading, Operation, sync};

use samovar_model::{Problem, Problems, Result};
use samovar_storage::{Entry, Place};

/// The columns that start every file.
const META: [&str; 5] =
    ["_hoodie_commit_time", "_hoodie_commit_seqno", KEY, "_hoodie_partition_path", "_hoodie_file_name"];
const KEY: &str = "_hoodie_record_key";

/// A row where this column is true deletes its key.
pub const IS_DELETED: &str = "_hoodie_is_deleted";

fn broken(file: &Place, cause: impl std::fmt::Display) -> Problems {
    Problem::because(crate::codes::HUDI_FAILED, cause).file(file).into()
}

fn list(folder: &Place) -> Result<Vec<Entry>> {
    Ok(folder.list().map_err(|cause| folder.cannot_read(cause))?)
}

fn bytes_in(file: &Place) -> Result<bytes::Bytes> {
    Ok(file.read().map_err(|cause| file.cannot_read(cause))?)
}

fn exists(file: &Place) -> Result<bool> {
    Ok(file.exists().map_err(|cause| file.cannot_read(cause))?)
}

fn remove(file: &Place) -> Result<()> {
    Ok(file.remove().map_err(|cause| file.cannot_write(cause))?)
}
