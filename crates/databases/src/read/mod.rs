//! The steps that read.

mod decoder;
mod input;
mod join;
mod lookup;
mod ranges;
mod source;
mod ties;
mod window;

pub use input::TableInput;
pub use join::TableJoin;
pub use lookup::{LOOKED_UP, TableLookup};
