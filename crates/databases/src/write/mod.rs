//! The steps that write.

mod bulk;
mod execute;
mod fit;
mod load;
mod narrow;
mod output;
mod receipts;
mod statements;
mod turns;
mod writer;

pub use execute::ExecuteSql;
pub use output::TableOutput;
