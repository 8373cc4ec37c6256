//! Steps for spreadsheets, XML, JSON paths and the web.

pub mod codes;

use samovar_step::StepKind;

/// In the palette's order.
pub fn kinds() -> Vec<StepKind> {
    vec![]
}
