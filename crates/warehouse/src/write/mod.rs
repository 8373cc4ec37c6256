//! `hive-output`.

mod closing;
mod create;
mod encoding;
mod keeper;
mod load;
mod of_hudi;
mod output;
mod sink;
mod writer;

pub(crate) use create::{defined, refuse};
pub(crate) use load::{Replacing, Target, each};
pub use output::HiveOutput;
