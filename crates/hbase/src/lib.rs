//! HBase by its own protocols: scans, statistics, and loads of HFiles that are written here.

mod address;
mod client;
pub mod codes;
mod columns;
mod input;
mod messages;
mod rpc;
mod scanner;
mod statistics;
mod values;
mod write;

pub use address::Hbase;
pub use input::HbaseInput;
pub use statistics::HbaseStatistics;
pub use write::HbaseOutput;
