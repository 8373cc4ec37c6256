use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use arrow::array::{AsArray, RecordBatch, StringArray};
use arrow::datatypes::DataType;
use parking_lot::Mutex;
use samovar_model::report::{Act, Intent};
use samovar_model::{Problem, Result, secrets};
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
}

impl Step for ExecuteSql {
    const TYPE: &str = "execute-sql";
    const TITLE: &str = "Execute SQL";
    const CATEGORY: Category = Category::Output;
    const INPUTS: Inputs = Inputs { min: 0, max: Some(1) };
    const ALIASES: &[&str] = &["Execute SQL script", "ExecSQL", "Execute row SQL script", "执行SQL脚本"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let address = Address::of_step(&self.connection, cx)?;
        let mut script = match (&self.sql, &self.sql_field) {
            (Some(sql), None) => Script::written(sql, address.dialect, "sql", cx)?,
            (None, Some(field)) if self.arguments.is_empty() => Script::new(field.0.clone(), "sql-field", cx),
            _ => {
                return Err(Problem::new(codes::ONE_OF_TWO)
                    .arg("one", "sql")
                    .arg("other", "sql-field")
                    .at("sql")
                    .into());
            }
        };
        let mut arguments = None;
        if let Some(field) = self.sql_field.as_ref().filter(|_| !cx.hops().is_empty()) {
            let input = cx.input(0)?;
            let found = input.find(&field.0).map_err(|problems| problems.at("sql-field"))?;
            let text = cx.cast(&input, found, &DataType::Utf8.into(), "sql-field")?;
            arguments = Some(input.arguments(vec![(field.0.clone(), text)])?);
        } else if !cx.hops().is_empty() {
            let (rows, kinds) = settings::arguments(&self.arguments, cx)?;
            (script.sql, arguments) = (bound::with_holes(&script.sql, &kinds, address.dialect)?, Some(rows));
        } else if !self.arguments.is_empty() || self.sql_field.is_some() {
            return Err(Problem::new(codes::ARGUMENTS_NEED_INPUT).at("arguments").into());
        }
        let operator = Arc::new(Execution {
            address,
            script,
            is_for_rows: arguments.is_some(),
            is_in_field: self.sql_field.is_some(),
            being_read: cx.being_read.clone(),
        });
        Ok(Plan::Operate { arguments, operator })
    }
}

struct Execution {
    address: Address,
    script: Script,
    is_for_rows: bool,
    /// Whether the only argument is the SQL, and `script` its field's name.
    is_in_field: bool,
    being_read: Arc<Mutex<HashSet<String>>>,
}

struct Executing(Arc<Execution>, Arc<Load>);

impl Operator for Execution {
    fn target(&self) -> Option<Target> {
        let effect = if self.is_for_rows { Effect::Adds } else { Effect::Unknown };
        Some(Target {
            name: self.address.identity(),
            effect,
            witness: Some(receipts::witness(&self.address)),
            keeper: None,
        })
    }

    fn intents(&self) -> Vec<Intent> {
        vec![Intent::new(Act::Sql, &self.script.sql)]
    }

    fn open(self: Arc<Self>, cx: &WorkContext) -> Result<Arc<dyn Worker>> {
        let load = Load::share(&self.address, None, cx)?;
        if !self.is_for_rows && cx.part.is_first() {
            load.add_scripts(std::slice::from_ref(&self.script), &[]);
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
                if self.0.is_in_field {
                    return self.run_each(arguments.column(0).as_string(), outlet.tolerance(), session);
                }
                let rows = session.localized(&arguments)?;
                narrow(rows.num_rows(), outlet.tolerance(), session, |session, mut range| {
                    let count = range.len();
                    range.try_for_each(|row| {
                        session.run(&self.0.script.sql, Values::Flat(&rows.slice(row, 1))).map(drop)
                    })?;
                    Ok(Done::written(count, 0))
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
