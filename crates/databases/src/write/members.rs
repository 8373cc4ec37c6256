//! Keeps the rows of a `dimension` step's table. The result is that of taking the incoming rows one by one.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, Int64Array, RecordBatch, StringArray};
use arrow::datatypes::{DataType, Field, Fields, TimestampMicrosecondType};
use parking_lot::Mutex;
use samovar_model::report::{Act, Intent};
use samovar_model::{Problem, Result};
use samovar_step::operator::{Operator, Outlet, Work, WorkContext, Worker};
use samovar_step::target::{Effect, Target};

use super::dimension::Dimension;
use super::fit::Easing;
use super::passing::{self, Destination, Passing};
use super::single::{Attempt, Cell, Setback, Single, Test, integer};
use crate::catalog::{Holds, Table};
use crate::conditions::Comparison;
use crate::dialect::Dialect;
use crate::drivers::{Access, Failure};
use crate::session::Session;
use crate::settings::ColumnName;
use crate::{bound, codes};

#[derive(Clone, Copy, PartialEq)]
pub enum OnChange {
    Version,
    Overwrite,
    PunchThrough,
}

/// Its arguments are the natural key, the attributes, and the times that [`Dimension`] lists.
pub struct Members {
    pub settings: Dimension,
    pub destination: Destination,
    pub table: Table,
    pub attributes: Vec<(String, OnChange)>,
}

struct Times<'a> {
    now: &'a ArrayRef,
    starts: &'a ArrayRef,
    earliest: &'a ArrayRef,
    latest: &'a ArrayRef,
}

#[expect(clippy::large_enum_variant, reason = "a step has one")]
enum Way {
    Writes(Passing),
    Previews(Mutex<Session>),
}

struct Keeping {
    members: Arc<Members>,
    way: Way,
    has_begun: AtomicBool,
}

/// What holds while one batch has the connection, unless a statement fails.
#[derive(Default)]
struct Known<'a> {
    /// For whole incoming rows.
    keys: HashMap<&'a [u8], i64>,
    largest: Option<i64>,
}

/// The version that is valid at a row's time.
struct Found {
    key: i64,
    version: i64,
    changes: Vec<OnChange>,
}

impl Operator for Members {
    fn fields(&self) -> Fields {
        let name = self.settings.field.as_ref().unwrap_or(&self.settings.technical_key.0);
        vec![Field::new(name, DataType::Int64, true)].into()
    }

    fn table(&self) -> Option<Target> {
        let makes_versions = self.attributes.iter().any(|(_, change)| *change == OnChange::Version);
        Some(self.destination.target(&self.table.name, Effect::Merges, makes_versions))
    }

    fn intents(&self) -> Vec<Intent> {
        vec![Intent::new(Act::Add, &self.table.name)]
    }

    fn open(self: Arc<Self>, cx: &WorkContext) -> Result<Arc<dyn Worker>> {
        let way = match self.destination.open(&self.table.name, cx)? {
            Some(passing) => Way::Writes(passing),
            None => Way::Previews(Session::open(&self.destination.address, Access::Read, &cx.stop)?.into()),
        };
        Ok(Arc::new(Keeping { members: self, way, has_begun: false.into() }))
    }
}

impl Worker for Keeping {
    fn waits_for_input(&self) -> bool {
        matches!(&self.way, Way::Writes(passing) if passing.waits)
    }

    fn work(self: Arc<Self>, arguments: RecordBatch) -> Result<Work> {
        let spelled = bound::comparable(arguments.columns())?;
        Ok(Box::new(move |outlet| {
            let (members, writes, mut known) = (&*self.members, matches!(self.way, Way::Writes(_)), Known::default());
            let mut keep = |session: &mut Session| {
                if writes && !self.has_begun.swap(true, Ordering::Relaxed) {
                    members.add_unknown(members.single(session)).map_err(|setback| match setback {
                        Setback::Row(problem) => problem.into(),
                        Setback::Server(failure) => session.problem(failure).at("unknown-key"),
                    })?;
                }
                passing::each(&arguments, session, outlet, |session, row| {
                    let whole = spelled.row(row).data();
                    if let Some(key) = known.keys.get(whole) {
                        return Ok(Some(*key));
                    }
                    let done = members.keep(&arguments.slice(row, 1), members.single(session), writes, &mut known);
                    match done {
                        Ok(key) => known.keys.extend(key.map(|key| (whole, key))),
                        Err(Setback::Server(_)) => known = Known::default(),
                        Err(Setback::Row(_)) => {}
                    }
                    done
                })
            };
            let (rows, keys) = match &self.way {
                Way::Writes(passing) => passing.load.with(keep)?,
                Way::Previews(session) => keep(&mut session.lock())?,
            };
            outlet.emit(&rows, vec![Arc::new(Int64Array::from(keys))]).map(drop)
        }))
    }

    fn finish(&self, _: &mut dyn Outlet) -> Result<()> {
        if let Way::Writes(passing) = &self.way {
            passing.finish();
        }
        Ok(())
    }
}

fn number(value: i64) -> ArrayRef {
    Arc::new(Int64Array::from(vec![value]))
}

