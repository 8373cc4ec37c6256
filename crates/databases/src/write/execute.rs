use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use arrow::array::{AsArray, RecordBatch, StringArray};
use arrow::datatypes::DataType;
use parking_lot::Mutex;
use samovar_model::report::{Act, Intent};
use samovar_model::{Problem, Result, secrets};
use samovar_step::codes::arrow;
use samovar_step::operator::{Operator, Outlet, Work, WorkContext, Worker};
use samovar_step::target::{Effect, Target};
use samovar_step::{Category, FieldName, Formula, Inputs, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::load::{Load, Script, committing_word};
use super::narrow::{Done, narrow};
use super::receipts;
use crate::address::Address;
use crate::bound::{self, Values};
use crate::dialect::Dialect;
use crate::drivers::Failure;
use crate::session::Session;
use crate::settings::{self, Sql};
use crate::{blame, codes};

/// Runs SQL in a database, in the run's transaction: for each incoming row, or with no input once, before any row is written. A preview never runs it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ExecuteSql {
    /// A name from `samovar.yaml`, or a URL.
    #[schemars(extend("format" = "connection"))]
    connection: String,
    /// In the database's own SQL. With an input it is one statement, with a `?` for each argument.
    sql: Option<Sql>,
    /// Instead, the field that holds each row's statements. They run as they are, so it must come from a source that you trust.
    sql_field: Option<FieldName>,
    /// The field or formula for each `?`, in order.
    #[serde(default)]
    arguments: Vec<Formula>,
    /// Further statements for each row, in order.
    #[serde(default)]
    then: Vec<Statement>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Statement {
    /// One statement, with a `?` for each argument.
    sql: Sql,
    /// The field or formula for each `?`, in order.
    #[serde(default)]
    arguments: Vec<Formula>,
}

impl Step for ExecuteSql {
    const TYPE: &str = "execute-sql";
    const TITLE: &str = "Execute SQL";
    const CATEGORY: Category = Category::Output;
    const INPUTS: Inputs = Inputs { min: 0, max: Some(1) };
    const ALIASES: &[&str] = &["Execute SQL script", "ExecSQL", "Execute row SQL script", "执行SQL脚本"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let (address, has_input) = (Address::of_step(&self.connection, cx)?, !cx.hops().is_empty());
        let has_arguments = !self.arguments.is_empty() || !self.then.is_empty();
        let (task, arguments) = match (&self.sql, &self.sql_field) {
            (Some(sql), None) if has_input => {
                let further = self.then.iter().map(|next| (&next.sql, &next.arguments));
                let all = Vec::from_iter(std::iter::once((sql, &self.arguments)).chain(further));
                let (rows, kinds) = settings::arguments(all.iter().flat_map(|(_, arguments)| *arguments), cx)?;
                let (mut statements, mut own) = (Vec::new(), 0..0);
                for (place, (sql, arguments)) in all.into_iter().enumerate() {
                    let at = place.checked_sub(1).map_or("sql".to_owned(), |place| format!("then/{place}/sql"));
                    let script = Script::written(sql, address.dialect, &at, cx)?;
                    own = own.end..own.end + arguments.len();
                    let sql = bound::with_holes(&script.sql, &kinds[own.clone()], address.dialect)?;
                    statements.push((sql, own.clone().collect()));
                }
                (Task::ForEach(statements), Some(rows))
            }
            (Some(sql), None) if !has_arguments => {
                (Task::Once(Script::written(sql, address.dialect, "sql", cx)?), None)
            }
            (None, Some(field)) if has_input && !has_arguments => {
                let input = cx.input(0)?;
                let found = input.find(&field.0).map_err(|problems| problems.at("sql-field"))?;
                let text = cx.cast(&input, found, &DataType::Utf8.into(), "sql-field")?;
                (Task::InField(field.0.clone()), Some(input.arguments(vec![(field.0.clone(), text)])?))
            }
            (Some(_), None) | (None, Some(_)) if !has_input => {
                return Err(Problem::new(codes::ARGUMENTS_NEED_INPUT).at("arguments").into());
            }
            _ => {
                return Err(Problem::new(codes::ONE_OF_TWO)
                    .arg("one", "sql")
                    .arg("other", "sql-field")
                    .at("sql")
                    .into());
            }
        };
        Ok(Plan::Operate {
            arguments,
            operator: Arc::new(Execution { address, task, being_read: cx.being_read.clone() }),
        })
    }
}

enum Task {
    Once(Script),
    /// Each statement, and which of the arguments are its own.
    ForEach(Vec<(String, Vec<usize>)>),
    /// The only argument is the SQL, from the field of this name.
    InField(String),
}

struct Execution {
    address: Address,
    task: Task,
    being_read: Arc<Mutex<HashSet<String>>>,
}

struct Executing(Arc<Execution>, Arc<Load>);

impl Operator for Execution {
    fn target(&self) -> Option<Target> {
        let effect = if matches!(self.task, Task::Once(_)) { Effect::Unknown } else { Effect::Adds };
        Some(Target {
            name: self.address.identity(),
            effect,
            witness: Some(receipts::witness(&self.address)),
            keeper: None,
        })
    }

    fn intents(&self) -> Vec<Intent> {
        match &self.task {
            Task::Once(script) => vec![Intent::new(Act::Sql, &script.sql)],
            Task::ForEach(statements) => statements.iter().map(|(sql, _)| Intent::new(Act::Sql, sql)).collect(),
            Task::InField(name) => vec![Intent::new(Act::Sql, name)],
        }
    }

    fn open(self: Arc<Self>, cx: &WorkContext) -> Result<Arc<dyn Worker>> {
        let load = Load::share(&self.address, None, cx)?;
        if let (Task::Once(script), true) = (&self.task, cx.part.is_first()) {
            load.add_scripts(std::slice::from_ref(script), &[]);
        }
        Ok(Arc::new(Executing(self, load)))
    }
}

impl Executing {
    /// None is run twice, since it may have committed.
    fn run_each(&self, scripts: &StringArray, tolerance: usize, session: &mut Session) -> Result<Done> {
        let mut done = Done::default();
        for (row, sql) in scripts.iter().enumerate() {
            let Some(sql) = sql.filter(|sql| !sql.trim().is_empty()) else {
                done.filtered += 1;
                continue;
            };
            let commits = committing_word(sql, session.dialect).is_some();
            self.1.has_committed.fetch_or(commits, Ordering::Relaxed);
            // A commit frees the savepoint.
            match if commits {
                session.try_execute(sql)
            } else {
                session.atomically(|session| session.try_execute(sql))
            } {
                Ok(()) => done.written += 1,
                Err(Failure::Rows(cause)) if !commits => done.rejected.push((row, Some(cause))),
                Err(failure) => {
                    return Err(session.problem(failure).map(|problem| problem.value(secrets::masked(sql))));
                }
            }
            if done.rejected.len() > tolerance {
                break;
            }
        }
        Ok(done)
    }
}

impl Worker for Executing {
    fn waits_for_input(&self) -> bool {
        self.0.address.dialect == Dialect::Sqlite && self.0.being_read.lock().contains(&self.0.address.identity())
    }

    /// Where readers go first, the statements are left to the first row that is written, or to the commit.
    fn start(&self, _: &mut dyn Outlet) -> Result<()> {
        if self.waits_for_input() { Ok(()) } else { self.1.with(|_| Ok(())) }
    }

    fn work(self: Arc<Self>, arguments: RecordBatch) -> Result<Work> {
        Ok(Box::new(move |outlet| {
            let done = self.1.with(|session| {
                let Task::ForEach(statements) = &self.0.task else {
                    return self.run_each(arguments.column(0).as_string(), outlet.tolerance(), session);
                };
                let rows = session.localized(&arguments)?;
                let values = statements.iter().map(|(sql, own)| Ok((sql, rows.project(own).map_err(arrow)?)));
                let values = values.collect::<Result<Vec<_>>>()?;
                narrow(rows.num_rows(), outlet.tolerance(), session, |session, range| {
                    for row in range.clone() {
                        for (sql, values) in &values {
                            session.run(sql, Values::Flat(&values.slice(row, 1)))?;
                        }
                    }
                    Ok(Done::written(range.len(), 0))
                })
            })?;
            outlet.wrote(done.written, done.filtered);
            for (row, cause) in done.rejected {
                outlet.reject(
                    row,
                    blame::refused(
                        &cause.unwrap_or_default(),
                        &arguments,
                        &Vec::from_iter(0..arguments.num_columns()),
                        row,
                        self.0.address.zone,
                    ),
                );
            }
            Ok(())
        }))
    }
}
