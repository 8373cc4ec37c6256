//! Rows sorted into bins, each in the order that its rows came. They stay in memory while they are few.

use std::io::{Cursor, Write};
use std::path::PathBuf;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::compute::interleave_record_batch;
use arrow::ipc::reader::StreamReader;
use arrow::ipc::writer::StreamWriter;
use samovar_model::{Problem, Result};
use samovar_step::codes::arrow as failed;
use samovar_step::jobs::{self, Jobs, Next};
use samovar_step::sink::WriteContext;
use samovar_step::source::bytes_of;
use samovar_storage::Place;
use tempfile::NamedTempFile;

use crate::hudi::read::{self, Piece};

const HELD_BYTES: usize = 24 << 20;
const PIECE_ROWS: usize = 8192;

/// The bin of a row that is left out.
pub const NOWHERE: u32 = u32::MAX;

#[derive(Clone)]
enum Stored {
    Held(RecordBatch),
    /// Its start and its length in the file.
    Written(u64, usize),
}

pub struct Spool {
    cx: WriteContext,
    held: Vec<RecordBatch>,
    held_bytes: usize,
    /// For each bin, the batch and the row of each of its rows that are held.
    picks: Vec<Vec<(usize, usize)>>,
    bins: Vec<Vec<Stored>>,
    pub counts: Vec<usize>,
    /// Of all rows, in memory.
    pub bytes: usize,
    file: Option<(NamedTempFile, u64)>,
    jobs: Jobs<(usize, Vec<u8>)>,
}

impl Spool {
    pub fn new(cx: &WriteContext) -> Self {
        let (held, held_bytes, picks, bins, counts, bytes, file) = Default::default();
        let jobs = Jobs::new(8 * jobs::cores(), cx.busy_nanos.clone());
        Self { cx: cx.clone(), held, held_bytes, picks, bins, counts, bytes, file, jobs }
    }

    pub fn push(&mut self, rows: RecordBatch, bins: impl Iterator<Item = u32>) -> Result<()> {
        for (row, bin) in bins.enumerate().filter(|(_, bin)| *bin != NOWHERE).map(|(row, bin)| (row, bin as usize)) {
            if bin >= self.picks.len() {
                self.picks.resize(bin + 1, Vec::new());
                self.bins.resize(bin + 1, Vec::new());
                self.counts.resize(bin + 1, 0);
            }
            self.picks[bin].push((self.held.len(), row));
            self.counts[bin] += 1;
        }
        self.bytes += bytes_of(&rows);
        self.held_bytes += bytes_of(&rows) + 16 * rows.num_rows() + 256 * rows.num_columns();
        self.held.push(rows);
        // With many bins more is held, or each would get pieces of a few rows.
        if self.held_bytes >= HELD_BYTES * (1 + self.bins.len() / 100).min(4) {
            for (bin, gather) in self.take() {
                self.jobs.start(move || {
                    let rows = gather()?;
                    let bytes = Vec::with_capacity(bytes_of(&rows) + (16 << 10));
                    let mut writer = StreamWriter::try_new(bytes, rows.schema_ref()).map_err(failed)?;
                    Ok((bin, writer.write(&rows).and_then(|()| writer.into_inner()).map_err(failed)?))
                });
                self.store(Jobs::ready)?;
            }
        }
        self.store(Jobs::ready)
    }

    /// The work of gathering each piece of what is held.
    fn take(&mut self) -> Vec<(usize, impl FnOnce() -> Result<RecordBatch> + Send + use<>)> {
        let (held, mut pieces): (Arc<[_]>, _) = (std::mem::take(&mut self.held).into(), Vec::new());
        self.held_bytes = 0;
        for (bin, picks) in self.picks.iter_mut().enumerate() {
            let picks = std::mem::take(picks);
            for picks in picks.chunks(picks.len().div_ceil(picks.len().div_ceil(PIECE_ROWS).max(1)).max(1)) {
                let (held, picks) = (held.clone(), picks.to_vec());
                pieces.push((bin, move || gather(&held, picks)));
            }
        }
        pieces
    }

    fn store(&mut self, next: Next<(usize, Vec<u8>)>) -> Result<()> {
        let scratch = &self.cx.scratch;
        while let Some((bin, bytes)) = next(&mut self.jobs)? {
            let (file, length) = match &mut self.file {
                Some(open) => open,
                none => none.insert((
                    NamedTempFile::new_in(scratch).map_err(|cause| Problem::cannot_write(scratch, cause))?,
                    0,
                )),
            };
            file.write_all(&bytes).map_err(|cause| Problem::cannot_write(scratch, cause))?;
            self.bins[bin].push(Stored::Written(*length, bytes.len()));
            *length += bytes.len() as u64;
        }
        Ok(())
    }

    /// After the last row, and before the first is read.
    pub fn close(&mut self) -> Result<()> {
        self.store(Jobs::wait)?;
        self.take()
            .into_iter()
            .try_for_each(|(bin, gather)| gather().map(|rows| self.bins[bin].push(Stored::Held(rows))))
    }

    pub fn count(&self, bin: usize) -> usize {
        self.counts.get(bin).copied().unwrap_or(0)
    }

    pub fn read(&self, bin: usize) -> impl Iterator<Item = Result<RecordBatch>> + use<> {
        let file = Place::from(self.file.as_ref().map_or_else(PathBuf::new, |(file, _)| file.path().into()));
        let piece = move |stored: Stored| {
            let file = file.clone();
            Ok(Box::new(move || match stored {
                Stored::Held(rows) => Ok(vec![rows]),
                Stored::Written(start, length) => {
                    let bytes = file
                        .open()
                        .and_then(|file| file.read(start, length))
                        .map_err(|cause| file.cannot_read(cause))?;
                    StreamReader::try_new(Cursor::new(bytes), None).and_then(Iterator::collect).map_err(failed)
                }
            }) as Piece)
        };
        read::in_order(
            self.bins.get(bin).cloned().unwrap_or_default().into_iter().map(piece),
            self.cx.busy_nanos.clone(),
        )
    }
}

/// `picks` are ascending, and not empty.
fn gather(held: &[RecordBatch], mut picks: Vec<(usize, usize)>) -> Result<RecordBatch> {
    let (first, last) = (picks[0], picks[picks.len() - 1]);
    let batches = &held[first.0..=last.0];
    let spanned = batches.iter().rev().skip(1).map(RecordBatch::num_rows).sum::<usize>() + last.1 + 1 - first.1;
    if spanned == picks.len() {
        let runs = picks.chunk_by(|one, next| one.0 == next.0).map(|run| held[run[0].0].slice(run[0].1, run.len()));
        return arrow::compute::concat_batches(batches[0].schema_ref(), &runs.collect::<Vec<_>>()).map_err(failed);
    }
    picks.iter_mut().for_each(|(batch, _)| *batch -= first.0);
    interleave_record_batch(&Vec::from_iter(batches), &picks).map_err(failed)
}
