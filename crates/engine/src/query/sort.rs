//! A stable sort within a budget. Small runs are sorted on all cores while the input is still arriving, kept in
//! memory while there is room and on disk after that, and then merged on all cores.

use std::fmt;
use std::sync::Arc;

use arrow::array::RecordBatch;
use datafusion::error::Result;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_plan::sorts::sort::SortExec;
use datafusion::physical_plan::{DisplayAs, DisplayFormatType, ExecutionPlan, PlanProperties};
use futures::{Stream, StreamExt, TryStreamExt, stream};
use samovar_step::codes;
use samovar_step::jobs::timed;

use super::Budget;
use super::feed::{Batches, typed};
use super::merge::{Keys, Merge, Run, Slice};
use super::portions::{PIECE_BYTES, PORTION_BYTES, at_once, on_cores, portion_bytes, portions};
use crate::spill::{Parked, Spill};

/// The size of the batches that it gives.
const BATCH_BYTES: usize = 8 * PIECE_BYTES;

#[derive(Clone, Debug)]
pub(super) struct ExternalSort {
    /// Describes the sort. It never runs.
    sort: SortExec,
    budget: Budget,
    sharers: usize,
}

impl ExternalSort {
    pub fn new(sort: SortExec, budget: Budget) -> Self {
        let sharers = sort.properties().partitioning.partition_count();
        Self { sort, budget, sharers }
    }

    pub fn sharing_among(self, count: usize) -> Self {
        Self { sharers: count * self.sharers, ..self }
    }

    /// Half is for the portions being sorted, and later for the pieces being merged. A quarter is for runs that stay in
    /// memory, and a quarter for slices. It may grow during the sort, as other steps turn out to need less.
    fn bytes(&self) -> usize {
        self.budget.bytes() / self.sharers
    }

    async fn sorted(self, input: Batches) -> Result<Batches> {
        let (keys, spill) =
            (Arc::new(Keys::new(self.sort.expr(), &self.schema())?), Arc::new(self.budget.resources.spill()));
        let mut total_bytes = 0;
        let jobs = portions(input, || portion_bytes(self.bytes())).map_ok(|(portion, bytes)| {
            total_bytes += bytes;
            let (sort, keys, spill) =
                (self.clone(), keys.clone(), (total_bytes > self.bytes() / 4).then(|| spill.clone()));
            move || {
                let keyed = portion.into_iter().map(|batch| keys.of(batch)).collect::<Result<_>>()?;
                sort.parked(Slice::whole(keyed), spill.as_deref())
            }
        });
        let mut runs: Vec<Run> = on_cores(jobs, at_once(self.bytes()), &self.budget).try_collect().await?;
        if runs.len() == 1 {
            return Ok(stream::iter(runs.remove(0)).map(|piece| piece.take().map_err(codes::to_datafusion)).boxed());
        }

        // A single row may be larger than a piece should be.
        let piece_bytes = (total_bytes / runs.iter().map(Vec::len).sum::<usize>().max(1)).max(PIECE_BYTES);
        let fan_in = (self.bytes() / 2 / piece_bytes).max(8);
        if runs.len() > fan_in / 4 {
            // So wide a merge needs the room more than the few runs that are in memory.
            let moved = |piece| match piece {
                Parked::Memory(rows) => spill.park(&rows, &self.budget.meter).map_err(codes::to_datafusion),
                parked => Ok(parked),
            };
            runs = runs.into_iter().map(|run| run.into_iter().map(moved).collect()).collect::<Result<_>>()?;
        }
        while runs.len() > fan_in {
            let (mut merged, spill) = (Vec::new(), Arc::new(self.budget.resources.spill()));
            // Only neighbours merge, which keeps the sort stable, and only as many as it takes.
            while runs.len() > 1 && merged.len() + runs.len() > fan_in {
                let count = (merged.len() + runs.len() - fan_in + 1).min(fan_in).min(runs.len());
                let (sort, spill) = (self.clone(), spill.clone());
                let park = move |slice| sort.parked(slice, Some(&spill));
                merged.push(self.merge(runs.drain(..count).collect(), &keys, park)?.try_concat().await?);
            }
            merged.append(&mut runs);
            runs = merged;
        }
        let batch_rows = self.budget.resources.batch_rows;
        let slices = self.merge(runs, &keys, move |slice| slice.sorted(BATCH_BYTES, batch_rows))?;
        Ok(slices.map_ok(|batches| stream::iter(batches).map(Ok)).try_flatten().boxed())
    }

    fn parked(&self, slice: Slice, spill: Option<&Spill>) -> Result<Run> {
        let park = |piece: RecordBatch| match spill {
            Some(spill) => spill.park(&piece, &self.budget.meter).map_err(codes::to_datafusion),
            None => Ok(Parked::Memory(piece)),
        };
        slice.sorted(PIECE_BYTES, self.budget.resources.batch_rows)?.into_iter().map(park).collect()
    }

    /// What `finish` makes of each slice of `runs`.
    fn merge<T: Send + 'static, F: FnOnce(Slice) -> Result<T> + Clone + Send + 'static>(
        &self,
        runs: Vec<Run>,
        keys: &Arc<Keys>,
        finish: F,
    ) -> Result<impl Stream<Item = Result<T>> + Send + use<T, F>> {
        // One more, so that no core waits while the next slice is cut.
        let at_once = at_once(self.bytes()) + 1;
        // Small enough for the cache, but with enough rows of each run to pay for finding them.
        let slice_bytes = (runs.len() * PIECE_BYTES / 4).clamp(PORTION_BYTES / 8, PORTION_BYTES);
        let mut merge = Merge::new(runs, keys.clone(), slice_bytes.min(self.bytes() / (12 * (at_once + 1))))?;
        let busy_nanos = self.budget.meter.busy_nanos.clone();
        let slices = stream::iter(std::iter::from_fn(move || timed(&busy_nanos, || merge.next_slice()).transpose()));
        let job = move |slice| {
            let finish = finish.clone();
            move || finish(slice)
        };
        Ok(on_cores(slices.map_ok(job), at_once, &self.budget))
    }
}

impl DisplayAs for ExternalSort {
    fn fmt_as(&self, _: DisplayFormatType, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl ExecutionPlan for ExternalSort {
    fn name(&self) -> &str {
        "ExternalSort"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        self.sort.properties()
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        self.sort.children()
    }

    fn with_new_children(self: Arc<Self>, children: Vec<Arc<dyn ExecutionPlan>>) -> Result<Arc<dyn ExecutionPlan>> {
        let sort = SortExec::new(self.sort.expr().clone(), children[0].clone())
            .with_preserve_partitioning(self.sort.preserve_partitioning());
        Ok(Arc::new(Self::new(sort, self.budget.clone())))
    }

    fn execute(&self, partition: usize, task: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let input = self.sort.input().execute(partition, task)?;
        Ok(typed(self.schema(), stream::once(self.clone().sorted(input.boxed())).try_flatten().boxed()))
    }
}