/// A time of the step's own, cut to what its column holds.
fn stamp<'a>(column: &ColumnName, time: &ArrayRef, single: &Single<'a>) -> Attempt<Cell<'a>> {
    let unit = if let Holds::Rounded(_, places) = single.column(&column.0)?.holds { 10_i64.pow(6 - places) } else { 1 };
    let micros = time.as_primitive::<TimestampMicrosecondType>();
    let cut: ArrayRef = Arc::new(micros.unary::<_, TimestampMicrosecondType>(|time| time - time.rem_euclid(unit)));
    single.eased(&column.0, &cut, Easing { rounds: true, ..Easing::default() })
}

fn stamps<'a>(columns: &[ColumnName], time: &ArrayRef, single: &Single<'a>) -> Attempt<Vec<Cell<'a>>> {
    columns.iter().map(|column| stamp(column, time, single)).collect()
}

fn flag<'a>(column: &ColumnName, is_set: bool, single: &Single<'a>) -> Attempt<Cell<'a>> {
    let value: ArrayRef = match single.column(&column.0)?.holds {
        Holds::Text(_) => Arc::new(StringArray::from(vec![if is_set { "Y" } else { "N" }])),
        _ => Arc::new(BooleanArray::from(vec![is_set])),
    };
    single.cell(&column.0, &value)
}

impl Members {
    fn single<'a>(&'a self, session: &'a mut Session) -> Single<'a> {
        let easing = Easing { empty_as_null: self.settings.empty_as_null, rounds: self.settings.round };
        Single::new(&self.table, easing, session)
    }

