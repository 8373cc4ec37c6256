//! The steps that make or change the fields of each row.

mod calculator;
pub mod codes;
mod counters;
mod edits;
mod expressions;
mod java;
mod joined;
mod masks;
mod script;
mod select;
pub mod sources;
mod spreadsheet;
mod structure;
pub mod system;
mod texts;

use super::flow::Flow;
use super::{KettleStep, after, apart};

pub const STEPS: &[KettleStep] = &[
    apart(&["DataGrid"], "rows", sources::grid),
    apart(&["RowGenerator"], "generate-rows", sources::generator),
    apart(&["GetVariable"], "formula", sources::variables),
    apart(&["SystemInfo"], "formula", system::convert),
    apart(&["RandomValue"], "formula", sources::random),
    apart(&["RowsFromResult"], "result-input", sources::result),
    after(&["SelectValues"], "select", select::convert),
    after(&["StepMetastructure", "TransformMetaStructure"], "sql", structure::convert),
    after(&["Constant"], "formula", edits::constants),
    after(&["SetValueConstant"], "formula", edits::set_constant),
    after(&["SetValueField"], "formula", edits::set_field),
    after(&["IfNull"], "formula", edits::if_null),
    after(&["NullIf"], "formula", edits::null_if),
    after(&["Coalesce"], "formula", edits::coalesce),
    after(&["ValueMapper"], "formula", edits::mapper),
    after(&["NumberRange"], "formula", edits::range),
    after(&["Sequence"], "sequence", counters::sequence),
    after(&["FieldsChangeSequence"], "sql", counters::within_runs),
    after(&["RepeatFields"], "sql", counters::repeat),
    after(&["ScriptValueMod"], "script", script::convert),
    after(&["Calculator"], "formula", calculator::convert),
    after(&["Formula"], "formula", spreadsheet::convert),
    after(&["Janino"], "formula", java::fields),
    after(&["JavaFilter"], "filter", java::filter),
    after(&["ReplaceString"], "formula", texts::replace),
    after(&["StringCut"], "formula", texts::cut),
    after(&["StringOperations"], "formula", texts::operations),
    after(&["FieldSplitter"], "formula", texts::split),
    after(&["RegexEval"], "formula", texts::groups),
    after(&["ConcatFields"], "formula", joined::concat),
    after(&["CheckSum"], "formula", joined::checksum),
];

/// Some of Hop's steps have kept Kettle's names and tags, but not its rules.
fn is_hop(flow: &Flow) -> bool {
    !flow.servers.root.all("transform").is_empty()
}
