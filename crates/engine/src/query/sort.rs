//! A stable sort within a budget. Small runs are sorted on all cores while the input is still arriving, kept in
//! memory while there is room and on disk after that, and then merged.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::compute::interleave_record_batch;
use arrow::datatypes::SchemaRef;
use arrow::row::{RowConverter, SortField};
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::memory_pool::{MemoryConsumer, MemoryPool, UnboundedMemoryPool};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::LexOrdering;
use datafusion::physical_plan::metrics::{BaselineMetrics, ExecutionPlanMetricsSet, MetricsSet};
use datafusion::physical_plan::sorts::sort::SortExec;
use datafusion::physical_plan::sorts::streaming_merge::StreamingMergeBuilder;
use datafusion::physical_plan::{DisplayAs, DisplayFormatType, ExecutionPlan, PlanProperties};
use futures::{StreamExt, TryStreamExt, stream};
use samovar_step::codes;
use samovar_step::jobs::{cores, timed};
use samovar_step::source::bytes_of;

use super::Budget;
use super::feed::{Batches, typed};
use crate::spill::{Parked, Spill};

/// A run of this size is sorted mostly within the processor's cache.
const RUN_BYTES: usize = 16 << 20;

/// Runs are stored and merged in pieces of this size.
const PIECE_BYTES: usize = 128 << 10;

#[derive(Clone, Debug)]
pub(super) struct ExternalSort {
    /// Describes the sort. It never runs.
    sort: SortExec,
    budget: Budget,
    sharers: usize,
    metrics: ExecutionPlanMetricsSet,
}

type Run = Vec<Parked>;

impl ExternalSort {
    pub fn new(sort: SortExec, budget: Budget) -> Self {
        let sharers = sort.properties().partitioning.partition_count();
        Self { sort, budget, sharers, metrics: ExecutionPlanMetricsSet::new() }
    }

    pub fn sharing_with_another(self) -> Self {
        Self { sharers: 2 * self.sharers, ..self }
    }

    /// It may grow during the sort, as other steps turn out to need less.
    fn bytes(&self) -> usize {
        self.budget.bytes() / self.sharers
    }

    async fn sorted(self, mut input: SendableRecordBatchStream) -> Result<Batches> {
        let spill = Arc::new(self.budget.spill());
        let (mut runs, mut sorting) = (Vec::new(), VecDeque::new());
        let (mut filling, mut filled, mut total_bytes, mut total_rows) = (Vec::new(), 0, 0, 0);
        loop {
            let batch = input.try_next().await?;
            let ended = batch.is_none();
            // Half of the budget is for the runs being filled and sorted, each with its keys, and a quarter for sorted
            // runs. The rest covers what the allocator keeps of the memory that they free.
            let bytes = self.bytes();
            let at_once = cores().min(bytes / (8 * RUN_BYTES)).max(2);
            let run_bytes = (bytes / (3 * (at_once + 1))).min(RUN_BYTES);
            filled += batch.as_ref().map_or(0, bytes_of);
            total_rows += batch.as_ref().map_or(0, RecordBatch::num_rows);
            filling.extend(batch);
            if !filling.is_empty() && (ended || filled >= run_bytes) {
                total_bytes += std::mem::take(&mut filled);
                let (sort, batches) = (self.clone(), std::mem::take(&mut filling));
                let spill = (total_bytes > bytes / 4).then(|| spill.clone());
                let job = move || timed(&sort.budget.meter.busy_nanos, || sort.sort_run(&batches, spill.as_deref()));
                sorting.push_back(tokio::task::spawn_blocking(job));
            }
            while let Some(run) = (ended || sorting.len() > at_once).then(|| sorting.pop_front()).flatten() {
                runs.push(run.await.map_err(|error| DataFusionError::External(error.into()))??);
            }
            if ended {
                break;
            }
        }

        // A merge holds two pieces of each run, and the keys of one.
        let fan_in = (self.bytes() / 2 / (3 * PIECE_BYTES)).max(8);
        while runs.len() > fan_in {
            let (mut merged, spill) = (Vec::new(), self.budget.spill());
            // Only neighbours merge, which keeps the sort stable, and only as many as it takes.
            while runs.len() > 1 && merged.len() + runs.len() > fan_in {
                let count = (merged.len() + runs.len() - fan_in + 1).min(fan_in).min(runs.len());
                let pieces = self.merge(runs.drain(..count).collect(), piece_rows(total_bytes, total_rows))?;
                merged.push(pieces.map(|piece| self.park(piece?, Some(&spill))).try_collect().await?);
            }
            merged.append(&mut runs);
            runs = merged;
        }
        self.merge(runs, (8 * piece_rows(total_bytes, total_rows)).min(self.budget.resources.batch_rows))
    }

    fn sort_run(&self, batches: &[RecordBatch], spill: Option<&Spill>) -> Result<Run> {
        let (order, schema) = (self.sort.expr(), self.schema());
        let converter = converter(order, &schema)?;
        let keys = |batch: &RecordBatch| {
            let columns = order.iter().map(|key| key.expr.evaluate(batch)?.into_array(batch.num_rows()));
            Ok(converter.convert_columns(&columns.collect::<Result<Vec<_>>>()?)?)
        };
        let rows = super::order::sorted(&batches.iter().map(keys).collect::<Result<Vec<_>>>()?);
        let sources: Vec<_> = batches.iter().collect();
        let piece = |rows| self.park(interleave_record_batch(&sources, rows)?, spill);
        rows.chunks(piece_rows(batches.iter().map(bytes_of).sum(), rows.len())).map(piece).collect()
    }

    fn park(&self, piece: RecordBatch, spill: Option<&Spill>) -> Result<Parked> {
        match spill {
            Some(spill) => spill.park(&piece, &self.budget.meter).map_err(codes::to_datafusion),
            None => Ok(Parked::Memory(piece)),
        }
    }

    fn merge(&self, runs: Vec<Run>, batch_rows: usize) -> Result<Batches> {
        if runs.is_empty() {
            return Ok(stream::empty().boxed());
        }
        let read = |run: Run| {
            typed(self.schema(), stream::iter(run).map(|piece| piece.take().map_err(codes::to_datafusion)).boxed())
        };
        // The fan-in bounds its memory.
        let pool: Arc<dyn MemoryPool> = Arc::new(UnboundedMemoryPool::default());
        let merge = StreamingMergeBuilder::new()
            .with_streams(runs.into_iter().map(read).collect())
            .with_schema(self.schema())
            .with_expressions(self.sort.expr())
            .with_metrics(BaselineMetrics::new(&self.metrics, 0))
            .with_batch_size(batch_rows)
            .with_reservation(MemoryConsumer::new("merge").register(&pool))
            .with_round_robin_tie_breaker(false);
        Ok(merge.build()?.boxed())
    }
}

fn converter(order: &LexOrdering, schema: &SchemaRef) -> Result<RowConverter> {
    let fields = order.iter().map(|key| Ok(SortField::new_with_options(key.expr.data_type(schema)?, key.options)));
    Ok(RowConverter::new(fields.collect::<Result<_>>()?)?)
}

fn piece_rows(bytes: usize, rows: usize) -> usize {
    (PIECE_BYTES * rows / bytes.max(1)).clamp(1, 8192)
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
        Ok(typed(self.schema(), stream::once(self.clone().sorted(input)).try_flatten().boxed()))
    }

    fn metrics(&self) -> Option<MetricsSet> {
        Some(self.metrics.clone_inner())
    }
}
