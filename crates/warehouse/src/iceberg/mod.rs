//! Iceberg tables. The library reads them and encodes their metadata; the data files and the commit are ours, since it
//! commits only appends.

mod files;
mod io;
mod snapshot;
mod source;
mod table;

pub use files::NewFiles;
pub use table::Iceberg;

fn failed(error: iceberg::Error) -> samovar_model::Problems {
    samovar_model::Problem::because(crate::codes::ICEBERG_FAILED, error).into()
}

fn wait<T>(work: impl Future<Output = iceberg::Result<T>>) -> samovar_model::Result<T> {
    samovar_storage::runtime().map_err(samovar_model::Problem::internal)?.block_on(work).map_err(failed)
}
