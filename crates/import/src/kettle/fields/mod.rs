//! The steps that make or change the fields of each row.

pub mod calculator;
pub mod codes;
pub mod edits;
mod masks;
pub mod sources;
pub mod texts;

use super::{KettleStep, after, apart};

pub const STEPS: &[KettleStep] = &[
    apart(&["DataGrid"], "rows", sources::grid),
    apart(&["RowGenerator"], "generate-rows", sources::generator),
    apart(&["GetVariable"], "formula", sources::variables),
    apart(&["SystemInfo"], "formula", sources::system),
    apart(&["RowsFromResult"], "result-input", sources::result),
    after(&["SelectValues"], "select", edits::select),
    after(&["Constant"], "formula", edits::constants),
    after(&["SetValueConstant"], "formula", edits::set_constant),
    after(&["SetValueField"], "formula", edits::set_field),
    after(&["IfNull"], "formula", edits::if_null),
    after(&["NullIf"], "formula", edits::null_if),
    after(&["ValueMapper"], "formula", edits::mapper),
    after(&["NumberRange"], "formula", edits::range),
    after(&["Sequence"], "sequence", edits::sequence),
    after(&["ScriptValueMod"], "script", edits::script),
    after(&["Calculator"], "formula", calculator::convert),
    after(&["ReplaceString"], "formula", texts::replace),
    after(&["StringCut"], "formula", texts::cut),
    after(&["StringOperations"], "formula", texts::operations),
    after(&["FieldSplitter"], "formula", texts::split),
];
