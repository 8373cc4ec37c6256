//! Runs a workflow: its actions, loops and their ledger. Also the history of all runs, and schedules.

mod action;
mod actions;
mod check;
mod child;
pub mod codes;
pub mod cron;
mod flow;
mod graph;
pub mod history;
mod job;
pub mod ledger;
mod perform;
pub mod scheduler;
pub mod steps;
mod tables;

pub use self::tables::tables;
pub use action::{ActionCategory, ActionKind};
pub use actions::built_in::aggregate::{ItemPlan, plan as aggregate_plan};
pub use actions::kinds;
pub use check::check;
pub use job::{Job, Launch};
pub use perform::Rerun;
