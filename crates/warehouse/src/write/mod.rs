//! `hive-output`.

mod closing;
mod create;
mod encoding;
mod load;
mod output;
mod sink;
mod writer;

pub(crate) use create::{defined, refuse};
pub(crate) use load::{Replacing, Target, each};
pub use output::HiveOutput;
