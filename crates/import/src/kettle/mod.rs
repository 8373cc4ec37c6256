//! Kettle's transformations and Hop's pipelines, whose XML differs mostly in names.

mod calculator;
mod conditions;
mod databases;
mod fields;
mod files;
mod flow;
mod graph;
mod groups;
mod joins;
mod routes;
mod servers;
mod sources;
mod texts;
mod values;
mod xml;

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

pub const KETTLE_STEPS: &[KettleStep] = &[
    apart(&["TableInput"], "table-input", databases::input),
    after(&["TableOutput"], "table-output", databases::output),
    after(&["InsertUpdate"], "table-output", databases::upsert),
    after(&["Update"], "table-output", databases::update),
    after(&["Delete"], "table-output", databases::delete),
    after(&["DBLookup"], "table-lookup", databases::lookup),
    apart(&["CsvInput"], "csv-input", files::csv_input),
    after(&["TextFileOutput"], "csv-output", files::text_output),
    apart(&["DataGrid"], "rows", sources::grid),
    apart(&["RowGenerator"], "generate-rows", sources::generator),
    apart(&["GetVariable"], "formula", sources::variables),
    apart(&["SystemInfo"], "formula", sources::system),
    apart(&["RowsFromResult"], "result-input", sources::result),
    after(&["SelectValues"], "select", fields::select),
    after(&["Constant"], "formula", fields::constants),
    after(&["SetValueConstant"], "formula", fields::set_constant),
    after(&["SetValueField"], "formula", fields::set_field),
    after(&["IfNull"], "formula", fields::if_null),
    after(&["NullIf"], "formula", fields::null_if),
    after(&["ValueMapper"], "formula", fields::mapper),
    after(&["NumberRange"], "formula", fields::range),
    after(&["Sequence"], "sequence", fields::sequence),
    after(&["ScriptValueMod"], "script", fields::script),
    after(&["Calculator"], "formula", calculator::convert),
    after(&["ReplaceString"], "formula", texts::replace),
    after(&["StringCut"], "formula", texts::cut),
    after(&["StringOperations"], "formula", texts::operations),
    after(&["FieldSplitter"], "formula", texts::split),
    after(&["SortRows"], "sort", groups::sort),
    after(&["GroupBy"], "group", groups::of_runs),
    after(&["MemoryGroupBy"], "group", groups::of_all),
    after(&["Unique"], "sql", groups::unique),
    after(&["UniqueRowsByHashSet"], "sql", groups::unique_of_all),
    after(&["AnalyticQuery"], "sql", groups::analytic),
    after(&["Normaliser"], "sql", groups::normalise),
    apart(&["MergeJoin"], "sql", joins::merge),
    apart(&["JoinRows"], "sql", joins::cross),
    apart(&["StreamLookup"], "sql", joins::lookup),
    apart(&["Append"], "union", joins::append),
    after(&["FilterRows"], "filter", routes::filter),
    after(&["SwitchCase"], "filter", routes::switch),
    after(&["Dummy"], "select", |_| Ok(())),
    after(&["WriteToLog"], "log-rows", routes::log),
    after(&["RowsToResult"], "result-output", routes::result),
    after(&["SetVariable"], "set-variables", routes::variables),
];
