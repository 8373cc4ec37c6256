use std::collections::HashMap;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BooleanArray, Int64Array, RecordBatch, new_null_array};
use arrow::datatypes::{DataType, Field, Fields};
use indexmap::IndexMap;
use parking_lot::Mutex;
use samovar_model::codes::MISSING_SETTING;
use samovar_model::report::{Act, Intent};
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::codes::UNKNOWN_COLUMN;
use samovar_step::operator::{Operator, Outlet, Work, WorkContext, Worker};
use samovar_step::target::{Effect, Target};
use samovar_step::{Category, FieldName, Formula, Plan, PlanContext, Rows, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::fit::Easing;
use super::load::Script;
use super::passing::{self, Destination, Passing};
use super::single::{Attempt, Setback, Single};
use crate::catalog::Table;
use crate::conditions::{self, Comparison, Condition};
use crate::drivers::Failure;
use crate::session::Session;
use crate::settings::{ColumnName, text_of};
use crate::{blame, codes};

/// How many tables are kept in mind where rows name their own.
const KEPT_TABLES: usize = 1000;

/// Changes a table one row after another, in the run's transaction, and passes the rows on. Each row may choose its table and what it does there. `table-output` is much faster. A preview changes nothing, and gives NULL in the added fields.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct TableChange {
    /// A name from `samovar.yaml`, or a URL.
    #[schemars(extend("format" = "connection"))]
    connection: String,
    /// As `table` or `schema.table`.
    #[schemars(extend("format" = "database-table"))]
    table: Option<String>,
    /// Instead, a field or a formula that names each row's table. One that is not there makes a bad row.
    table_from: Option<Formula>,
    /// What each row does to the table.
    #[serde(default)]
    #[schemars(extend("default" = "insert"))]
    mode: Mode,
    /// Instead, a field or a formula that gives each row's mode. A row with NULL only goes on.
    mode_from: Option<Formula>,
    /// What the table's rows must all meet to be updated or deleted.
    #[serde(default)]
    conditions: Vec<Condition>,
    /// Each column that is written, and its field. If unset, each field fills the column of its name.
    #[schemars(extend("propertyNames" = { "format": "database-column" }))]
    values: Option<IndexMap<String, FieldName>>,
    /// The fields that fill no column, where `values` is unset.
    #[serde(default)]
    except: Vec<FieldName>,
    /// The columns that only new rows get.
    #[serde(default)]
    insert_only: Vec<ColumnName>,
    /// Lets an update or a delete that finds no row go on. Otherwise it is a bad row.
    #[serde(default)]
    ignore_missing: bool,
    /// A new field that tells whether the conditions have found a row.
    found_field: Option<String>,
    /// A new field for the number that the database gives a new row as its primary key.
    key_field: Option<String>,
    /// Takes empty text for NULL.
    #[serde(default)]
    empty_as_null: bool,
    /// Lets numbers and times be rounded to fit their columns. Otherwise such a value makes a bad row.
    #[serde(default)]
    round: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Mode {
    /// It is added.
    #[default]
    Insert,
    /// It replaces the values of the rows that meet the conditions, or else is added.
    Upsert,
    /// It replaces the values of the rows that meet the conditions.
    Update,
    /// It removes the rows that meet the conditions.
    Delete,
    /// It is added, after all the rows of `table` have been removed.
    ReplaceAll,
}

const MODES: [(&str, Mode); 4] =
    [("insert", Mode::Insert), ("upsert", Mode::Upsert), ("update", Mode::Update), ("delete", Mode::Delete)];

impl Step for TableChange {
    const TYPE: &str = "table-change";
    const TITLE: &str = "Change table row by row";
    const CATEGORY: Category = Category::Transform;
    const ALIASES: &[&str] =
        &["Synchronize after merge", "SynchronizeAfterMerge", "generated keys", "数据同步", "合并后同步", "自增主键"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let (input, destination) = (cx.input(0)?, Destination::new(&self.connection, cx)?);
        let only_inserts = matches!(self.mode, Mode::Insert | Mode::ReplaceAll) && self.mode_from.is_none();
        if self.mode == Mode::ReplaceAll && self.table.is_none() {
            return Err(Problem::new(MISSING_SETTING).arg("name", "table").at("table").into());
        } else if self.table.is_some() == self.table_from.is_some() {
            return Err(Problem::new(codes::ONE_OF_TWO)
                .arg("one", "table")
                .arg("other", "table-from")
                .at("table")
                .into());
        } else if self.conditions.is_empty() && !only_inserts {
            return Err(Problem::new(codes::NO_CONDITIONS).at("conditions").into());
        }
        let values =
            if self.mode == Mode::Delete && self.mode_from.is_none() { Vec::new() } else { self.values(&input)? };
        let columns = || values.iter().map(|(column, _)| column.as_str());
        let kept = self.insert_only.iter().map(|column| names::find(&column.0, columns(), UNKNOWN_COLUMN));
        let kept = Problems::gather(kept).map_err(|problems| problems.at("insert-only"))?;
        let mut emptying = None;
        if let Some(name) = &self.table {
            let (table, dialect) = destination.table(name)?;
            emptying = (self.mode == Mode::ReplaceAll).then(|| Script::emptying(&table.quoted, cx));
            let compared = self.conditions.iter().map(|condition| table.column(&condition.column.0));
            Problems::gather(compared).map_err(|problems| problems.at("conditions"))?;
            Problems::gather(columns().map(|column| table.column(column))).map_err(|problems| problems.at("values"))?;
            if self.key_field.is_some() && (dialect.is_odbc() || table.primary.len() != 1) {
                return Err(Problem::new(codes::NO_GENERATED_KEY).at("key-field").into());
            }
        }

        let mut arguments = Vec::from_iter(values.iter().map(|(name, field)| (name.clone(), input.column(*field))));
        arguments.extend(conditions::values(&self.conditions, &input, cx)?);
        let mut chosen = |formula: &Option<Formula>, at: &str| -> Result<_> {
            let Some(formula) = formula else { return Ok(None) };
            arguments.push((at.to_owned(), text_of(formula, &input, at, cx)?));
            Ok(Some(arguments.len() - 1))
        };
        let (table_from, mode_from) = (chosen(&self.table_from, "table-from")?, chosen(&self.mode_from, "mode-from")?);
        let added = [(&self.found_field, DataType::Boolean), (&self.key_field, DataType::Int64)];
        let operator = Arc::new(Change {
            destination,
            table: self.table.clone().unwrap_or_default(),
            table_from,
            mode: if emptying.is_some() { Mode::Insert } else { self.mode },
            emptying,
            mode_from,
            columns: columns().enumerate().map(|(place, name)| (name.to_owned(), !kept.contains(&place))).collect(),
            conditions: self.conditions.iter().map(|condition| (condition.column.0.clone(), condition.is)).collect(),
            ignores_missing: self.ignore_missing,
            added: added.map(|(name, kind)| name.as_ref().map(|name| Field::new(name, kind, true))),
            easing: Easing { empty_as_null: self.empty_as_null, rounds: self.round },
        });
        Ok(Plan::Operate { arguments: Some(input.arguments(arguments)?), operator })
    }
}

impl TableChange {
    /// Each column with the index of its field.
    fn values(&self, input: &Rows) -> Result<Vec<(String, usize)>> {
        let left = Problems::gather(self.except.iter().map(|field| input.find(&field.0)));
        let left = left.map_err(|problems| problems.at("except"))?;
        let values: Vec<_> = match &self.values {
            Some(values) => Problems::gather(values.iter().map(|(column, field)| {
                Ok((column.clone(), input.find(&field.0).map_err(|problems| problems.at(&format!("values/{column}")))?))
            }))?,
            None => input.names().map(str::to_owned).zip(0..).filter(|(_, field)| !left.contains(field)).collect(),
        };
        if values.is_empty() { Err(Problem::new(codes::NOTHING_TO_WRITE).at("values").into()) } else { Ok(values) }
    }
}

/// Its arguments are the columns' values, those of the conditions that take one, and what `table_from` and `mode_from` point to.
struct Change {
    destination: Destination,
    table: String,
    table_from: Option<usize>,
    mode: Mode,
    mode_from: Option<usize>,
    emptying: Option<Script>,
    /// Each with whether an update writes it.
    columns: Vec<(String, bool)>,
    conditions: Vec<(String, Comparison)>,
    ignores_missing: bool,
    /// Those that tell whether a row was found, and its new key.
    added: [Option<Field>; 2],
    easing: Easing,
}

struct Changing {
    change: Arc<Change>,
    passing: Option<Passing>,
    tables: Mutex<HashMap<String, Result<Table>>>,
}

impl Operator for Change {
    fn fields(&self) -> Fields {
        self.added.iter().flatten().cloned().collect()
    }

    fn table(&self) -> Option<Target> {
        let effect = match self.mode {
            _ if self.emptying.is_some() => Effect::Replaces,
            Mode::Upsert | Mode::Update | Mode::Delete if self.mode_from.is_none() => Effect::Merges,
            _ => Effect::Adds,
        };
        Some(self.destination.target(&self.table, effect, effect != Effect::Merges))
    }

    /// It keeps no checkpoints, and `replace-all` would empty the table at every epoch.
    fn needs_all_rows(&self) -> bool {
        true
    }

    fn intents(&self) -> Vec<Intent> {
        vec![Intent::new(
            if self.emptying.is_some() { Act::Replace } else { Act::Add },
            if self.table_from.is_some() { &self.destination.address.shown } else { &self.table },
        )]
    }

    fn open(self: Arc<Self>, cx: &WorkContext) -> Result<Arc<dyn Worker>> {
        let passing = self.destination.open(&self.table, cx)?;
        passing.iter().for_each(|passing| passing.load.add_scripts(self.emptying.as_slice(), &[]));
        Ok(Arc::new(Changing { change: self, passing, tables: Mutex::default() }))
    }
}

impl Worker for Changing {
    fn waits_for_input(&self) -> bool {
        self.passing.as_ref().is_some_and(|passing| passing.waits)
    }

    fn work(self: Arc<Self>, arguments: RecordBatch) -> Result<Work> {
        Ok(Box::new(move |outlet| {
            let count = arguments.num_rows();
            let (rows, results) = match &self.passing {
                Some(passing) => passing.load.with(|session| {
                    passing::each(&arguments, session, outlet, |session, row| {
                        self.one(&arguments.slice(row, 1), session)
                    })
                })?,
                None => ((0..count as u32).collect(), vec![(None, None); count]),
            };
            let (found, keys): (Vec<_>, Vec<_>) = results.into_iter().unzip();
            let values: [ArrayRef; 2] = [Arc::new(BooleanArray::from(found)), Arc::new(Int64Array::from(keys))];
            let wanted = values.into_iter().zip(&self.change.added).filter(|(_, field)| field.is_some());
            outlet.emit(&rows, wanted.map(|(values, _)| values).collect()).map(drop)
        }))
    }

    fn finish(&self, _: &mut dyn Outlet) -> Result<()> {
        self.passing.iter().for_each(Passing::finish);
        Ok(())
    }
}

impl Changing {
    fn one(&self, row: &RecordBatch, session: &mut Session) -> Attempt<(Option<bool>, Option<i64>)> {
        let change = &self.change;
        let text = |argument: usize| row.column(argument).as_string::<i32>().iter().next().flatten();
        let mode = match change.mode_from.map(text) {
            None => change.mode,
            Some(None) => return Ok((None, None)),
            Some(Some(name)) => {
                let known = MODES.iter().find(|(known, _)| names::same(known, name));
                known.ok_or_else(|| Setback::Row(Problem::new(codes::NOT_A_MODE).value(name)))?.1
            }
        };
        let name = change.table_from.map_or(change.table.as_str(), |argument| text(argument).unwrap_or_default());
        let mut tables = self.tables.lock();
        if !tables.contains_key(name) {
            if tables.len() == KEPT_TABLES {
                tables.clear();
            }
            let found = session.writable(name);
            tables.insert(name.to_owned(), found.map_err(|problems| Failure::Other(problems.to_string()))?);
        }
        let table = tables[name].as_ref().map_err(Clone::clone)?;
        change.apply(mode, row, Single::new(table, change.easing, session))
    }
}

impl Change {
    fn apply(&self, mode: Mode, row: &RecordBatch, mut single: Single) -> Attempt<(Option<bool>, Option<i64>)> {
        let (values, compared) = row.columns().split_at(self.columns.len());
        let (mut next, nothing) = (compared.iter(), new_null_array(&DataType::Null, 1));
        let tests = self.conditions.iter().filter(|_| mode != Mode::Insert).map(|(column, comparison)| {
            single.test(
                column,
                *comparison,
                comparison.takes_value().then(|| next.next()).flatten().unwrap_or(&nothing),
            )
        });
        let tests = tests.collect::<Attempt<Vec<_>>>()?;
        let written =
            |is_new: bool| self.columns.iter().zip(values).filter(move |((_, updates), _)| is_new || *updates);
        let is_found = match mode {
            Mode::Insert | Mode::ReplaceAll => false,
            Mode::Delete => single.delete(&tests)?,
            Mode::Update | Mode::Upsert => {
                let cells = written(false).map(|((column, _), value)| single.cell(column, value));
                let cells = cells.collect::<Attempt<Vec<_>>>()?;
                single.update(&cells, &tests)?
            }
        };
        if !is_found && matches!(mode, Mode::Insert | Mode::Upsert) {
            let cells = written(true).map(|((column, _), value)| single.cell(column, value));
            let (cells, table) = (cells.collect::<Attempt<Vec<_>>>()?, single.table);
            let generated = match (&self.added[1], &table.primary[..]) {
                (None, _) => None,
                (Some(_), [key]) if !single.session.dialect.is_odbc() => Some(&table.columns[*key]),
                (Some(_), _) => return Err(Setback::Row(Problem::new(codes::NO_GENERATED_KEY))),
            };
            return Ok((Some(false), single.insert(&cells, generated)?));
        } else if !is_found && !self.ignores_missing {
            let named = tests.iter().map(|(cell, _)| (cell.column.name.as_str(), &cell.value));
            let problem = Problem::new(codes::NO_MATCH).arg("table", &single.table.name);
            return Err(Setback::Row(blame::naming(problem, named, 0, self.destination.address.zone)));
        }
        Ok((Some(is_found), None))
    }
}
