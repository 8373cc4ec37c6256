//! ORC. `orc-rust` reads it; its writer lacks decimals and nested types, so the writer is ours.

mod column;
mod dictionary;
mod fractions;
mod opened;
mod runs;
mod source;
mod statistics;
mod steps;
mod stream;
mod writer;

pub use source::Orc;
pub use steps::{OrcInput, OrcOutput};
pub use stream::Compression;
pub use writer::{OrcOptions, OrcWriter};
