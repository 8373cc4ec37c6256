//! The relational steps. Each only plans.

pub mod codes;
mod filter;
mod formula;
mod generate;
mod group;
mod join;
mod log;
mod mask;
mod placeholder;
mod results;
mod rows;
mod select;
mod sequence;
mod sort;
mod sql;
mod time_spans;
mod union;
mod variables;

pub use self::results::{ResultInput, ResultOutput};
pub use self::time_spans::TimeSpans;
pub use self::variables::{GetVariables, SetVariables};
pub use filter::Filter;
pub use formula::Formulas;
pub use generate::GenerateRows;
pub use group::Group;
pub use join::Join;
pub use log::LogRows;
pub use mask::Mask;
pub use placeholder::Placeholder;
pub use rows::TypedRows;
pub use select::Select;
pub use sequence::Sequence;
pub use sort::Sort;
pub use sql::Query;
pub use union::Union;
