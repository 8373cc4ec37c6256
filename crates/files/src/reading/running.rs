//! Reads the files one after another: as a source, or for each incoming row.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use arrow::array::{Array, AsArray, RecordBatch, UInt32Array};
use arrow::datatypes::{Fields, SchemaRef};
use samovar_model::{Problem, Problems, Result};
use samovar_step::codes::{self, stopped};
use samovar_step::convert::text;
use samovar_step::jobs::{self, Jobs};
use samovar_step::operator::{Operator, Outlet, Work, WorkContext, Worker};
use samovar_step::source::{self, Chunk, Chunks, Decoded, Origin, ReadContext, Source};
use samovar_storage::Place;

use super::details::Detail;
use super::search::Found;
use super::{Cut, Part, Pieces, Reader, Reading};

const BATCH_ROWS: usize = 8192;
const BATCH_BYTES: usize = 256 << 10;

struct Walk {
    reader: Arc<dyn Reader>,
    /// Each with its [`Part::source`].
    files: Box<dyn Iterator<Item = (u64, Found)> + Send>,
    open: Option<(u64, Arc<Found>, Pieces)>,
    rows: u64,
    rows_in_file: u64,
}

impl Walk {
    fn new(reading: &Reading, files: impl Iterator<Item = (u64, Found)> + Send + 'static, rows: u64) -> Self {
        Self { reader: reading.reader.clone(), files: Box::new(files), open: None, rows, rows_in_file: 0 }
    }

    /// About a batch of rows; none at the end. `refuse` decides about a file that cannot be opened.
    fn next(&mut self, most: usize, mut refuse: impl FnMut(u64, Problems) -> Result<()>) -> Result<Vec<Part>> {
        let (mut parts, mut rows, mut bytes) = (Vec::new(), 0, 0);
        while rows < most && bytes < BATCH_BYTES {
            if let Some((source, found, pieces)) = &mut self.open
                && let Some(piece) = pieces.next().transpose()?
            {
                let (before, before_in_file, count) = (self.rows, self.rows_in_file, piece.lines.len());
                (self.rows, self.rows_in_file) = (before + count as u64, before_in_file + count as u64);
                if count > 0 {
                    (rows, bytes) = (rows + count, bytes + piece.bytes);
                    parts.push(Part { piece, found: found.clone(), source: *source, before, before_in_file });
                }
                continue;
            }
            (self.open, self.rows_in_file) = (None, 0);
            let Some((source, found)) = self.files.next() else { break };
            match self.reader.clone().open(&found.file) {
                Ok(pieces) => self.open = Some((source, Arc::new(found), pieces)),
                Err(problems) => refuse(source, problems)?,
            }
        }
        Ok(parts)
    }
}

/// Each row's part, and its line.
fn places(parts: &[Part]) -> impl Iterator<Item = (&Part, u64)> {
    parts.iter().flat_map(|part| part.piece.lines.iter().map(move |line| (part, *line)))
}

impl Reading {
    fn all(&self) -> Vec<usize> {
        (0..self.schema.fields().len()).collect()
    }

    fn decoded(&self, parts: &[Part], cx: &ReadContext) -> Result<Decoded> {
        let (columns, problems) = self.decode(parts, &cx.columns)?;
        let mut decoded = Decoded {
            rows: source::batch(cx.schema.clone(), columns, parts.iter().map(Part::rows).sum())?,
            positions: Vec::from_iter(places(parts).map(|(part, line)| part.source + line)).into(),
            bad: Vec::new(),
            bytes: parts.iter().map(|part| part.piece.bytes as u64).sum(),
        };
        let raw = if problems.is_empty() { Vec::new() } else { self.cut(parts, &self.all())?.0 };
        let cells = |row| {
            raw.iter().map(|column| column.is_valid(row).then(|| text::shown(column, row, self.project.zone))).collect()
        };
        decoded.reject(problems, cells).map(|()| decoded)
    }
}

impl Source for Reading {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn mask(&self, field: usize) -> Option<&str> {
        self.conversions.get(field)?.mask()
    }

