//! Checks and runs a pipeline. The engine knows no step by name.

mod bad_rows;
mod check;
pub mod codes;
mod commit;
mod execute;
mod lineage;
mod meters;
mod query;
mod queues;
mod rowwise;
mod run;
mod spill;
mod stage;
mod threads;
mod wiring;

pub use check::{Context, Outline, outline};
pub use commit::recover;
pub use run::{Options, Previewed, Run};
