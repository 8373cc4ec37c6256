//! The steps that list, read and write files of text.

pub mod codes;
pub mod text;

use super::{KettleStep, after, apart};

pub const STEPS: &[KettleStep] =
    &[apart(&["CsvInput"], "csv-input", text::csv_input), after(&["TextFileOutput"], "csv-output", text::text_output)];
