//! Hive tables: on a cluster, or embedded in the project as `warehouse/<database>.db/<table>/<key>=<value>/`. Only
//! their catalog and their storage differ.

pub mod browse;
pub mod catalog;
pub mod codes;
mod ddl;
mod hudi;
mod iceberg;
mod input;
mod partition;
pub mod query;
mod remote;
pub mod table;
mod text;
mod write;

pub use input::HiveInput;
pub use samovar_hive::{Cluster, Engine};
pub use write::HiveOutput;
