//! Kettle's transformations and jobs, and Hop's pipelines and workflows, whose XML differs mostly in names.

mod conditions;
mod copies;
mod databases;
mod documents;
mod error_hops;
mod fields;
mod file;
mod files;
mod flow;
mod graph;
mod jobs;
mod links;
mod nesting;
mod rows;
mod values;
mod xml;

use samovar_model::{Code, Problem};

pub use self::file::convert;
use self::flow::Flow;
pub use self::jobs::JOB_ENTRIES;
use self::xml::Xml;
pub use self::xml::decoded;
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
    [databases::STEPS, files::STEPS, documents::STEPS, fields::STEPS, rows::STEPS, nesting::STEPS].into_iter().flatten()
}

impl KettleStep {
    fn of(xml: Xml) -> Converted<&'static Self> {
        let kind = xml.text("type");
        let known = kettle_steps().find(|known| known.names.iter().any(|name| name.eq_ignore_ascii_case(kind)));
        known.ok_or_else(|| Problem::new(crate::codes::PLUGIN_LACKING).arg("name", kind))
    }
}

pub const CODES: &[&[&Code]] = &[
    databases::codes::ALL,
    files::codes::ALL,
    documents::codes::ALL,
    fields::codes::ALL,
    rows::codes::ALL,
    jobs::codes::ALL,
];
