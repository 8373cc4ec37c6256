//! The steps that sort, combine and route rows.

pub mod codes;
mod control;
mod drawing;
mod groups;
mod joins;
mod matches;
mod order;
pub mod routes;
mod shapes;
mod validator;

use super::{KettleStep, after, apart};

pub const STEPS: &[KettleStep] = &[
    after(&["SortRows"], "sort", order::sort),
    after(&["SortedMerge"], "sort", order::merge),
    after(&["Unique"], "unique", order::unique),
    after(&["UniqueRowsByHashSet"], "group", order::unique_of_all),
    after(&["AnalyticQuery"], "sql", order::analytic),
    after(&["SampleRows"], "filter", order::numbered),
    after(&["ReservoirSampling"], "sample", order::sample),
    after(&["GroupBy"], "group", groups::of_runs),
    after(&["MemoryGroupBy"], "group", groups::of_all),
    after(&["Normaliser"], "unpivot", shapes::normalise),
    after(&["Denormaliser"], "group", shapes::denormalise),
    after(&["Flattener", "Flatterner"], "group", shapes::flatten),
    after(&["SplitFieldToRows3", "SplitFieldToRows"], "split-rows", shapes::split),
    after(&["CloneRow"], "repeat-rows", shapes::clone),
    after(&["ClosureGenerator"], "ancestors", shapes::closure),
    apart(&["MergeJoin"], "join", joins::merge),
    apart(&["MultiwayMergeJoin"], "join", joins::multiway),
    apart(&["JoinRows"], "join", joins::cross),
    apart(&["Append"], "union", joins::append),
    apart(&["StreamLookup"], "sql", matches::lookup),
    apart(&["FuzzyMatch"], "sql", matches::fuzzy),
    apart(&["MergeRows"], "compare", matches::compare),
    after(&["FilterRows"], "filter", routes::filter),
    after(&["SwitchCase"], "filter", routes::switch),
    after(&["WriteToLog"], "log-rows", control::log),
    after(&["RowsToResult"], "result-output", control::result),
    after(&["SetVariable"], "set-variables", control::variables),
    after(&["Abort"], "abort", control::abort),
    after(&["Delay"], "delay", control::delay),
    after(&["DetectEmptyStream"], "if-empty", control::if_empty),
    after(&["BlockingStep", "BlockingTransform"], "sort", control::block),
    after(&["BlockUntilStepsFinish", "BlockUntilTransformsFinish"], "select", control::wait),
    apart(&["Dummy"], "select", control::dummy),
    apart(&["Validator"], "validate", validator::convert),
];
