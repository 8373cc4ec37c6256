//! Takes the rows of a `table-output` to its table. The pool checks and encodes a batch while the server takes the one
//! before.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock};

use arrow::array::{Array, RecordBatch, UInt32Array};
use arrow::compute::take_record_batch;
use arrow::datatypes::DataType;
use parking_lot::Mutex;
use samovar_model::report::{Act, Intent};
use samovar_model::{Problem, Problems, Result};
use samovar_step::codes::arrow;
use samovar_step::operator::{Operator, Outlet, Work, WorkContext, Worker};
use samovar_step::source;
use samovar_step::target::{Effect, Target};
use tokio_util::sync::CancellationToken;

use super::bulk::Bulk;
use super::fit::{Easing, fit};
use super::load::{Load, Script};
use super::narrow::{Done, narrow};
use super::output::{Mode, Promises};
use super::receipts;
use super::statements::Statements;
use super::turns::Turn;
use crate::address::Address;
use crate::catalog::{Holds, bare};
use crate::dialect::Dialect;
use crate::drivers::Failure;
use crate::session::Session;
use crate::{blame, bound, codes};

pub struct TableTarget {
    pub step: String,
    pub address: Address,
    pub table: String,
    /// Those of the arguments, with the keys first.
    pub columns: Vec<String>,
    /// 0 in a mode with keys where they are the primary key of a table that is still to be made.
    pub keys: usize,
    /// Those of `columns` that an upsert writes only into new rows.
    pub insert_only: Vec<usize>,
    pub null_keeps_value: bool,
    pub ignores_missing: bool,
    pub easing: Easing,
    pub mode: Mode,
    pub promises: Promises,
    pub create: Option<Script>,
    pub before: Vec<Script>,
    pub after: Vec<Script>,
    pub has_own_start: bool,
    /// The tables that its foreign keys refer to.
    pub parents: Vec<String>,
    pub writers: usize,
    pub rebalances: bool,
    pub being_read: Arc<Mutex<HashSet<String>>>,
}

impl Operator for TableTarget {
    fn target(&self) -> Option<Target> {
        let effect = match self.mode {
            Mode::ReplaceAll => Effect::Replaces,
            _ if self.promises.merges => Effect::Merges,
            _ if self.has_own_start => Effect::Unknown,
            Mode::Insert => Effect::Adds,
            _ => Effect::Merges,
        };
        let witness = (!self.mode.has_keys() && !self.promises.merges).then(|| receipts::witness(&self.address));
        Some(Target {
            name: self.address.identity_of(&self.table),
            effect,
            witness,
            keeper: Some(receipts::keeper(&self.address, &self.table, self.create.is_some())),
        })
    }

    fn intents(&self) -> Vec<Intent> {
        let statements = |act, scripts: &[Script]| scripts.iter().map(|script| Intent::new(act, &script.sql)).collect();
        let act = if self.mode == Mode::ReplaceAll { Act::Replace } else { Act::Add };
        let all: [Vec<_>; 4] = [
            statements(Act::Create, self.create.as_slice()),
            statements(Act::Sql, &self.before),
            vec![Intent::new(act, &self.table)],
            statements(Act::Sql, &self.after),
        ];
        all.concat()
    }

