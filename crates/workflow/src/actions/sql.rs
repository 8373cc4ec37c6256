use samovar_databases::Sql;
use samovar_model::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::action::{Action, ActionCategory, ActionContext, Outcome};

/// Runs statements in a database.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunSql {
    /// A name from `samovar.yaml`, or a URL.
    #[schemars(extend("format" = "connection"))]
    connection: String,
    /// In the database's own SQL, separated by semicolons.
    sql: Sql,
    /// Runs them outside a transaction, as `vacuum` needs. A failure then leaves the statements before it done. PostgreSQL still takes several as one transaction, so give `vacuum` an action of its own.
    #[serde(default)]
    autocommit: bool,
}

impl Action for RunSql {
    const TYPE: &str = "sql";
    const TITLE: &str = "SQL";
    const CATEGORY: ActionCategory = ActionCategory::Task;
    const ALIASES: &[&str] = &["Truncate tables", "SQL脚本"];

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        samovar_databases::ask::execute(
            &self.connection,
            &self.sql,
            self.autocommit,
            cx.project(),
            &cx.parameters,
            &cx.stop,
        )?;
        Ok(Outcome { commits: 1, ..Outcome::default() })
    }
}
