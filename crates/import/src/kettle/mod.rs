//! Kettle's transformations and Hop's pipelines, whose XML differs mostly in names.

mod conditions;
mod databases;
mod documents;
mod fields;
mod files;
mod flow;
mod graph;
mod rows;
mod values;
mod xml;

use samovar_model::Code;

use self::flow::Flow;
pub use self::graph::convert;
use crate::options::Converted;

pub struct KettleStep {
    /// As Kettle's and Hop's files have them.
    pub names: &'static [&'static str],
    /// The type of the step that it chiefly becomes.
    pub becomes: &'static str,
    /// Whether it takes all its inputs as one, and so its conversion begins with their rows.
    merges: bool,
    convert: fn(&mut Flow) -> Converted<()>,
}

const fn after(
    names: &'static [&'static str],
    becomes: &'static str,
    convert: fn(&mut Flow) -> Converted<()>,
) -> KettleStep {
    KettleStep { names, becomes, merges: true, convert }
}

/// One with no input, or with inputs that have roles.
const fn apart(
    names: &'static [&'static str],
    becomes: &'static str,
    convert: fn(&mut Flow) -> Converted<()>,
) -> KettleStep {
    KettleStep { names, becomes, merges: false, convert }
}

pub fn kettle_steps() -> impl Iterator<Item = &'static KettleStep> {
    [databases::STEPS, files::STEPS, documents::STEPS, fields::STEPS, rows::STEPS].into_iter().flatten()
}

pub const CODES: &[&[&Code]] =
    &[databases::codes::ALL, files::codes::ALL, documents::codes::ALL, fields::codes::ALL, rows::codes::ALL];
