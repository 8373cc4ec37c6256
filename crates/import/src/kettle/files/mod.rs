//! The steps that list, read and write files of text.

pub mod codes;
pub mod columns;
mod inputs;
mod listings;
mod output;
pub mod places;

use super::{KettleStep, after, apart};

pub const STEPS: &[KettleStep] = &[
    apart(&["CsvInput"], "text-input", inputs::csv),
    apart(&["TextFileInput", "TextFileInput2", "OldTextFileInput"], "text-input", inputs::text),
    apart(&["FixedInput"], "text-input", inputs::fixed),
    after(&["TextFileOutput", "TextFileOutputLegacy"], "text-output", output::text),
    apart(&["GetFileNames"], "file-list", listings::files),
    apart(&["GetSubFolders"], "file-list", listings::folders),
    apart(&["FileExists"], "file-list", listings::exists),
    apart(&["GetFilesRowsCount"], "file-list", listings::count),
    apart(&["LoadFileInput"], "file-content", listings::content),
    apart(&["PropertyInput"], "properties-input", listings::properties),
];
