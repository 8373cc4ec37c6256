//! The thread of a step that is an [`Operator`]. Jobs on the pool compute the arguments of the next batches while this
//! thread does the work of one, so a database never waits for us.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::{Duration, Instant};

use arrow::array::{ArrayRef, AsArray, RecordBatch, UInt32Array, UInt64Array, new_null_array};
use arrow::compute::{concat_batches, take};
use arrow::datatypes::UInt64Type;
use samovar_model::{Problem, Result};
use samovar_step::codes::{self, stopped};
use samovar_step::jobs::{Jobs, timed};
use samovar_step::operator::{Operator, Outlet, Work, Worker};
use samovar_step::source::{self, Decoded};

use crate::execute::Attempt;
use crate::meters;
use crate::rowwise::Rowwise;
use crate::spill::Parked;
use crate::stage::Ports;

/// Small batches are joined up to this size, or to the run's count of rows in a batch.
const JOINED_BYTES: usize = 4 << 20;

/// Rows that come slowly go on as they come, which keeps the pace that an earlier step sets.
const JOINING_TIME: Duration = Duration::from_millis(250);

/// Where a column of the step's result comes from.
#[derive(Clone, Copy)]
pub enum Slot {
    Input(usize),
    Added(usize),
}

pub struct Operated {
    pub operator: Arc<dyn Operator>,
    pub input: Option<Arc<Input>>,
    pub slots: Vec<Slot>,
}

/// The last column of its batches is the rows' positions.
pub struct Input {
    pub queue: usize,
    pub arguments: Rowwise,
    /// Where the arguments' columns, and those of the bad rows, stand in the batches.
    pub reads: Vec<usize>,
    pub bad_row_reads: Vec<usize>,
}

/// One batch between its job and its work.
struct Batch {
    rows: RecordBatch,
    /// The index in `rows` of each row of the arguments, if some had no arguments.
    kept: Option<UInt32Array>,
    bad: Vec<(u32, Problem)>,
}

pub struct Operating<'a> {
    attempt: &'a Attempt,
    operated: &'a Operated,
    ports: &'a Ports,
    is_wanted: &'a dyn Fn() -> bool,
    batch: Option<Batch>,
    sequence: i64,
    busy: Arc<AtomicU64>,
}

impl<'a> Operating<'a> {
    pub fn new(
        attempt: &'a Attempt,
        operated: &'a Operated,
        ports: &'a Ports,
        is_wanted: &'a dyn Fn() -> bool,
    ) -> Self {
        Self { attempt, operated, ports, is_wanted, batch: None, sequence: 0, busy: ports.meter.busy_nanos.clone() }
    }

    pub fn run(mut self, worker: Arc<dyn Worker>) -> Result<()> {
        if worker.times_itself() {
            self.busy = Arc::default();
        }
        let (attempt, busy, appetite) = (self.attempt, self.busy.clone(), worker.appetite());
        let mut batches: Box<dyn Iterator<Item = Result<RecordBatch>>> = match &self.operated.input {
            Some(input) => {
                Box::new(std::iter::from_fn(|| next_batch(attempt, input.queue, appetite).transpose()).fuse())
            }
            None => Box::new(std::iter::empty()),
        };
        if worker.waits_for_input() {
            let parked =
                batches.map(|batch| attempt.spill.park(&batch?, &self.ports.meter)).collect::<Result<Vec<_>>>()?;
            batches = Box::new(parked.into_iter().map(Parked::take));
        }
        timed(&busy, || worker.start(&mut self))?;
        let (ahead, mut under_way) = ((samovar_step::jobs::cores() * 2 / appetite).max(2), 0);
        let mut jobs = Jobs::new(ahead, self.ports.meter.busy_nanos.clone());
        let queue = self.operated.input.as_ref().map(|input| input.queue);
        let has_input = || queue.is_some_and(|queue| attempt.resources.queues.has_batch(queue));
        while (self.is_wanted)() {
            // Waiting rows are taken first, so that they are prepared during the work and not after it.
            let ready = if under_way < ahead && has_input() { None } else { jobs.ready()? };
            let next = match ready {
                Some(next) => next,
                None => match batches.next().transpose()?.zip(self.operated.input.clone()) {
                    Some((rows, input)) => {
                        let worker = worker.clone();
                        jobs.start(move || input.prepare(rows, worker));
                        under_way += 1;
                        continue;
                    }
                    None => match jobs.wait()? {
                        Some(next) => next,
                        None => return timed(&busy, || worker.finish(&mut self)),
                    },
                },
            };
            under_way -= 1;
            self.work(next)?;
        }
        Ok(())
    }

