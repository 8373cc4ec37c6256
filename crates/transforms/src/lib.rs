//! The relational steps. Each only plans.

pub mod codes;
mod filter;
mod formula;
mod group;
mod join;
mod rows;
mod select;
mod sort;
mod sql;
mod union;

pub use filter::Filter;
pub use formula::Formulas;
pub use group::Group;
pub use join::Join;
pub use rows::TypedRows;
pub use select::Select;
pub use sort::Sort;
pub use sql::Query;
pub use union::Union;
