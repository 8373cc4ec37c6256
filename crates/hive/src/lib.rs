//! Clients of Hive's metastore and of HiveServer2, which Spark's Thrift Server speaks too. They block.

mod cluster;
pub mod codes;
mod discovery;
mod kerberos;
mod metastore;
pub mod script;
mod server;
mod transport;
mod url;
pub mod wire;

pub use cluster::{Cluster, Engine};
pub use metastore::Metastore;
pub use server::{Operation, ResultColumn, Results, Session};
