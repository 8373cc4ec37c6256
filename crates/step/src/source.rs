//! A source cuts its input into chunks, one after another. The engine decodes them on all cores and
//! puts them back in order.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BooleanArray, RecordBatch, RecordBatchOptions, UInt64Array};
use arrow::compute::{filter, filter_record_batch};
use arrow::datatypes::SchemaRef;
use parking_lot::{Mutex, RwLock};
use samovar_model::{Problem, Result};
use tokio_util::sync::CancellationToken;

use crate::convert::without;
use crate::progress::{Cursor, Mark, Tracked};

pub trait Source: Send + Sync {
    fn schema(&self) -> SchemaRef;

    /// Whether the field is text whose type was guessed. The step then heeds [`crate::PlanContext::widened`] for it.
    fn is_inferred(&self, _field: usize) -> bool {
        false
    }

    /// The mask by which the field is read from text, declared or found.
    fn mask(&self, _field: usize) -> Option<&str> {
        None
    }

    /// Whether a file at `place` would be one of the several that are read.
    fn would_find(&self, _place: &samovar_storage::Place) -> bool {
        false
    }

    /// All its rows, if it has them already.
    fn at_hand(&self) -> Option<&RecordBatch> {
        None
    }

    fn tracked(&self) -> Option<Tracked> {
        None
    }

    /// A place that a user has written, as a mark's value.
    fn place(&self, text: &str) -> Result<String> {
        Ok(text.to_owned())
    }

    /// After each commit that has moved its place. A failure is only a warning.
    fn committed(&self, _mark: &Mark) -> Result<()> {
        Ok(())
    }

    /// The iterator has a thread to itself, and may block.
    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks>;
}

pub type Chunks = Box<dyn Iterator<Item = Result<Chunk>> + Send>;

/// The work of decoding. To have the run start again with a wider type for an inferred field, it fails
/// with [`crate::codes::WIDENED`], naming the `field` and its `type`.
pub type Chunk = Box<dyn FnOnce() -> Result<Vec<Decoded>> + Send>;

#[derive(Clone)]
pub struct ReadContext {
    /// The fields to decode, ascending. No step reads the others.
    pub columns: Vec<usize>,
    /// The schema of those fields.
    pub schema: SchemaRef,
    /// About how many rows a batch should hold.
    pub batch_rows: usize,
    pub origins: Arc<Origins>,
    /// For a source that is [`Source::tracked`].
    pub cursor: Option<Arc<Cursor>>,
    pub gauge: Arc<Gauge>,
    pub stop: CancellationToken,
}

impl ReadContext {
    /// For a source's first fields, outside a run.
    pub fn whole(schema: SchemaRef) -> Self {
        let (columns, (origins, cursor, gauge, stop)) = (Vec::from_iter(0..schema.fields().len()), Default::default());
        Self { columns, schema, batch_rows: 8192, origins, cursor, gauge, stop }
    }
}

/// How far a source has got through its files; and of a topic, how many messages it is behind.
#[derive(Debug, Default)]
pub struct Gauge(Mutex<Option<Reading>>, Mutex<Option<Lag>>);

#[derive(Clone, Copy, Debug)]
struct Lag {
    at_start: u64,
    now: u64,
}

#[derive(Debug, Default)]
struct Reading {
    /// Where each file that has not been begun ends, from the last to the next.
    ends: Vec<u64>,
    file: Range<u64>,
    at: u64,
}

impl Gauge {
    /// The sizes of the files, in their order.
    pub fn expect(&self, sizes: Vec<u64>) {
        let mut ends = sizes;
        (1..ends.len()).for_each(|file| ends[file] += ends[file - 1]);
        ends.reverse();
        *self.0.lock() = Some(Reading { ends, ..Reading::default() });
    }

    pub fn begin_file(&self) {
        if let Some(reading) = &mut *self.0.lock() {
            reading.at = reading.file.end;
            reading.file = reading.at..reading.ends.pop().unwrap_or(reading.at);
        }
    }

    /// Counts more bytes of the present file.
    pub fn advance(&self, bytes: u64) {
        if let Some(reading) = &mut *self.0.lock() {
            reading.at = reading.at.saturating_add(bytes).min(reading.file.end);
        }
    }

    pub fn set_lag(&self, messages: u64) {
        self.1.lock().get_or_insert(Lag { at_start: messages, now: messages }).now = messages;
    }

    /// What was read will not be committed, and so is still to be read.
    pub fn take_back(&self) {
        self.1.lock().iter_mut().for_each(|lag| lag.now = lag.at_start);
    }

    pub fn lag(&self) -> Option<u64> {
        self.1.lock().map(|lag| lag.now)
    }

    /// The bytes that have been read, and all of them, if that is known.
    pub fn read(&self) -> Option<(u64, u64)> {
        self.0.lock().as_ref().map(|reading| (reading.at, *reading.ends.first().unwrap_or(&reading.file.end)))
    }
}

