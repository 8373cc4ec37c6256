//! The actions that answer true or false from variables and tables. Each asks through a small pipeline, so a condition
//! means here what it means in a filter.

use samovar_engine::Run;
use samovar_model::pipeline::Pipeline;
use samovar_model::template::escaped;
use samovar_model::{Problem, Problems, Result};
use samovar_warehouse::Cluster;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::action::{Action, ActionCategory, ActionContext, Outcome};
use crate::child;

/// A formula that is true or false.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("format" = "formula", "x-template" = true), description = "")]
pub struct Test(String);

pub fn holds(test: &Test, cx: &ActionContext) -> Result<bool> {
    any_row(json!({ "type": "rows", "fields": { " ": "int" }, "rows": [[1]] }), &test.0, cx)
}

/// Whether some row of `source` meets `condition`.
fn any_row(mut source: Value, condition: &str, cx: &ActionContext) -> Result<bool> {
    source["name"] = "rows".into();
    let steps = json!([source, { "name": "met", "type": "filter", "from": "rows", "condition": condition }]);
    let pipeline = Pipeline::from_value(json!({ "version": 1, "steps": steps }))?.declaring(cx.variables.keys());
    let mut previewed = Run::new(pipeline, child::context(cx), cx.scope.run.options).preview("met", 1);
    let rows = previewed.take_batches().map(|batch| Ok(batch?.num_rows())).sum::<Result<usize>>()?;
    let unplaced = |problems: Problems| problems.map(|problem| Problem { step: None, row: None, ..problem });
    child::outcome(previewed.report).map(|_| rows > 0).map_err(unplaced)
}

/// Goes on by its success hops if a formula is true, and otherwise by its failure hops.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    /// Such as `${i} <= ${size}` or `'${mode}' = 'full'`. NULL is false.
    condition: Test,
}

impl Action for Condition {
    const TYPE: &str = "condition";
    const TITLE: &str = "Condition";
    const CATEGORY: ActionCategory = ActionCategory::Condition;
    const ALIASES: &[&str] = &["Simple evaluation", "if", "检验字段的值", "判断"];

    fn check(
        &self,
        _: &samovar_model::project::Project,
        parameters: &samovar_model::parameters::Parameters,
    ) -> Result<()> {
        let filled = parameters.fill(&self.condition.0, samovar_model::template::Quoting::SPARK);
        filled
            .and_then(|filled| samovar_step::formula::tables_of(&format!("select (\n{filled}\n)")))
            .map(drop)
            .map_err(|problems| problems.at("condition"))
    }

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        holds(&self.condition, cx).map(Outcome::answer)
    }
}

/// True if a database has a table or a view.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TableExists {
    /// A name from `samovar.yaml`, or a URL.
    #[schemars(extend("format" = "connection", "x-hive" = true))]
    connection: String,
    /// As `table` or `schema.table`.
    #[schemars(extend("format" = "database-table"))]
    table: String,
}

impl Action for TableExists {
    const TYPE: &str = "table-exists";
    const TITLE: &str = "Table exists";
    const CATEGORY: ActionCategory = ActionCategory::Condition;
    const ALIASES: &[&str] = &["检查表是否存在"];

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        let is_hive = Cluster::is_named_by(&self.connection, cx.project(), &cx.parameters);
        let ask = if is_hive { samovar_warehouse::browse::has_table } else { samovar_databases::ask::has_table };
        ask(&self.connection, &self.table, cx.project(), &cx.parameters).map(Outcome::answer)
    }
}

/// True if a query gives a row that meets a condition.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TableCondition {
    /// A name from `samovar.yaml`, or a URL.
    #[schemars(extend("format" = "connection", "x-hive" = true))]
    connection: String,
    /// One SELECT in the database's own SQL, such as `select count(*) as n from orders`.
    sql: samovar_databases::Sql,
    /// A formula on the query's columns, such as `n > 1000`. If unset, any row will do.
    condition: Option<Test>,
}

impl Action for TableCondition {
    const TYPE: &str = "table-condition";
    const TITLE: &str = "Table condition";
    const CATEGORY: ActionCategory = ActionCategory::Condition;
    const ALIASES: &[&str] = &["Evaluate rows number in a table", "计算表中的记录数"];

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        let is_hive = Cluster::is_named_by(&self.connection, cx.project(), &cx.parameters);
        let source = json!({ "type": if is_hive { "hive-input" } else { "table-input" }, "connection": escaped(&self.connection), "sql": self.sql.0 });
        any_row(source, self.condition.as_ref().map_or("true", |test| &test.0), cx).map(Outcome::answer)
    }
}
