//! Sorted runs, cut across into slices. Every row of a slice comes before every row of the next, so the slices can be
//! sorted apart, on all cores. Of equal keys, that of the earlier run comes first. One piece of each run is held.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::Schema;
use arrow::row::{RowConverter, Rows, SortField};
use datafusion::error::Result;
use datafusion::physical_expr::LexOrdering;
use samovar_step::codes;
use samovar_step::source::bytes_of;

use super::order;
use super::portions::{evaluated, gathered};
use crate::spill::Parked;

/// Pieces in order, none of them empty.
pub type Run = Vec<Parked>;

/// Spells the keys of rows as bytes that compare as the rows do.
pub struct Keys(LexOrdering, RowConverter);

impl Keys {
    pub fn new(order: &LexOrdering, schema: &Schema) -> Result<Self> {
        let fields = order.iter().map(|key| Ok(SortField::new_with_options(key.expr.data_type(schema)?, key.options)));
        Ok(Self(order.clone(), RowConverter::new(fields.collect::<Result<_>>()?)?))
    }

    pub fn of(&self, rows: RecordBatch) -> Result<Arc<Keyed>> {
        let keys = self.1.convert_columns(&evaluated(self.0.iter().map(|key| &key.expr), &rows)?)?;
        Ok(Arc::new(Keyed { bytes: bytes_of(&rows) + keys.size(), rows, keys }))
    }
}

pub struct Keyed {
    rows: RecordBatch,
    keys: Rows,
    /// Of both.
    bytes: usize,
}

/// Rows to be sorted together.
pub struct Slice(Vec<(Arc<Keyed>, Range<usize>)>);

impl Slice {
    pub fn whole(batches: Vec<Arc<Keyed>>) -> Self {
        Self(batches.iter().map(|batch| (batch.clone(), 0..batch.keys.num_rows())).collect())
    }

    /// In batches of about `bytes`, and at most `most_rows`.
    pub fn sorted(self, bytes: usize, most_rows: usize) -> Result<Vec<RecordBatch>> {
        let keys = self.0.iter().flat_map(|(batch, rows)| rows.clone().map(|row| batch.keys.row(row).data()));
        let mut listed = Vec::with_capacity(self.0.iter().map(|(_, rows)| rows.len()).sum());
        listed.extend(keys);
        let order = order::sorted(&listed);
        drop(listed);
        let size = |(batch, rows): &(Arc<Keyed>, Range<usize>)| batch.bytes * rows.len() / batch.keys.num_rows();
        let batch_rows = (bytes * order.len() / self.0.iter().map(size).sum::<usize>().max(1)).clamp(1, most_rows);
        let parts = self.0.into_iter().map(|(batch, rows)| batch.rows.slice(rows.start, rows.len()));
        // The first batch is shorter by chance, or else all runs of a merge would need their next piece at the same time.
        let odd = order.first().filter(|_| order.len() > batch_rows).map_or(0, |place| *place as usize % batch_rows);
        gathered(parts.collect(), order[..odd].chunks(batch_rows).chain(order[odd..].chunks(batch_rows)))
    }
}

/// The last row of the next stride that a run offers.
struct Mark {
    piece: Arc<Keyed>,
    row: usize,
    run: usize,
}

impl Mark {
    fn rank_of(&self, row: usize) -> (&[u8], usize) {
        (self.piece.keys.row(row).data(), self.run)
    }
}

impl Ord for Mark {
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank_of(self.row).cmp(&other.rank_of(other.row))
    }
}

impl PartialOrd for Mark {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Mark {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Mark {}

pub struct Merge {
    keys: Arc<Keys>,
    /// Each run's unread pieces, and how many rows of its present piece are in earlier slices.
    runs: Vec<(std::vec::IntoIter<Parked>, usize)>,
    marks: BinaryHeap<Reverse<Mark>>,
    slice_bytes: usize,
}

impl Merge {
    pub fn new(runs: Vec<Run>, keys: Arc<Keys>, slice_bytes: usize) -> Result<Self> {
        let runs = runs.into_iter().map(|run| (run.into_iter(), 0)).collect();
        let mut merge = Self { keys, runs, marks: BinaryHeap::new(), slice_bytes };
        (0..merge.runs.len()).try_for_each(|run| merge.load(run))?;
        Ok(merge)
    }

    /// One stride of every run makes half a slice, which bounds how far a slice can overshoot.
    fn stride(&self, piece: &Keyed) -> usize {
        let rows = piece.keys.num_rows();
        (rows * (self.slice_bytes / (2 * self.runs.len())) / piece.bytes).clamp(1, rows)
    }

    fn load(&mut self, run: usize) -> Result<()> {
        self.runs[run].1 = 0;
        if let Some(parked) = self.runs[run].0.next() {
            let piece = self.keys.of(parked.take().map_err(codes::to_datafusion)?)?;
            self.marks.push(Reverse(Mark { row: self.stride(&piece) - 1, piece, run }));
        }
        Ok(())
    }

    /// Takes the lowest strides until they fill a slice, and then from each run what comes before the last of them.
    pub fn next_slice(&mut self) -> Result<Option<Slice>> {
        let (mut parts, mut bytes, mut last) = (Vec::new(), 0, None);
        while let Some(Reverse(mark)) = (bytes <= self.slice_bytes).then(|| self.marks.pop()).flatten() {
            let (rows, stride) = (mark.piece.keys.num_rows(), self.stride(&mark.piece));
            bytes += mark.piece.bytes * (mark.row % stride + 1) / rows;
            if mark.row + 1 == rows {
                parts.push((mark.run, mark.piece.clone(), self.runs[mark.run].1..rows));
                self.load(mark.run)?;
            } else {
                let row = (mark.row + stride).min(rows - 1);
                self.marks.push(Reverse(Mark { piece: mark.piece.clone(), row, run: mark.run }));
            }
            last = Some(mark);
        }
        let Some(last) = last else { return Ok(None) };
        for Reverse(mark) in &self.marks {
            let given = &mut self.runs[mark.run].1;
            let open = Vec::from_iter(*given..mark.row);
            let count = open.partition_point(|row| mark.rank_of(*row) <= last.rank_of(last.row));
            parts.push((mark.run, mark.piece.clone(), *given..*given + count));
            *given += count;
        }
        parts.retain(|(.., rows)| !rows.is_empty());
        parts.sort_by_key(|(run, ..)| *run);
        Ok(Some(Slice(parts.into_iter().map(|(_, piece, rows)| (piece, rows)).collect())))
    }
}