    fn open(self: Arc<Self>, cx: &WorkContext) -> Result<Arc<dyn Worker>> {
        let mut lanes = vec![Load::share(&self.address, None, cx)?];
        let is_first = cx.part.is_first();
        let before = self.create.iter().chain(self.before.iter().filter(|_| is_first)).cloned().collect::<Vec<_>>();
        lanes[0].add_scripts(&before, if cx.part == samovar_step::target::Part::Replay { &[] } else { &self.after });
        lanes[0].tables.lock().push(self.table.clone());
        // A receipt or a checkpoint speaks for one transaction.
        for lane in (1..self.writers).filter(|_| !cx.has_checkpoints && (cx.job.is_none() || self.mode.has_keys())) {
            lanes.push(Load::share(&self.address, Some(format!(" {} {lane}", self.step)), cx)?);
        }
        let (table, parents) = (bare(&self.table), self.parents.clone());
        let turn = Arc::new(Turn { table, parents, deletes: self.mode == Mode::Delete, is_over: false.into() });
        lanes[0].turns.add(turn.clone());
        Ok(Arc::new(TableWriter {
            turn,
            stop: cx.stop.clone(),
            target: self,
            lanes,
            shape: OnceLock::new(),
            is_bulk_refused: false.into(),
            bytes: cx.bytes.clone(),
        }))
    }
}

struct TableWriter {
    target: Arc<TableTarget>,
    lanes: Vec<Arc<Load>>,
    turn: Arc<Turn>,
    stop: CancellationToken,
    shape: OnceLock<Shape>,
    is_bulk_refused: AtomicBool,
    bytes: Arc<AtomicU64>,
}

/// The table as it is once the opening statements have run.
struct Shape {
    statements: Statements,
    /// For each of its columns, the argument.
    order: Vec<usize>,
    /// Those of its columns that choose a row's writer, and that name a row in a message.
    identity: Vec<usize>,
    bulk: Option<Bulk>,
    offset: Option<i32>,
}

/// The rows of one batch that go to one connection.
struct Share {
    rows: RecordBatch,
    /// The index of each in the batch.
    indices: UInt32Array,
    data: Option<Vec<u8>>,
}

impl Worker for TableWriter {
    /// A writer locks SQLite's readers out, and they keep it from writing to the file.
    fn waits_for_input(&self) -> bool {
        let is_read = self.target.being_read.lock().contains(&self.target.address.identity());
        (is_read && self.target.address.dialect == Dialect::Sqlite)
            || !self.lanes[0].turns.before(&self.turn).is_empty()
    }

    /// The server idles for four round trips between two loads.
    fn appetite(&self) -> usize {
        if self.target.mode.has_keys() { 1 } else { 4 }
    }

    fn finish(&self, _: &mut dyn Outlet) -> Result<()> {
        self.turn.is_over.store(true, Release);
        Ok(())
    }

    fn start(&self, _: &mut dyn Outlet) -> Result<()> {
        self.lanes[0].turns.wait_for(&self.turn, &self.stop)?;
        let shape = self.lanes[0].with(|session| self.target.shape(session))?;
        if self.lanes.len() > 1 && shape.statements.dialect == Dialect::Postgres {
            // One writer may wait for another's uncommitted row, and the server cannot see that this never ends.
            self.lanes
                .iter()
                .try_for_each(|lane| lane.with(|session| session.execute("set local lock_timeout = '60s'")))?;
        }
        self.shape.get_or_init(|| shape);
        Ok(())
    }

    fn work(self: Arc<Self>, arguments: RecordBatch) -> Result<Work> {
        let shape = self.shape()?;
        let (rows, mut problems) = self.checked(&arguments, shape)?;
        problems.sort_by_key(|(row, _)| *row);
        problems.dedup_by_key(|(row, _)| *row);
        let shares = self.shares(&rows, &problems, shape)?;
        self.bytes.fetch_add(source::bytes_of(&rows) as u64, Relaxed);
        Ok(Box::new(move |outlet| {
            problems.into_iter().for_each(|(row, problem)| outlet.reject(row, problem));
            let (tolerance, mut shares) = (outlet.tolerance(), shares.into_iter().zip(&self.lanes));
            let written = std::thread::scope(|scope| {
                let (first, writer) = (shares.next(), &*self);
                let others: Vec<_> =
                    shares.map(|(share, lane)| scope.spawn(move || writer.write(share, lane, tolerance))).collect();
                let first = first.map(|(share, lane)| writer.write(share, lane, tolerance));
                let others = others
                    .into_iter()
                    .map(|thread| thread.join().map_err(|_| Problem::internal("a writer was lost"))?);
                first.into_iter().chain(others).collect::<Result<Vec<_>>>()
            });
            for (done, indices) in written? {
                outlet.wrote(done.written, done.filtered);
                for (row, cause) in done.rejected.into_iter().map(|(row, cause)| (indices.value(row) as usize, cause)) {
                    outlet.reject(row, self.rejection(cause, &arguments, row)?);
                }
            }
            Ok(())
        }))
    }
}

