//! JavaScript on boa, with the functions that Kettle's scripts know. A script reaches no file and no network, and runs
//! on a thread of its own, which a stop or its time limit ends.

pub mod action;
mod analysis;
pub mod codes;
mod direct;
mod interpreter;
mod library;
mod program;
mod rows;
mod step;
mod values;

pub use analysis::free_names;
pub use step::Script;
