use std::collections::HashSet;
use std::sync::Arc;

use arrow::array::RecordBatch;
use parking_lot::Mutex;
use samovar_model::report::{Act, Intent};
use samovar_model::{Problem, Result};
use samovar_step::operator::{Operator, Outlet, Work, WorkContext, Worker};
use samovar_step::target::{Effect, Target};
use samovar_step::{Category, Formula, Inputs, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::load::{Load, Script};
use super::narrow::{Done, narrow};
use super::receipts;
use crate::address::Address;
use crate::bound::{self, Values};
use crate::dialect::Dialect;
use crate::settings::{self, Sql};
use crate::{blame, codes};

/// Runs SQL in a database, in the run's transaction: for each incoming row, or with no input once, before any row is written. A preview never runs it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExecuteSql {
    /// A name from `samovar.yaml`, or a URL.
    #[schemars(extend("format" = "connection"))]
    connection: String,
    /// In the database's own SQL. With an input it is one statement, with a `?` for each argument.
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
    const ALIASES: &[&str] = &["Execute SQL script", "ExecSQL", "执行SQL脚本"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let address = Address::of_step(&self.connection, cx)?;
        let (mut script, mut arguments) = (Script::written(&self.sql, address.dialect, "sql", cx)?, None);
        if !cx.hops().is_empty() {
            let (rows, kinds) = settings::arguments(&self.arguments, cx)?;
            (script.sql, arguments) = (bound::with_holes(&script.sql, &kinds, address.dialect)?, Some(rows));
        } else if !self.arguments.is_empty() {
            return Err(Problem::new(codes::ARGUMENTS_NEED_INPUT).at("arguments").into());
        }
        let operator = Arc::new(Execution {
            address,
            script,
            is_for_rows: arguments.is_some(),
            being_read: cx.being_read.clone(),
        });
        Ok(Plan::Operate { arguments, operator })
    }
}

struct Execution {
    address: Address,
    script: Script,
    is_for_rows: bool,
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
                let rows = session.localized(&arguments)?;
                narrow(rows.num_rows(), outlet.tolerance(), session, |session, mut range| {
                    let count = range.len();
                    range.try_for_each(|row| {
                        session.run(&self.0.script.sql, Values::Flat(&rows.slice(row, 1))).map(drop)
                    })?;
                    Ok(Done::written(count, 0))
                })
            })?;
            outlet.wrote(done.written, 0);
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
