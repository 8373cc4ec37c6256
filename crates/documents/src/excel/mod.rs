//! Spreadsheets. `book` gives a sheet's rows as `cell`s, and `input` finds the table among them.

mod book;
mod cell;
mod input;
mod output;

pub use input::ExcelInput;
pub use output::ExcelOutput;