    fn would_find(&self, place: &Place) -> bool {
        self.wildcard.matches(place)
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        let (found, own) = (self.find(std::iter::empty())?, cx.clone());
        cx.gauge.expect(found.iter().map(|found| found.stat.map_or(0, |stat| stat.bytes)).collect());
        let files = found.into_iter().map(move |found| {
            own.gauge.begin_file();
            (own.origins.add(Origin::Lines(found.file.shown.clone())), found)
        });
        let mut walk = Walk::new(&self, files, 0);
        Ok(Box::new(std::iter::from_fn(move || {
            let parts = match walk.next(cx.batch_rows, |_, problems| Err(problems)) {
                Ok(parts) => parts,
                Err(problems) => return Some(Err(problems)),
            };
            cx.gauge.advance(parts.last()?.piece.bytes as u64);
            let (reading, cx) = (self.clone(), cx.clone());
            Some(Ok(Box::new(move || Ok(vec![reading.decoded(&parts, &cx)?])) as Chunk))
        })))
    }
}

impl Operator for Reading {
    fn fields(&self) -> Fields {
        self.schema.fields().clone()
    }

    fn needs_all_rows(&self) -> bool {
        self.details.contains(&Detail::Number)
    }

    fn open(self: Arc<Self>, cx: &WorkContext) -> Result<Arc<dyn Worker>> {
        Ok(Arc::new(ForEachRow { reading: self, rows: 0.into(), cx: cx.clone() }))
    }
}

/// A file that cannot be opened, and each bad row of one, makes a bad row of the row that has named it.
struct ForEachRow {
    reading: Arc<Reading>,
    rows: AtomicU64,
    cx: WorkContext,
}

impl Worker for ForEachRow {
    fn work(self: Arc<Self>, arguments: RecordBatch) -> Result<Work> {
        Ok(Box::new(move |outlet| self.read(&arguments, outlet)))
    }
}

impl ForEachRow {
    fn read(&self, arguments: &RecordBatch, outlet: &mut dyn Outlet) -> Result<()> {
        let mut files = Vec::new();
        for row in 0..arguments.num_rows() {
            let values = arguments.columns().iter().map(|column| column.as_string::<i32>());
            match self.reading.find(values.map(|values| if values.is_valid(row) { values.value(row) } else { "" })) {
                Ok(found) => files.extend(found.into_iter().map(|found| (row as u64, found))),
                Err(problems) => outlet.reject(row, problems.into_first()),
            }
        }
        let mut walk = Walk::new(&self.reading, files.into_iter(), self.rows.load(Relaxed));
        let mut jobs = Jobs::new(2 * jobs::cores(), self.cx.busy_nanos.clone());
        loop {
            if self.cx.stop.is_cancelled() {
                return Err(stopped());
            }
            let parts = walk.next(BATCH_ROWS, |row, problems| {
                outlet.reject(row as usize, problems.into_first());
                Ok(())
            })?;
            let (reading, is_end) = (self.reading.clone(), parts.is_empty());
            if !is_end {
                jobs.start(move || Ok((reading.decode(&parts, &reading.all())?, parts)));
            }
            while let Some((cut, parts)) = if is_end { jobs.wait()? } else { jobs.ready()? } {
                if !emit(cut, &parts, outlet)? {
                    return Ok(());
                }
            }
            if is_end {
                self.rows.store(walk.rows, Relaxed);
                return Ok(());
            }
        }
    }
}

/// False when no more rows are wanted, or the run cannot bear these bad ones.
fn emit((columns, mut problems): Cut, parts: &[Part], outlet: &mut dyn Outlet) -> Result<bool> {
    problems.sort_by_key(|(row, _)| *row);
    problems.dedup_by_key(|(row, _)| *row);
    let (is_bearable, mut problems) = (problems.len() <= outlet.tolerance(), problems.into_iter().peekable());
    let (mut good, mut incoming) = (Vec::new(), Vec::new());
    for (row, (part, line)) in places(parts).enumerate() {
        match problems.next_if(|(bad, _): &(usize, Problem)| *bad == row) {
            Some((_, problem)) => outlet.reject(part.source as usize, problem.file(&part.found.file.shown).line(line)),
            None => {
                good.push(row as u32);
                incoming.push(part.source as u32);
            }
        }
    }
    let good = UInt32Array::from(good);
    let kept = columns.into_iter().map(|column| match good.len() == column.len() {
        true => Ok(column),
        false => arrow::compute::take(&column, &good, None).map_err(codes::arrow),
    });
    Ok(outlet.emit(&incoming.into(), kept.collect::<Result<_>>()?)? && is_bearable)
}
