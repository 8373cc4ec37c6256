//! Steps that read and write files.

pub mod codes;
mod csv;
pub mod parquet;
pub mod paths;
mod staged_file;

pub use self::csv::{CsvInput, CsvOutput, Encoder as CsvEncoder};
pub use self::parquet::{ParquetInput, ParquetOutput};