impl TableTarget {
    fn shape(&self, session: &mut Session) -> Result<Shape> {
        let mut table = session.writable(&self.table).flatten().map_err(|problems| problems.at("table"))?;
        for column in table.columns.iter_mut().filter(|column| self.promises.binary.contains(&column.name)) {
            column.holds = Holds::Field(DataType::Binary);
        }
        let columns = Problems::gather(self.columns.iter().map(|name| table.column(name)))
            .map_err(|problems| problems.at("mapping"))?;
        let keys = if self.keys == 0 && self.mode.has_keys() { &table.primary[..] } else { &columns[..self.keys] };
        let mut order: Vec<_> =
            (0..columns.len()).filter(|index| self.mode != Mode::Delete || keys.contains(&columns[*index])).collect();
        let is_kept = |index: &usize| self.insert_only.contains(index) && !keys.contains(&columns[*index]);
        order.sort_by_key(|index| (!keys.contains(&columns[*index]), is_kept(index)));
        if self.mode.has_keys() && (keys.is_empty() || !keys.iter().all(|key| columns.contains(key))) {
            return Err(Problem::new(codes::NO_KEYS).at("keys").into());
        }
        let dialect = session.dialect;
        // MySQL's own upsert would take a clash on any unique index for a match, and overwrite another row.
        let has_upsert =
            !dialect.is_odbc() && table.is_unique(keys) && (dialect != Dialect::MySql || table.uniques.len() == 1);
        let naming = if self.mode.has_keys() { keys } else { &table.primary };
        let identity = (0..order.len()).filter(|place| naming.contains(&columns[order[*place]])).collect();
        let statements = Statements {
            columns: order.iter().map(|index| table.columns[columns[*index]].clone()).collect(),
            keys: keys.len(),
            updated: order.iter().filter(|index| !is_kept(index)).count(),
            null_keeps_value: self.null_keeps_value,
            ignores_missing: self.ignores_missing,
            table: table.quoted.clone(),
            mode: self.mode,
            has_upsert,
            dialect,
        };
        let bulk =
            Bulk::new(&statements.table, &statements.names(), &statements.columns.iter().collect::<Vec<_>>(), dialect);
        Ok(Shape {
            order,
            identity,
            bulk: bulk.filter(|_| !self.mode.has_keys()),
            offset: session.offset(),
            statements,
        })
    }
}

impl TableWriter {
    fn shape(&self) -> Result<&Shape> {
        self.shape.get().ok_or_else(|| Problem::internal("a table was written before its start").into())
    }

    /// The rows as the table takes them, and the problems of those that it must not get.
    fn checked(&self, arguments: &RecordBatch, shape: &Shape) -> Result<(RecordBatch, Vec<(usize, Problem)>)> {
        let Statements { columns, keys, dialect, .. } = &shape.statements;
        let TableTarget { easing, address, ignores_missing, .. } = &*self.target;
        let (mut arrays, mut problems) = (Vec::new(), Vec::new());
        for (place, (column, argument)) in columns.iter().zip(&shape.order).enumerate() {
            // A rounded key would find another row.
            let easing = Easing { rounds: easing.rounds && place >= *keys, ..*easing };
            let fitted = fit(arguments.column(*argument), column, easing, *dialect, address.zone, shape.offset);
            let (array, mut found) =
                fitted.map_err(|problems| problems.map(|problem| problem.field(&column.name)).at("mapping"))?;
            let nulls = (0..if place < *keys && !ignores_missing && array.null_count() > 0 { array.len() } else { 0 })
                .filter(|row| array.is_null(*row));
            found.extend(nulls.map(|row| (row, Problem::new(codes::NULL_KEY).value("NULL"))));
            problems.extend(found.into_iter().map(|(row, problem)| (row, problem.field(&column.name))));
            arrays.push(array);
        }
        Ok((bound::batch(arrays, arguments.num_rows())?, problems))
    }

