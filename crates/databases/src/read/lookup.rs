use std::collections::HashMap;
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch, UInt32Array};
use arrow::compute::take_record_batch;
use arrow::datatypes::{DataType, Fields};
use arrow::row::RowConverter;
use indexmap::IndexMap;
use parking_lot::Mutex;
use samovar_model::names::Unique;
use samovar_model::{Problem, Problems, Result};
use samovar_step::codes::arrow;
use samovar_step::operator::{Operator, Outlet, Work, WorkContext, Worker};
use samovar_step::types::Cast;
use samovar_step::{Category, FieldName, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::decoder::{self, Decoder};
use super::search::Search;
use crate::address::Address;
use crate::catalog::TableColumn;
use crate::codes;
use crate::conditions::Condition;
use crate::drivers::{Access, Column, Query};
use crate::session::Session;
use crate::settings::{ColumnName, Sql};
use crate::wire::{Raw, Wire};
use crate::{blame, bound};

/// The cache has two generations of this size, and drops the older when the newer is full.
const GENERATION_BYTES: usize = 24 << 20;

/// What an entry costs besides its key and its values.
const ENTRY_BYTES: usize = 96;

/// Adds columns of the matching row of a database table to each row. It asks for many keys at once, and keeps the answers.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct TableLookup {
    /// A name from `samovar.yaml`, or a URL.
    #[schemars(extend("format" = "connection"))]
    connection: String,
    /// A table or a view, as `table` or `schema.table`.
    #[schemars(extend("format" = "database-table"))]
    table: String,
    /// Each column, and the field that it must equal. The database compares them, and NULL matches nothing.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "database-column" }))]
    keys: IndexMap<String, FieldName>,
    /// Other comparisons that the table's row must meet, besides the keys or in their place.
    #[serde(default)]
    conditions: Vec<Condition>,
    /// The columns to add. If unset, all but the keys. One whose name is taken gets `_2`.
    columns: Option<Vec<ColumnName>>,
    /// Other names for the added fields, in the order of `columns`.
    #[serde(default)]
    names: Vec<String>,
    /// For some of the added fields, the value that a row with no match gets in place of NULL.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "own-field" }))]
    defaults: IndexMap<String, String>,
    /// What becomes of a row that has no match.
    #[serde(default)]
    #[schemars(extend("default" = "keep"))]
    missing: Missing,
    /// A condition on the table's rows, in the database's own SQL.
    #[schemars(extend("format" = "formula"))]
    r#where: Option<Sql>,
    /// Of several matches the first in this order is taken, as in `updated desc`. If unset, several make a bad row.
    #[schemars(extend("format" = "formula"))]
    order_by: Option<Sql>,
    /// Without `order-by`, takes whichever of several matches the database gives first.
    #[serde(default)]
    any_match: bool,
    /// Other types for some of the added fields.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "own-field" }))]
    fields: IndexMap<String, Cast>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Missing {
    /// It goes on, with NULL in the added fields.
    #[default]
    Keep,
    /// It is filtered out.
    Drop,
    /// It is a bad row.
    BadRow,
}

impl Step for TableLookup {
    const TYPE: &str = "table-lookup";
    const TITLE: &str = "Table lookup";
    const CATEGORY: Category = Category::Transform;
    const ALIASES: &[&str] = &["Database lookup", "DBLookup", "数据库查询", "维表"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let (input, address) = (cx.input(0)?, Address::of_step(&self.connection, cx)?);
        let mut session = Session::look(&address)?;
        let table = session.find_table(&self.table).flatten().map_err(|problems| problems.at("table"))?;
        let Search { compared: keys, on, arguments } =
            Search::new(&self.keys, &self.conditions, &table, session.dialect, cx)?;

        let mut all =
            session.describe(&format!("select * from {}", table.quoted)).map_err(|problems| problems.at("table"))?;
        decoder::ask_for_dates_as_text(&mut all);
        let mut columns = match &self.columns {
            Some(named) => {
                Problems::gather(named.iter().map(|name| decoder::find(&name.0, &all).map(|index| all[index].clone())))
                    .map_err(|problems| problems.at("columns"))?
            }
            None => all.into_iter().filter(|column| keys.iter().all(|key| key.name != column.name)).collect(),
        };
        let (dialect, from) = (session.dialect, &table.quoted);
        let selected: String = columns
            .iter()
            .map(|column| column.selected(&format!("t.{}", dialect.name(&column.name)), dialect) + ", ")
            .collect();
        let mut clause = |sql: &Option<Sql>, words: &str, at| {
            let Some(sql) = sql else { return Ok(String::new()) };
            let clause = format!(" {words}\n{}\n", sql.fill(dialect, at, cx)?);
            session
                .describe(&format!("select 1 as one from {from} t{clause}"))
                .map(|_| clause)
                .map_err(|problems| problems.at(at))
        };
        let ending = clause(&self.r#where, "where", "where")? + &clause(&self.order_by, "order by", "order-by")?;
        let number = Column::new("", (Wire::Cast, DataType::Utf8));
        let sql = [
            format!("select {selected}{} n from (", number.selected(&format!("k.c{}", keys.len()), dialect)),
            format!(") k join {from} t on {on}{ending}"),
        ];

        let mut taken = Unique::after(input.names());
        for (place, column) in columns.iter_mut().enumerate() {
            column.name = taken.take(self.names.get(place).unwrap_or(&column.name));
        }
        let decoder = Decoder::new(columns.clone(), &self.fields, "fields", cx)?;
        let defaults = decoder.row_of(&self.defaults, "defaults")?;
        columns.push(number);
        cx.being_read.lock().extend([address.identity(), address.identity_of(&table.name) + LOOKED_UP]);
        let (table, missing, takes_first) = (table.name, self.missing, self.order_by.is_some() || self.any_match);
        let operator = Arc::new(Lookup { address, table, keys, sql, columns, decoder, defaults, missing, takes_first });
        Ok(Plan::Operate { arguments: Some(arguments), operator })
    }
}

/// Marks a table among those being read as one that is only looked into.
pub const LOOKED_UP: &str = "\0";

/// About how many bytes of values are asked for, and passed on, at once.
const SLICE_BYTES: usize = 8 << 20;

struct Lookup {
    address: Address,
    table: String,
    keys: Vec<TableColumn>,
    /// What stands before and after the keys.
    sql: [String; 2],
    /// Those of the query: the added ones, and the number of the key.
    columns: Vec<Column>,
    decoder: Decoder,
    /// One value for each added field.
    defaults: Vec<ArrayRef>,
    missing: Missing,
    takes_first: bool,
}

/// The answer for one key.
#[derive(Clone)]
enum Found {
    Nothing,
    /// The values, in Arrow's row format.
    One(Arc<[u8]>),
    Several,
    Bad(Box<Problem>),
}

struct Looking {
    lookup: Arc<Lookup>,
    values: RowConverter,
    /// What a row with no match gets.
    nothing: Arc<[u8]>,
    state: Mutex<State>,
}

struct State {
    session: Session,
    newer: HashMap<Box<[u8]>, Found>,
    older: HashMap<Box<[u8]>, Found>,
    bytes: usize,
    /// How many rows are taken at once. It grows while their values prove short.
    slice: usize,
}

impl Operator for Lookup {
    fn fields(&self) -> Fields {
        self.decoder.schema.fields().clone()
    }

    fn open(self: Arc<Self>, cx: &WorkContext) -> Result<Arc<dyn Worker>> {
        let values = bound::row_format(self.fields().iter().map(|field| field.data_type()))?;
        let nothing =
            values.convert_columns(&self.defaults).map_err(arrow)?.iter().flat_map(|row| row.data()).copied().collect();
        let mut session = Session::open(&self.address, Access::Read, &cx.stop)?;
        // Takes SQLite's lock now, before a step that writes to the same file can keep it out.
        session.version()?;
        let state = State { session, newer: HashMap::new(), older: HashMap::new(), bytes: 0, slice: 32 }.into();
        Ok(Arc::new(Looking { lookup: self, values, nothing, state }))
    }
}

impl Worker for Looking {
    fn work(self: Arc<Self>, keys: RecordBatch) -> Result<Work> {
        let spelled = bound::comparable(keys.columns())?;
        Ok(Box::new(move |outlet| {
            let (state, mut rows) = (&mut *self.state.lock(), 0..0);
            while rows.end < keys.num_rows() {
                rows = rows.end..keys.num_rows().min(rows.end + state.slice);
                self.learn(&keys, &spelled, rows.clone(), state)?;
                let found = rows.clone().map(|row| (row, &state.newer[spelled.row(row).data()]));
                let bytes = self.answer(&keys, found, outlet)?;
                state.slice = (SLICE_BYTES / (1 + bytes / rows.len())).clamp(1, 16 * state.slice);
            }
            Ok(())
        }))
    }
}

impl State {
    fn keep(&mut self, key: &[u8], found: Found) {
        self.bytes += if let Found::One(values) = &found { values.len() } else { 0 };
        if self.newer.insert(key.into(), found).is_none() {
            self.bytes += key.len() + ENTRY_BYTES;
        }
    }
}

impl Looking {
    /// Brings the answers for `rows` into the newer generation.
    fn learn(
        &self,
        keys: &RecordBatch,
        spelled: &arrow::row::Rows,
        rows: std::ops::Range<usize>,
        state: &mut State,
    ) -> Result<()> {
        if state.bytes > GENERATION_BYTES {
            (state.older, state.bytes) = (std::mem::take(&mut state.newer), 0);
        }
        let mut asked = Vec::new();
        for (row, key) in rows.map(|row| (row, spelled.row(row))) {
            if !state.newer.contains_key(key.data()) {
                let known = state.older.remove(key.data());
                asked.extend(known.is_none().then_some(row as u32));
                state.keep(key.data(), known.unwrap_or(Found::Nothing));
            }
        }
        let asked = UInt32Array::from(asked);
        let answers = self.ask(&take_record_batch(keys, &asked).map_err(arrow)?, &mut state.session)?;
        for (row, found) in asked.values().iter().zip(answers).filter(|(_, found)| !matches!(found, Found::Nothing)) {
            state.keep(spelled.row(*row as usize).data(), found);
        }
        Ok(())
    }

    fn ask(&self, keys: &RecordBatch, session: &mut Session) -> Result<Vec<Found>> {
        let Lookup { sql: [before, after], columns, decoder, .. } = &*self.lookup;
        let (mut found, width) = (vec![Found::Nothing; keys.num_rows()], columns.len() - 1);
        let numbered = bound::numbered(session.localized(keys)?.columns())?;
        let (like, wanted): (Vec<_>, Vec<_>) = (self.lookup.keys.iter().collect(), (0..columns.len()).collect());
        // Only the first match of each key is kept, so that a key with a million takes no memory.
        let (mut firsts, mut owners, mut counts, mut is_whole) =
            (Raw::default(), Vec::new(), vec![0u8; keys.num_rows()], true);
        for piece in bound::as_query(&numbered, &like, like.len(), session.dialect) {
            let sql = format!("{before}{}{after}", piece.sql);
            let query = Query { sql: &sql, values: piece.values(), columns, wanted: &wanted, rows: keys.num_rows() };
            let mut take = |fetched| {
                let raw = decoder::cells(fetched).inspect_err(|_| is_whole = false).unwrap_or_default();
                for row in 0..raw.rows {
                    let owner = raw
                        .row(row)
                        .last()
                        .flatten()
                        .and_then(|number| str::from_utf8(number).ok()?.parse::<usize>().ok());
                    match owner.and_then(|owner| Some((owner, counts.get_mut(owner)?))) {
                        Some((owner, count @ 0)) => {
                            *count = 1;
                            owners.push(owner);
                            firsts.add_row(raw.row(row).take(width));
                        }
                        Some((_, count)) => *count = 2,
                        None => is_whole = false,
                    }
                }
                true
            };
            session.fetch(query, &mut take).map_err(|failure| session.problem(failure))?;
        }
        if !is_whole {
            return Err(Problem::internal("the answer to a lookup names no key").into());
        }
        if !owners.is_empty() {
            let (arrays, problems) = decoder.decode(&firsts, &wanted[..width])?;
            let rows = self.values.convert_columns(&arrays).map_err(arrow)?;
            for (index, owner) in owners.iter().enumerate() {
                found[*owner] = Found::One(if width == 0 { Arc::default() } else { rows.row(index).data().into() });
            }
            problems.into_iter().for_each(|(index, problem)| found[owners[index]] = Found::Bad(problem.into()));
        }
        let several = found.iter_mut().zip(counts).filter(|(_, count)| *count > 1 && !self.lookup.takes_first);
        several.for_each(|(found, _)| *found = Found::Several);
        Ok(found)
    }

    /// Gives the bytes of the values.
    fn answer<'a>(
        &self,
        keys: &RecordBatch,
        found: impl Iterator<Item = (usize, &'a Found)>,
        outlet: &mut dyn Outlet,
    ) -> Result<usize> {
        let (parser, mut rows, mut values, mut bytes) = (self.values.parser(), Vec::new(), Vec::new(), 0);
        let of_key = |code, row| {
            let (names, all) =
                (keys.schema_ref().fields().iter().map(|field| field.name().as_str()), Vec::from_iter(keys.columns()));
            blame::naming(
                Problem::new(code).arg("table", &self.lookup.table),
                names.zip(all),
                row,
                self.lookup.address.zone,
            )
        };
        for (row, found) in found {
            let matched = match (found, self.lookup.missing) {
                (Found::One(values), _) => Ok(values),
                (Found::Nothing, Missing::Keep) => Ok(&self.nothing),
                (Found::Nothing, Missing::Drop) => continue,
                (Found::Nothing, Missing::BadRow) => Err(of_key(codes::NO_MATCH, row)),
                (Found::Several, _) => Err(of_key(codes::SEVERAL_MATCHES, row)),
                (Found::Bad(problem), _) => Err(Problem::clone(problem)),
            };
            match matched {
                Ok(matched) => {
                    rows.push(row as u32);
                    bytes += matched.len();
                    values.push(parser.parse(matched));
                }
                Err(problem) => outlet.reject(row, problem),
            }
        }
        let fields: Vec<ArrayRef> = self.values.convert_rows(values).map_err(arrow)?;
        outlet.emit(&rows.into(), fields).map(|_| bytes)
    }
}
