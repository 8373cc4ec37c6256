//! Files as Spark reads and writes them, in a run there. Each goes through a temporary view, so nothing is left in a
//! catalog. Where our own reader or writer makes a bad row, the statement fails.

mod read;
mod values;
mod write;

pub(crate) use read::{Typed, lines, typed};
pub use read::{decoded, reach, view, view_of_lines};
pub use values::{Clock, literal};
pub(crate) use write::OneFile;
pub use write::{Format, Writing};