    /// Rows with the same key go to the same connection, so they keep their order and never wait for each other.
    fn shares(&self, rows: &RecordBatch, bad: &[(usize, Problem)], shape: &Shape) -> Result<Vec<Share>> {
        // Only its own transaction sees a new parent.
        let count = if self.lanes[0].turns.involve(&self.turn) { 1 } else { self.lanes.len() };
        let is_dealt =
            count == 1 || shape.identity.is_empty() || (self.target.rebalances && !self.target.mode.has_keys());
        let keys: Vec<_> =
            shape.identity.iter().filter(|_| !is_dealt).map(|place| rows.column(*place).clone()).collect();
        let keys = bound::comparable(&keys)?;
        let hasher = std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default();
        let mut indices = vec![Vec::new(); count];
        for row in (0..rows.num_rows()).filter(|row| bad.binary_search_by_key(row, |(row, _)| *row).is_err()) {
            let lane =
                if is_dealt { row * count / rows.num_rows() } else { hasher.hash_one(keys.row(row)) as usize % count };
            indices[lane].push(row as u32);
        }
        let share = |indices: Vec<u32>| {
            let indices = UInt32Array::from(indices);
            let rows = if indices.len() == rows.num_rows() {
                rows.clone()
            } else {
                take_record_batch(rows, &indices).map_err(arrow)?
            };
            let bulk = shape.bulk.as_ref().filter(|_| !indices.is_empty() && !self.is_bulk_refused.load(Relaxed));
            Ok(Share { data: bulk.map(|bulk| bulk.data(&rows)).transpose()?, rows, indices })
        };
        indices.into_iter().map(share).collect()
    }

    /// The loader is tried first. It cannot say which row it minds, so after any complaint plain statements find out.
    fn write(
        &self,
        Share { rows, indices, data }: Share,
        lane: &Load,
        tolerance: usize,
    ) -> Result<(Done, UInt32Array)> {
        let (shape, count) = (self.shape()?, rows.num_rows());
        let done = lane.with(|session| {
            if let Some((bulk, data)) = shape.bulk.as_ref().zip(data).filter(|_| !self.is_bulk_refused.load(Relaxed)) {
                match session.atomically(|session| session.load(&bulk.sql, data)) {
                    Ok(taken) => return Ok(Statements::inserted(count, taken)),
                    Err(Failure::Refused(_)) => self.is_bulk_refused.store(true, Relaxed),
                    Err(Failure::Rows(_)) => {}
                    Err(failure) => return Err(session.problem(failure)),
                }
            }
            narrow(count, tolerance, session, |session, range| {
                shape.statements.write(&rows.slice(range.start, range.len()), session)
            })
        });
        Ok((done?, indices))
    }

    fn rejection(&self, cause: Option<String>, arguments: &RecordBatch, row: usize) -> Result<Problem> {
        let (shape, zone) = (self.shape()?, self.target.address.zone);
        let key: Vec<_> = shape.identity.iter().map(|place| shape.order[*place]).collect();
        let named = key.iter().map(|index| (self.target.columns[*index].as_str(), arguments.column(*index)));
        Ok(match cause {
            Some(cause) => blame::refused(&cause, arguments, &key, row, zone),
            None => blame::naming(Problem::new(codes::NO_MATCH).arg("table", &self.target.table), named, row, zone),
        })
    }
}
