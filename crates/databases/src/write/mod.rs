//! The steps that write.

mod bulk;
mod change;
mod dimension;
mod execute;
mod fit;
mod load;
mod members;
mod narrow;
mod output;
mod passing;
mod receipts;
mod single;
mod statements;
mod turns;
mod writer;

pub use change::TableChange;
pub use dimension::Dimension;
pub use execute::ExecuteSql;
pub use output::TableOutput;
