//! The steps that work with a database.

pub mod codes;
mod description;
pub mod servers;
mod surroundings;
pub mod tables;

use super::{KettleStep, after, apart};

pub const STEPS: &[KettleStep] = &[
    apart(&["TableInput"], "table-input", tables::input),
    after(&["TableOutput"], "table-output", tables::output),
    after(&["InsertUpdate"], "table-output", tables::upsert),
    after(&["Update"], "table-output", tables::update),
    after(&["Delete"], "table-output", tables::delete),
    after(&["DBLookup"], "table-lookup", tables::lookup),
];
