use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use arrow::array::{AsArray, BooleanArray, RecordBatch};
use arrow::datatypes::{DataType, Field, Fields};
use parking_lot::Mutex;
use samovar_model::Result;
use samovar_step::operator::{Operator, Work, WorkContext, Worker};
use samovar_step::{Category, Formula, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::address::Address;
use crate::drivers::Access;
use crate::session::Session;
use crate::settings::text_of;

/// Tells for each row whether a database has a table or a view, or a column of one.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TableExists {
    /// A name from `samovar.yaml`, or a URL.
    #[schemars(extend("format" = "connection"))]
    connection: String,
    /// A field or a formula that gives `table` or `schema.table`.
    table: Formula,
    /// A field or a formula that gives the name of a column.
    column: Option<Formula>,
    /// The new field, which is true or false.
    field: String,
}

impl Step for TableExists {
    const TYPE: &str = "table-exists";
    const TITLE: &str = "Table exists";
    const CATEGORY: Category = Category::Transform;
    const ALIASES: &[&str] = &["Check if a column exists", "ColumnExists", "检查表是否存在", "检查表里的列是否存在"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let (input, address) = (cx.input(0)?, Address::of_step(&self.connection, cx)?);
        let mut arguments = Vec::new();
        for (formula, at) in [(&self.table, "table")].into_iter().chain(self.column.iter().map(|name| (name, "column")))
        {
            arguments.push((at.to_owned(), text_of(formula, &input, at, cx)?));
        }
        cx.being_read.lock().insert(address.identity());
        let operator = Arc::new(Search { address, field: self.field.clone() });
        Ok(Plan::Operate { arguments: Some(input.arguments(arguments)?), operator })
    }
}

struct Search {
    address: Address,
    field: String,
}

struct Searching(Mutex<Session>);

impl Operator for Search {
    fn fields(&self) -> Fields {
        vec![Field::new(&self.field, DataType::Boolean, true)].into()
    }

    fn open(self: Arc<Self>, cx: &WorkContext) -> Result<Arc<dyn Worker>> {
        let mut session = Session::open(&self.address, Access::Read, &cx.stop)?;
        // Takes SQLite's lock now, before a step that writes to the same file can keep it out.
        session.version()?;
        Ok(Arc::new(Searching(session.into())))
    }
}

impl Worker for Searching {
    fn work(self: Arc<Self>, arguments: RecordBatch) -> Result<Work> {
        Ok(Box::new(move |outlet| {
            let (mut session, mut tables, mut answers) = (self.0.lock(), HashMap::new(), Vec::new());
            let mut columns = arguments.columns().get(1).map(|names| names.as_string::<i32>().iter());
            for name in arguments.column(0).as_string::<i32>() {
                if let Entry::Vacant(entry) = tables.entry(name) {
                    entry.insert(name.map(|name| session.find_table(name)).transpose()?.and_then(Result::ok));
                }
                let column = columns.as_mut().and_then(Iterator::next);
                answers.push(tables[&name].as_ref().is_some_and(|table| {
                    column.is_none_or(|column| column.is_some_and(|column| table.column(column).is_ok()))
                }));
            }
            outlet.emit(&(0..answers.len() as u32).collect(), vec![Arc::new(BooleanArray::from(answers))]).map(drop)
        }))
    }
}
