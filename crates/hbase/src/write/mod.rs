//! Sorted rows become pieces of HFiles, each within one region, which the commit hands over. All cells of a load have
//! one timestamp, so handing a piece over twice changes nothing.

mod hfile;
mod load;
mod output;
mod pieces;
mod puts;
mod writer;

pub use output::HbaseOutput;
