use std::sync::Arc;
use std::time::{Duration, Instant};

use arrow::array::{BooleanArray, RecordBatch, UInt32Array};
use arrow::compute::filter;
use arrow::datatypes::Fields;
use indexmap::IndexMap;
use parking_lot::Mutex;
use samovar_model::names::Unique;
use samovar_model::{Problem, Result};
use samovar_step::codes::arrow;
use samovar_step::operator::{Operator, Outlet, Work, WorkContext, Worker};
use samovar_step::types::Cast;
use samovar_step::{Category, Formula, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::decoder::{self, Decoder};
use crate::address::Address;
use crate::bound::{self, Values};
use crate::drivers::{Access, Failure, Query};
use crate::session::Session;
use crate::settings::{self, Sql};
use crate::wire::{FULL_BYTES, Raw};
use crate::{blame, codes};

const BATCH_ROWS: usize = 8192;

/// Rows go on at least this often, so that a preview of a slow query shows some.
const PATIENCE: Duration = Duration::from_millis(200);

/// Runs a query for each row, and joins the row to every row of the result.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct TableJoin {
    /// A name from `samovar.yaml`, or a URL.
    #[schemars(extend("format" = "connection"))]
    connection: String,
    /// One SELECT in the database's own SQL, with a `?` for each argument. A column whose name is taken gets `_2`.
    sql: Sql,
    /// The field or formula for each `?`, in order.
    #[serde(default)]
    arguments: Vec<Formula>,
    /// Keeps a row whose query gives nothing, with NULL in the added fields.
    #[serde(default)]
    outer: bool,
    /// How many rows of each result are taken. If unset or 0, all.
    limit: Option<usize>,
    /// Other types for some of the added fields.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "own-field" }))]
    fields: IndexMap<String, Cast>,
}

impl Step for TableJoin {
    const TYPE: &str = "table-join";
    const TITLE: &str = "Table join";
    const CATEGORY: Category = Category::Transform;
    const ALIASES: &[&str] = &["Database join", "DBJoin", "数据库连接"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let (input, address) = (cx.input(0)?, Address::of_step(&self.connection, cx)?);
        let (arguments, kinds) = settings::arguments(&self.arguments, cx)?;
        let sql = bound::with_holes(&self.sql.fill(address.dialect, "sql", cx)?, &kinds, address.dialect)?;
        let mut columns = Session::look(&address)?.describe(&sql).map_err(|problems| problems.at("sql"))?;
        if columns.is_empty() {
            return Err(Problem::new(samovar_step::codes::NOT_A_QUERY).at("sql").into());
        }
        let mut taken = Unique::after(input.names());
        columns.iter_mut().for_each(|column| column.name = taken.take(&column.name));
        cx.being_read.lock().insert(address.identity());
        let limit = self.limit.filter(|limit| *limit > 0).unwrap_or(usize::MAX);
        let decoder = Decoder::new(columns, &self.fields, "fields", cx)?;
        Ok(Plan::Operate {
            arguments: Some(arguments),
            operator: Arc::new(Join { address, sql, decoder, is_outer: self.outer, limit }),
        })
    }
}

struct Join {
    address: Address,
    sql: String,
    decoder: Decoder,
    is_outer: bool,
    limit: usize,
}

struct Joining(Arc<Join>, Mutex<Session>);

impl Operator for Join {
    fn fields(&self) -> Fields {
        self.decoder.schema.fields().clone()
    }

    fn open(self: Arc<Self>, cx: &WorkContext) -> Result<Arc<dyn Worker>> {
        let mut session = Session::open(&self.address, Access::Read, &cx.stop)?;
        // Takes SQLite's lock now, before a step that writes to the same file can keep it out.
        session.version()?;
        Ok(Arc::new(Joining(self, session.into())))
    }
}

impl Worker for Joining {
    fn work(self: Arc<Self>, arguments: RecordBatch) -> Result<Work> {
        Ok(Box::new(move |outlet| self.0.join(&arguments, &mut self.1.lock(), outlet)))
    }
}

/// Result rows that have not gone on yet, each with the row that it was found for.
struct Results {
    raw: Raw,
    owners: Vec<u32>,
    since: Instant,
}

impl Join {
    fn join(&self, arguments: &RecordBatch, session: &mut Session, outlet: &mut dyn Outlet) -> Result<()> {
        let (columns, bound) = (&self.decoder.columns, session.localized(arguments)?);
        let wanted = Vec::from_iter(0..columns.len());
        let mut results = Results { raw: Raw::default(), owners: Vec::new(), since: Instant::now() };
        for row in 0..arguments.num_rows() {
            let (values, mut count, mut passed) = (bound.slice(row, 1), 0, Ok(true));
            let query =
                Query { sql: &self.sql, values: Values::Flat(&values), columns, wanted: &wanted, rows: BATCH_ROWS };
            let fetched = session.fetch(query, &mut |fetched| {
                passed = decoder::cells(fetched)
                    .map_err(|cause| self.address.problem(codes::DATABASE_FAILED, cause))
                    .and_then(|raw| {
                        let taken = raw.rows.min(self.limit - count);
                        (0..taken).for_each(|index| results.raw.add_row(raw.row(index)));
                        results.owners.resize(results.raw.rows, row as u32);
                        count += taken;
                        let is_due = results.raw.rows >= BATCH_ROWS
                            || results.raw.bytes.len() >= FULL_BYTES
                            || results.since.elapsed() > PATIENCE;
                        if is_due { self.pass(&mut results, outlet) } else { Ok(true) }
                    });
                matches!(passed, Ok(true)) && count < self.limit
            });
            match fetched {
                Err(Failure::Rows(cause)) if count == 0 => {
                    session.restart()?;
                    outlet.reject(
                        row,
                        blame::refused(
                            &cause,
                            arguments,
                            &Vec::from_iter(0..arguments.num_columns()),
                            row,
                            self.address.zone,
                        ),
                    );
                }
                Err(failure) => return Err(session.problem(failure)),
                Ok(()) if count == 0 && self.is_outer => {
                    results.raw.add_row(wanted.iter().map(|_| None));
                    results.owners.push(row as u32);
                }
                Ok(()) => {}
            }
            if !passed? {
                return Ok(());
            }
        }
        self.pass(&mut results, outlet).map(drop)
    }

    /// A result row that cannot be decoded makes a bad row of the row that it was found for.
    fn pass(&self, results: &mut Results, outlet: &mut dyn Outlet) -> Result<bool> {
        let (raw, owners) = (std::mem::take(&mut results.raw), std::mem::take(&mut results.owners));
        results.since = Instant::now();
        if raw.rows == 0 {
            return Ok(true);
        }
        let (arrays, problems) = self.decoder.decode(&raw, &Vec::from_iter(0..self.decoder.columns.len()))?;
        let mut is_good = vec![true; raw.rows];
        for (row, problem) in problems {
            if std::mem::take(&mut is_good[row]) {
                outlet.reject(owners[row] as usize, problem);
            }
        }
        let kept: UInt32Array =
            owners.into_iter().zip(&is_good).filter(|(_, is_good)| **is_good).map(|(owner, _)| owner).collect();
        let is_good = BooleanArray::from(is_good);
        outlet.emit(&kept, arrays.iter().map(|array| filter(array, &is_good).map_err(arrow)).collect::<Result<_>>()?)
    }
}
