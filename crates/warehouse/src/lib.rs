//! Hive tables in the embedded warehouse: `warehouse/<database>.db/<table>/<key>=<value>/`, with no server.

pub mod catalog;
pub mod codes;
mod input;
mod output;
mod partition;
mod writer;

pub use input::HiveInput;
pub use output::HiveOutput;