    fn pass(&mut self, columns: Vec<ArrayRef>, positions: UInt64Array) -> Result<bool> {
        let rows = source::batch(self.ports.main.schema.clone(), columns, positions.len())?;
        let decoded = Decoded { bytes: source::bytes_of(&rows) as u64, rows, positions, bad: Vec::new() };
        self.sequence += 1;
        self.attempt.deliver(self.ports.pass(self.sequence, vec![decoded], &self.attempt.origins)?)?;
        Ok((self.is_wanted)())
    }

    fn work(&mut self, (batch, work): (Batch, Option<Work>)) -> Result<()> {
        if self.attempt.stop.is_cancelled() {
            return Err(stopped());
        }
        self.batch = Some(batch);
        let busy = self.busy.clone();
        work.map_or(Ok(()), |work| timed(&busy, || work(self)))?;
        let Some((Batch { rows, mut bad, .. }, input)) = self.batch.take().zip(self.operated.input.as_ref()) else {
            return Ok(());
        };
        bad.sort_by_key(|(row, _)| *row);
        self.sequence += 1;
        let (positions, origins) = (positions(&rows), &self.attempt.origins);
        self.attempt.deliver(self.ports.set_aside(
            self.sequence,
            &rows,
            &input.bad_row_reads,
            positions,
            bad,
            origins,
        )?)
    }
}

fn positions(rows: &RecordBatch) -> &UInt64Array {
    rows.column(rows.num_columns() - 1).as_primitive::<UInt64Type>()
}

/// Each batch may cost round trips, so small ones are joined, unless someone waits to see rows trickle through.
fn next_batch(attempt: &Attempt, queue: usize, appetite: usize) -> Result<Option<RecordBatch>> {
    let (mut parts, mut rows, mut bytes) = (Vec::new(), 0, 0);
    let least = if attempt.is_trickling { 1 } else { (appetite * attempt.resources.batch_rows).div_ceil(2) };
    let start = Instant::now();
    while rows < least && bytes < JOINED_BYTES && (parts.is_empty() || start.elapsed() < JOINING_TIME) {
        let Some(part) = futures::executor::block_on(attempt.resources.queues.pop(queue))? else { break };
        (rows, bytes) = (rows + part.num_rows(), bytes + source::bytes_of(&part));
        parts.push(part);
    }
    parts.first().map(|first| concat_batches(first.schema_ref(), &parts).map_err(codes::arrow)).transpose()
}

impl Input {
    fn prepare(&self, rows: RecordBatch, worker: Arc<dyn Worker>) -> Result<(Batch, Option<Work>)> {
        let applied = self.arguments.apply(rows.project(&self.reads).map_err(codes::arrow)?, false)?;
        let work = (applied.main.rows.num_rows() > 0).then(|| worker.work(applied.main.rows)).transpose()?;
        Ok((Batch { rows, kept: applied.main.kept, bad: applied.bad }, work))
    }
}

impl Outlet for Operating<'_> {
    fn emit(&mut self, rows: &UInt32Array, fields: Vec<ArrayRef>) -> Result<bool> {
        let Some(batch) = &self.batch else {
            let columns =
                self.operated.slots.iter().zip(self.ports.main.schema.fields()).map(|(slot, field)| match slot {
                    Slot::Input(_) => new_null_array(field.data_type(), rows.len()),
                    Slot::Added(index) => fields[*index].clone(),
                });
            return self.pass(columns.collect(), UInt64Array::from_value(0, rows.len()));
        };
        let indices = batch.kept.as_ref().map(|kept| take(kept, rows, None)).transpose().map_err(codes::arrow)?;
        let indices = indices.as_ref().map_or(rows, |indices| indices.as_primitive());
        let is_all = indices.values().iter().copied().eq(0..batch.rows.num_rows() as u32);
        let taken = |column: &ArrayRef| {
            if is_all { Ok(column.clone()) } else { take(column, indices, None).map_err(codes::arrow) }
        };
        let columns = self.operated.slots.iter().map(|slot| match slot {
            Slot::Input(index) => taken(batch.rows.column(*index)),
            Slot::Added(index) => Ok(fields[*index].clone()),
        });
        let positions = taken(batch.rows.column(batch.rows.num_columns() - 1))?.as_primitive().clone();
        self.pass(columns.collect::<Result<_>>()?, positions)
    }

    fn wrote(&mut self, written: usize, filtered: usize) {
        meters::add(&self.ports.meter.rows_out, written);
        meters::add(&self.ports.meter.rows_declined, filtered);
    }

    fn reject(&mut self, row: usize, problem: Problem) {
        if let Some(Batch { kept, bad, .. }) = &mut self.batch {
            bad.push((kept.as_ref().map_or(row as u32, |kept| kept.value(row)), problem));
        }
    }

    fn tolerance(&self) -> usize {
        let found = self.batch.as_ref().map_or(0, |batch| batch.bad.len());
        if self.ports.counts_bad_rows() { self.attempt.error_limit.room().saturating_sub(found) } else { usize::MAX }
    }
}
