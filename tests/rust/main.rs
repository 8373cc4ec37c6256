//! The one Rust test binary, since each takes seconds to link.

#![allow(clippy::unwrap_used, clippy::panic)]

mod cases;
mod commits;
mod documents;
mod editing;
mod formulas;
mod fuzz;
mod harness;
mod random_files;
mod random_graphs;
mod random_keys;
mod random_scripts;
mod texts;
mod values;
