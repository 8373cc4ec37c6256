//! The steps that sort, combine and route rows.

pub mod codes;
pub mod groups;
pub mod joins;
pub mod routes;

use super::{KettleStep, after, apart};

pub const STEPS: &[KettleStep] = &[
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
    after(&["WriteToLog"], "log-rows", routes::log),
    after(&["RowsToResult"], "result-output", routes::result),
    after(&["SetVariable"], "set-variables", routes::variables),
    after(&["Dummy"], "select", |_| Ok(())),
];