    fn version<'a>(&self, version: i64, single: &Single<'a>) -> Attempt<Option<Cell<'a>>> {
        let column = self.settings.history.as_ref().and_then(|history| history.version.as_ref());
        column.map(|column| single.cell(&column.0, &number(version))).transpose()
    }

    fn add_unknown(&self, mut single: Single) -> Attempt<()> {
        let Some(key) = self.settings.unknown_key else { return Ok(()) };
        let key = single.cell(&self.settings.technical_key.0, &number(key.into()))?;
        if !single.has(&[(key.clone(), Comparison::Equal)])? {
            let cells = Vec::from_iter([key].into_iter().chain(self.version(1, &single)?));
            single.insert(&cells, None)?;
        }
        Ok(())
    }

    /// Gives the row's technical key, unless it would be new and nothing may be written.
    fn keep(&self, row: &RecordBatch, mut single: Single, writes: bool, known: &mut Known) -> Attempt<Option<i64>> {
        let settings = &self.settings;
        let [given @ .., now, at, starts, earliest, latest] = row.columns() else {
            return Err(Setback::Row(Problem::internal("a dimension lacks its times")));
        };
        let times = Times { now, starts, earliest, latest };
        let columns = settings.keys.keys().chain(self.attributes.iter().map(|(column, _)| column));
        let cells =
            columns.zip(given).map(|(column, value)| single.cell(column, value)).collect::<Attempt<Vec<_>>>()?;
        let (keys, attributes) = cells.split_at(settings.keys.len());
        if settings.history.is_some() {
            let values = keys.iter().map(|key| (key.column.name.as_str(), &key.value)).chain([("history.at", at)]);
            if let Some((name, _)) = values.into_iter().find(|(_, value)| value.is_null(0)) {
                return Err(Setback::Row(Problem::new(codes::NULL_KEY).field(name).value("NULL")));
            }
        }
        let natural = Vec::from_iter(keys.iter().map(|key| (key.clone(), Comparison::Same)));
        let found = self.find(&natural, attributes, at, &mut single)?;
        let Some(Found { key, version, changes }) = found else {
            let new = self.new_cells(&cells, 1, &times, &single)?;
            return writes.then(|| self.insert(new, &mut single, known)).transpose();
        };
        let is_versioned = changes.contains(&OnChange::Version);
        if changes.is_empty() || !writes {
            return Ok((!is_versioned).then_some(key));
        }

        known.keys.clear();
        let own = [single.test(&settings.technical_key.0, Comparison::Equal, &number(key))?];
        let (updated, mut key) = (stamps(&settings.updated_at, now, &single)?, key);
        if let Some(history) = settings.history.as_ref().filter(|_| is_versioned) {
            let later = (stamp(&history.valid_from, at, &single)?, Comparison::Greater);
            if single.has(&[&natural[..], &[later]].concat())? {
                return Err(Setback::Row(Problem::new(codes::LATE_CHANGE).arg("table", &self.table.name)));
            }
            let mut ended = vec![stamp(&history.valid_to, starts, &single)?];
            ended.extend(history.current.as_ref().map(|column| flag(column, false, &single)).transpose()?);
            let new = self.new_cells(&cells, version + 1, &times, &single)?;
            // First, for an index that allows one open version.
            single.update(&[&ended[..], &updated].concat(), &own)?;
            key = self.insert(new, &mut single, known)?;
        } else {
            single.update(&[attributes, &updated].concat(), &own)?;
        }
        if changes.contains(&OnChange::PunchThrough) {
            let punched =
                attributes.iter().zip(&self.attributes).filter(|(_, (_, way))| *way == OnChange::PunchThrough);
            single.update(&Vec::from_iter(punched.map(|(cell, _)| cell.clone()).chain(updated)), &natural)?;
        }
        Ok(Some(key))
    }

    fn find(
        &self,
        natural: &[Test],
        attributes: &[Cell],
        at: &ArrayRef,
        single: &mut Single,
    ) -> Attempt<Option<Found>> {
        let history = self.settings.history.as_ref();
        let version = history.and_then(|history| history.version.as_ref()).unwrap_or(&self.settings.technical_key);
        let (key, version) = (single.column(&self.settings.technical_key.0)?, single.column(&version.0)?);
        let valid = history.map(|history| [&history.valid_from, &history.valid_to].map(|end| stamp(end, at, single)));
        let mut selected = vec![single.name(key), single.name(version)];
        // Text is compared here, since a collation may not tell its changes.
        let is_text = |cell: &Cell| matches!(cell.column.holds, Holds::Text(_));
        for cell in attributes {
            selected.push(match is_text(cell) {
                true => single.name(cell.column),
                false => format!("case when {} then 1 end", single.all(&[(cell.clone(), Comparison::Same)])),
            });
        }
        let mut condition = single.all(natural);
        if let Some([from, to]) = valid {
            let (from, to) = (from?, to?);
            let (name, begun) = (single.name(from.column), single.all(&[(from, Comparison::AtMost)]));
            condition += &format!(" and ({name} is null or {begun}) and {}", single.all(&[(to, Comparison::Greater)]));
        }
        if let Some(unknown) = self.settings.unknown_key {
            condition += &format!(" and {} <> {unknown}", single.name(key));
        }
        let selected = Vec::from_iter(selected.iter().map(|item| single.text(item))).join(", ");
        let row = single.first(&format!("select {selected} from {} where {condition}", self.table.quoted))?;
        let Some([key, version, stored @ ..]) = row.as_deref() else { return Ok(None) };
        let has_changed = |cell: &Cell, stored: &Option<String>| match cell.value.as_string_opt::<i32>() {
            Some(text) if is_text(cell) => {
                let is_padded = cell.column.declared.starts_with("char") && !cell.column.declared.contains("var");
                let [old, new] = [stored.as_deref(), text.iter().next().flatten()].map(|text| {
                    let text = text.filter(|text| !(text.is_empty() && self.settings.empty_as_null));
                    text.map(|text| if is_padded { text.trim_end_matches(' ') } else { text })
                });
                old != new
            }
            _ => stored.is_none(),
        };
        let changed =
            attributes.iter().zip(stored).zip(&self.attributes).filter(|((cell, old), _)| has_changed(cell, old));
        Ok(Some(Found {
            key: integer(key.as_deref().unwrap_or_default())?,
            version: version.as_deref().map_or(Ok(1), integer)?,
            changes: changed.map(|(_, (_, way))| *way).collect(),
        }))
    }

    /// All of a new row but its technical key.
    fn new_cells<'a>(
        &self,
        given: &[Cell<'a>],
        version: i64,
        times: &Times,
        single: &Single<'a>,
    ) -> Attempt<Vec<Cell<'a>>> {
        let mut cells = [given, &stamps(&self.settings.inserted_at, times.now, single)?].concat();
        if let Some(history) = &self.settings.history {
            cells.push(stamp(&history.valid_from, if version == 1 { times.earliest } else { times.starts }, single)?);
            cells.push(stamp(&history.valid_to, times.latest, single)?);
            cells.extend(self.version(version, single)?);
            cells.extend(history.current.as_ref().map(|column| flag(column, true, single)).transpose()?);
        }
        Ok(cells)
    }

    /// It fails only at the server, since the row before it may have been ended.
    fn insert<'a>(&self, mut cells: Vec<Cell<'a>>, single: &mut Single<'a>, known: &mut Known) -> Attempt<i64> {
        let (column, dialect) = (single.column(&self.settings.technical_key.0)?, single.session.dialect);
        let none = || Setback::Server(Failure::Other(format!("it gave no value for `{}`", column.name)));
        if self.settings.auto_increment {
            return single.insert(&cells, Some(column))?.ok_or_else(none);
        }
        let key = match (&self.settings.sequence, known.largest) {
            (Some(name), _) => {
                let next = match dialect {
                    Dialect::Oracle | Dialect::Dameng => format!("{}.nextval", dialect.table(name)),
                    Dialect::MySql | Dialect::SqlServer => format!("next value for {}", dialect.table(name)),
                    _ => format!("nextval({})", dialect.text(name)),
                };
                single.number(&format!("select {}{}", single.text(&next), dialect.no_table()))?.ok_or_else(none)?
            }
            (None, Some(largest)) => largest.saturating_add(1),
            (None, None) => {
                let largest = single.text(&format!("max({})", single.name(column)));
                single.number(&format!("select {largest} from {}", self.table.quoted))?.unwrap_or(0).saturating_add(1)
            }
        };
        cells.push(Cell { column, value: number(key) });
        single.insert(&cells, None)?;
        known.largest = Some(key);
        Ok(key)
    }
}
