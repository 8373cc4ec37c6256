//! Parquet. The `parquet` crate reads, and writes the file's structure; the pages of flat columns are encoded here,
//! a whole array at a time.

mod column;
mod input;
mod int96;
mod output;
mod pages;
mod schema;
mod source;
mod writer;

pub use input::ParquetInput;
pub use output::ParquetOutput;
pub use pages::Compression;
pub use schema::decimal_bytes;
pub use source::{Parquet, fields_of, footer};
pub use writer::{ParquetOptions, ParquetWriter};
