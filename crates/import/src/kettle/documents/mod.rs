//! The steps for spreadsheets, JSON, XML and the web.

pub mod codes;

use super::KettleStep;

pub const STEPS: &[KettleStep] = &[];
