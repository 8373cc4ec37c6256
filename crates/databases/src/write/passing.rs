//! What the steps share that write row by row in the run's transaction, and pass their rows on.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::Release;

use arrow::array::{RecordBatch, UInt32Array};
use parking_lot::Mutex;
use samovar_model::Result;
use samovar_step::PlanContext;
use samovar_step::operator::{Outlet, WorkContext};
use samovar_step::target::{Effect, Target};

use super::load::Load;
use super::narrow::{Done, narrow};
use super::receipts;
use super::single::{Attempt, Setback};
use super::turns::Turn;
use crate::address::Address;
use crate::blame;
use crate::catalog::{Table, bare};
use crate::dialect::Dialect;
use crate::session::Session;

pub struct Destination {
    pub address: Address,
    being_read: Arc<Mutex<HashSet<String>>>,
}

impl Destination {
    pub fn new(connection: &str, cx: &PlanContext) -> Result<Self> {
        cx.project.refuse_read_only(connection).map_err(|problems| problems.at("connection"))?;
        Ok(Self { address: Address::of_step(connection, cx)?, being_read: cx.being_read.clone() })
    }

    /// For a step that plans.
    pub fn table(&self, name: &str) -> Result<(Table, Dialect)> {
        let mut session = Session::look(&self.address)?;
        Ok((session.writable(name).flatten().map_err(|problems| problems.at("table"))?, session.dialect))
    }

    /// `needs_receipt` if the same rows again would change the table.
    pub fn target(&self, table: &str, effect: Effect, needs_receipt: bool) -> Target {
        let witness = needs_receipt.then(|| receipts::witness(&self.address));
        Target { name: self.address.identity_of(table), effect, witness, keeper: None }
    }

    /// None in a preview or a rehearsal.
    pub fn open(&self, table: &str, cx: &WorkContext) -> Result<Option<Passing>> {
        if !cx.may_write {
            return Ok(None);
        }
        let load = Load::share(&self.address, None, cx)?;
        // It waits for no parent, since that may get its rows from here.
        let turn = Arc::new(Turn { table: bare(table), parents: Vec::new(), deletes: false, is_over: false.into() });
        load.turns.add(turn.clone());
        let is_file = self.address.dialect == Dialect::Sqlite;
        Ok(Some(Passing { load, turn, waits: is_file && self.being_read.lock().contains(&self.address.identity()) }))
    }
}

impl Session {
    /// As [`Self::find_table`], for a table that can roll back.
    pub fn writable(&mut self, name: &str) -> Result<Result<Table>> {
        Ok(self.find_table(name)?.and_then(|table| table.refuse_without_transactions().map(|()| table)))
    }
}

pub struct Passing {
    pub load: Arc<Load>,
    turn: Arc<Turn>,
    /// A writer locks SQLite's readers out.
    pub waits: bool,
}

impl Passing {
    pub fn finish(&self) {
        self.turn.is_over.store(true, Release);
    }
}

/// Does `one` for each row, and gives the good rows with their results. After it has failed at the server, some of what
/// it did before is undone, and asked for again.
pub fn each<T>(
    arguments: &RecordBatch,
    session: &mut Session,
    outlet: &mut dyn Outlet,
    mut one: impl FnMut(&mut Session, usize) -> Attempt<T>,
) -> Result<(UInt32Array, Vec<T>)> {
    let (count, zone) = (arguments.num_rows(), session.address.zone);
    let mut results = Vec::from_iter(std::iter::repeat_with(|| None).take(count));
    let done = narrow(count, outlet.tolerance(), session, |session, range| {
        let mut found = Vec::new();
        for row in range.clone() {
            found.push(match one(session, row) {
                Ok(result) => Ok(result),
                Err(Setback::Row(problem)) => Err(problem),
                Err(Setback::Server(failure)) => return Err(failure),
            });
        }
        results[range].iter_mut().zip(found).for_each(|(slot, result)| *slot = Some(result));
        Ok(Done::default())
    })?;
    for (row, cause) in done.rejected {
        outlet.reject(row, blame::refused(&cause.unwrap_or_default(), arguments, &[], row, zone));
    }
    let (mut rows, mut good) = (Vec::new(), Vec::new());
    for (row, result) in results.into_iter().enumerate() {
        match result {
            Some(Ok(result)) => {
                rows.push(row as u32);
                good.push(result);
            }
            Some(Err(problem)) => outlet.reject(row, problem),
            None => {}
        }
    }
    Ok((rows.into(), good))
}
