//! Every action, in the palette's order.

pub mod built_in;
mod conditions;
mod control;
mod file_checks;
mod files;
mod http;
mod mail;
mod repeat;
mod run;
mod script;
mod shell;
mod sql;

use std::sync::LazyLock;

use samovar_model::{Problem, Result};

use crate::action::ActionKind;

/// What a variable takes of a command's output or a server's answer.
const MAX_OUTPUT_MEGABYTES: u64 = 1;

static KINDS: LazyLock<Vec<ActionKind>> = LazyLock::new(|| {
    vec![
        ActionKind::of::<run::RunPipeline>(),
        ActionKind::of::<run::RunWorkflow>(),
        ActionKind::of::<repeat::Loop>(),
        ActionKind::of::<script::Script>(),
        ActionKind::of::<control::SetVariables>(),
        ActionKind::of::<control::Wait>(),
        ActionKind::of::<file_checks::WaitForFile>(),
        ActionKind::of::<control::Success>(),
        ActionKind::of::<control::Abort>(),
        ActionKind::of::<control::Placeholder>(),
        ActionKind::of::<conditions::Condition>(),
        ActionKind::of::<conditions::TableExists>(),
        ActionKind::of::<conditions::TableCondition>(),
        ActionKind::of::<file_checks::FileExists>(),
        ActionKind::of::<sql::RunSql>(),
        ActionKind::of::<files::Files>(),
        ActionKind::of::<shell::Shell>(),
        ActionKind::of::<http::Http>(),
        ActionKind::of::<mail::Mail>(),
        ActionKind::of::<control::Log>(),
        ActionKind::of::<built_in::hudi::Offline>(),
        ActionKind::of::<built_in::hudi::Online>(),
        ActionKind::of::<built_in::hbase::BulkLoad>(),
        ActionKind::of::<built_in::hbase::Statistic>(),
        ActionKind::of::<built_in::spatial::DataLoad>(),
        ActionKind::of::<built_in::maximum::Maximum>(),
        ActionKind::of::<built_in::aggregate::AggregateQuery>(),
    ]
});

pub fn kinds() -> &'static [ActionKind] {
    &KINDS
}

fn from_environment(variable: &str) -> Result<String> {
    std::env::var(variable).map_err(|_| Problem::new(crate::codes::VARIABLE_NOT_SET).arg("variable", variable).into())
}
