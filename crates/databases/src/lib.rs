//! Steps that read and write MySQL, MariaDB, PostgreSQL, SQLite, and other databases through ODBC. A step that reads
//! has a read-only session. Those that write to one database share one transaction, which only the engine commits.

mod address;
pub mod aggregate;
pub mod ask;
mod blame;
mod bound;
pub mod browse;
mod catalog;
pub mod codes;
mod conditions;
mod dialect;
mod drivers;
mod read;
mod session;
mod settings;
mod wire;
mod write;

use samovar_step::StepKind;

pub use dialect::Dialect;
pub use read::{TableExists, TableInput, TableJoin, TableLookup};
pub use settings::Sql;
pub use write::{Dimension, ExecuteSql, TableChange, TableOutput};

/// In the palette's order.
pub fn kinds() -> Vec<StepKind> {
    vec![
        StepKind::of::<TableInput>(),
        StepKind::of::<TableLookup>(),
        StepKind::of::<TableJoin>(),
        StepKind::of::<TableExists>(),
        StepKind::of::<TableChange>(),
        StepKind::of::<Dimension>(),
        StepKind::of::<TableOutput>(),
        StepKind::of::<ExecuteSql>(),
    ]
}
