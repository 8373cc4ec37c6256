//! A load of a Hudi table. Its rows are spooled; then, in the table's turn, its files are staged; and the commit only
//! moves them and writes the timeline. So an instant is pending for a moment, however long the load.

mod commit;
mod files;
mod index;
mod keys;
mod plan;
mod rollback;
mod spool;
mod stage;
mod sync;
mod upkeep;
mod writer;

pub use plan::{Loading, Operation};
pub use sync::sync;
pub use writer::HudiWriter;
