//! The rows of a table's present snapshot.

mod blocks;
mod merge;
mod source;

pub use merge::{Identity, Merged, Orders, Piece, in_order};
