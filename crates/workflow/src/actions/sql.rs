use samovar_databases::Sql;
use samovar_model::parameters::Parameters;
use samovar_model::project::Project;
use samovar_model::{Problem, Result};
use samovar_storage::Place;
use samovar_warehouse::{Cluster, Engine, query};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::action::{Action, ActionCategory, ActionContext, Outcome};
use crate::codes;

/// Runs statements in a database, or on HiveServer2.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunSql {
    /// A name from `samovar.yaml`, or a URL.
    #[schemars(extend("format" = "connection", "x-hive" = true))]
    connection: String,
    /// In the database's own SQL, separated by semicolons.
    sql: Option<Sql>,
    /// Instead, a UTF-8 file of such statements, such as an `.hql` script. Its parameters are filled in too.
    #[schemars(extend("format" = "path"))]
    file: Option<String>,
    /// Runs them outside a transaction, as `vacuum` needs, and as Hive always does. A failure then leaves the statements before it done. PostgreSQL still takes several as one transaction, so give `vacuum` an action of its own.
    #[serde(default)]
    autocommit: bool,
}

impl RunSql {
    fn text(&self, project: &Project) -> Result<String> {
        let Some(file) = &self.file else { return Ok(self.sql.as_ref().map(|sql| sql.0.clone()).unwrap_or_default()) };
        let read = |file: Place| {
            file.stream().and_then(std::io::read_to_string).map_err(|cause| file.cannot_read(cause).into())
        };
        let text = Place::of(file, project).and_then(read).map_err(|problems| problems.at("file"))?;
        Ok(text.trim_start_matches('\u{feff}').to_owned())
    }
}

impl Action for RunSql {
    const TYPE: &str = "sql";
    const TITLE: &str = "SQL";
    const CATEGORY: ActionCategory = ActionCategory::Task;
    const ALIASES: &[&str] = &["Truncate tables", "HiveQL", "SQL脚本"];

    fn check(&self, project: &Project, _: &Parameters) -> Result<()> {
        project.refuse_read_only(&self.connection).map_err(|problems| problems.at("connection"))?;
        match (&self.sql, &self.file) {
            (None, None) => {
                Err(Problem::new(samovar_model::codes::MISSING_SETTING).arg("name", "sql").at("sql").into())
            }
            (Some(_), Some(_)) => Err(Problem::new(codes::SQL_OR_FILE).at("file").into()),
            _ => Ok(()),
        }
    }

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        let (project, parameters, sql) = (cx.project(), &cx.parameters, self.text(cx.project())?);
        self.check(project, parameters)?;
        if Cluster::is_named_by(&self.connection, project, parameters) {
            let cluster =
                Cluster::of(&self.connection, project, parameters).map_err(|problems| problems.at("connection"))?;
            let executed =
                query::filled(&sql, parameters).and_then(|all| query::execute(&cluster, Engine::Hive, &all, &cx.stop));
            executed.map_err(|problems| problems.at(if self.file.is_some() { "file" } else { "sql" }))?;
        } else {
            samovar_databases::ask::execute(
                &self.connection,
                &Sql(sql),
                self.autocommit,
                project,
                parameters,
                &cx.stop,
            )?;
        }
        Ok(Outcome { commits: 1, ..Outcome::default() })
    }
}
