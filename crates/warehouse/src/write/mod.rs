//! `hive-output`.

mod arrange;
mod closing;
mod create;
mod encoding;
mod handover;
mod keeper;
mod load;
mod of_hudi;
mod of_spark;
mod output;
mod remote;
mod sink;
mod spark_load;
mod writer;

pub(crate) use create::{defined, refuse};
pub(crate) use load::{Replacing, Target, each};
pub use output::HiveOutput;
