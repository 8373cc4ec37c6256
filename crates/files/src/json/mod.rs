//! JSON files. `cutter` finds where each row's value ends, and [`crate::messages`] decodes it.

mod cutter;
mod encoder;
mod input;
mod output;
mod spark;

pub use cutter::Cutter;
pub use encoder::Encoder;
pub use input::JsonInput;
pub use output::JsonOutput;
