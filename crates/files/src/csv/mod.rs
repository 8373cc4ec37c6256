//! Delimited text. Reading goes from `bytes` through `chunks` and `scan` to `records`, and then `decode` makes columns
//! of the types that `layout` and `infer` have found.

pub(crate) mod bytes;
pub(crate) mod chunks;
mod decode;
pub(crate) mod dialect;
pub(crate) mod infer;
mod input;
mod layout;
mod output;
pub(crate) mod records;
mod scan;
mod spark;

pub use bytes::open as decode_text;
pub(crate) use dialect::{comma, double_quote, output_encoding};
pub use dialect::{encoding, spelled_out};
pub use input::CsvInput;
pub use output::{CsvOutput, Encoder, utf8};
