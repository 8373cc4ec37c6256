//! What a step is made of: the traits it implements, field types, conversions and formulas.

pub mod codes;
pub mod convert;
pub mod declared;
pub mod formula;
pub mod jobs;
pub mod kind;
pub mod mapping;
pub mod operator;
pub mod plan;
pub mod progress;
pub mod rows;
pub mod runner;
pub mod sink;
pub mod source;
pub mod spark;
pub mod target;
pub mod turns;
pub mod types;

pub use formula::Formula;
pub use kind::{Category, Inputs, Step, StepKind};
pub use plan::{Plan, PlanContext};
pub use rows::{FieldName, Rows};