pub struct Decoded {
    pub rows: RecordBatch,
    /// Where each row came from: the value of [`Origins::add`], plus its line or number.
    pub positions: UInt64Array,
    pub bad: Vec<BadRow>,
    pub bytes: u64,
}

impl Decoded {
    /// Good rows whose positions count up from `first`.
    pub fn numbered(rows: RecordBatch, first: u64) -> Self {
        let positions = UInt64Array::from_iter_values(first..first + rows.num_rows() as u64);
        Self { bytes: bytes_of(&rows) as u64, rows, positions, bad: Vec::new() }
    }

    /// Turns the rows that have a problem into bad rows. `cells` gives the fields of a row as text.
    pub fn reject(
        &mut self,
        mut problems: Vec<(usize, Problem)>,
        cells: impl Fn(usize) -> Vec<Option<String>>,
    ) -> Result<()> {
        // Stable, so that a row with two problems keeps the first.
        problems.sort_by_key(|(row, _)| *row);
        problems.dedup_by_key(|(row, _)| *row);
        let Some(good) = without(self.rows.num_rows(), problems.iter().map(|(row, _)| *row)).map(BooleanArray::from)
        else {
            return Ok(());
        };
        let bad = problems.into_iter().map(|(row, problem)| BadRow {
            position: self.positions.value(row),
            problem,
            cells: cells(row),
        });
        self.bad.extend(bad);
        self.bad.sort_by_key(|row| row.position);
        self.rows = filter_record_batch(&self.rows, &good).map_err(crate::codes::arrow)?;
        self.positions = filter(&self.positions, &good).map_err(crate::codes::arrow)?.as_primitive().clone();
        Ok(())
    }
}

/// The argument of a bad row's problem that says how many lines it spans. A stray quote can swallow many rows, and each
/// counts against the error limit.
pub const LINES: &str = "lines";

pub struct BadRow {
    pub position: u64,
    pub problem: Problem,
    /// Every field of the source, as text.
    pub cells: Vec<Option<String>>,
}

pub enum Origin {
    /// A text file, whose positions are lines.
    Lines(String),
    /// A file whose positions are row numbers.
    Rows(String),
    /// A topic's partition, whose positions are offsets from this one.
    Offsets(String, u64),
    /// The rows that a step made, counted from 1.
    Step,
}

/// Lets one integer per row name its file and line.
#[derive(Default)]
pub struct Origins(RwLock<Vec<Origin>>);

const NUMBER_BITS: u32 = 40;

impl Origins {
    pub fn add(&self, origin: Origin) -> u64 {
        let mut origins = self.0.write();
        origins.push(origin);
        (origins.len() as u64 - 1) << NUMBER_BITS
    }

    pub fn place(&self, problem: Problem, position: u64) -> Problem {
        let number = position & ((1 << NUMBER_BITS) - 1);
        match self.0.read().get((position >> NUMBER_BITS) as usize) {
            Some(Origin::Lines(file)) => problem.file(file).line(number),
            Some(Origin::Rows(file)) => Problem { row: Some(number), ..problem.file(file) },
            Some(Origin::Offsets(partition, first)) => {
                Problem { offset: Some(first + number), ..problem.file(partition) }
            }
            Some(Origin::Step) | None => Problem { row: Some(number), ..problem },
        }
    }
}

/// Rows that are at hand.
pub struct InMemory(pub RecordBatch);

impl Source for InMemory {
    fn schema(&self) -> SchemaRef {
        self.0.schema()
    }

    fn at_hand(&self) -> Option<&RecordBatch> {
        Some(&self.0)
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        let (all, first) =
            (self.0.project(&cx.columns).map_err(crate::codes::arrow)?, cx.origins.add(Origin::Step) + 1);
        Ok(Box::new((0..all.num_rows()).step_by(cx.batch_rows).map(move |start| {
            let rows = all.slice(start, cx.batch_rows.min(all.num_rows() - start));
            Ok(Box::new(move || Ok(vec![Decoded::numbered(rows, first + start as u64)])) as Chunk)
        })))
    }
}

/// A batch that keeps its row count even with no columns.
pub fn batch(schema: SchemaRef, columns: Vec<ArrayRef>, rows: usize) -> Result<RecordBatch> {
    let options = RecordBatchOptions::new().with_row_count(Some(rows)).with_match_field_names(false);
    RecordBatch::try_new_with_options(schema, columns, &options).map_err(crate::codes::arrow)
}

/// The bytes that the rows of `batch` take, not counting spare capacity or the rest of a sliced array.
pub fn bytes_of(batch: &RecordBatch) -> usize {
    batch.columns().iter().map(|column| column.to_data().get_slice_memory_size().unwrap_or(0)).sum()
}

/// The chunks of each part in turn. A part is opened only when those before it have been read.
pub fn one_after_another<T: Send + 'static>(
    parts: Vec<T>,
    mut open: impl FnMut(T) -> Result<Chunks> + Send + 'static,
) -> Chunks {
    Box::new(
        parts
            .into_iter()
            .flat_map(move |part| open(part).unwrap_or_else(|problems| Box::new(std::iter::once(Err(problems))))),
    )
}
