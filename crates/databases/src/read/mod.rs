//! The steps that read.

mod decoder;
mod exists;
mod input;
mod join;
mod lookup;
mod ranges;
mod search;
mod source;
mod spark;
mod ties;
mod window;

pub use exists::TableExists;
pub use input::TableInput;
pub use join::TableJoin;
pub use lookup::{LOOKED_UP, TableLookup};
