//! Steps that read and write files.

mod bad_rows;
pub mod codes;
mod csv;
pub mod parquet;
pub mod paths;
mod staged_file;

pub use self::bad_rows::BadRowsInput;
pub use self::csv::{CsvInput, CsvOutput, Encoder as CsvEncoder};
pub use self::parquet::{ParquetInput, ParquetOutput};
