//! For a frame that reaches the end of its partition, DataFusion holds its whole input. That input is sorted by
//! partition, so it is handed over a few whole partitions at a time.

use std::fmt;
use std::sync::Arc;

use arrow::array::RecordBatch;
use datafusion::error::Result;
use datafusion::execution::memory_pool::{MemoryConsumer, MemoryReservation};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::PhysicalSortExpr;
use datafusion::physical_plan::windows::WindowAggExec;
use datafusion::physical_plan::{DisplayAs, DisplayFormatType, ExecutionPlan, PlanProperties};
use datafusion::scalar::ScalarValue;
use futures::{StreamExt, TryStreamExt, stream};
use samovar_step::source::bytes_of;

use super::feed::{Batches, feed_like, typed};

#[derive(Debug)]
pub(super) struct SlicedWindow(pub WindowAggExec);

struct Slicer {
    input: Batches,
    keys: Vec<PhysicalSortExpr>,
    /// The rows so far of the partition that has not ended, and its key.
    open: Vec<RecordBatch>,
    open_key: Vec<ScalarValue>,
    reservation: MemoryReservation,
}

impl Slicer {
    /// Whole partitions; none after the last.
    async fn next(&mut self) -> Result<Vec<RecordBatch>> {
        while let Some(batch) = self.input.try_next().await? {
            let Some(last) = batch.num_rows().checked_sub(1) else { continue };
            let keys = self
                .keys
                .iter()
                .map(|key| key.expr.evaluate(&batch)?.into_array(last + 1))
                .collect::<Result<Vec<_>>>()?;
            let key = keys.iter().map(|key| ScalarValue::try_from_array(key, last)).collect::<Result<Vec<_>>>()?;
            if key == std::mem::replace(&mut self.open_key, key.clone()) || self.open.is_empty() {
                // Twice, since the window copies its input into one batch.
                self.reservation.try_grow(2 * bytes_of(&batch))?;
                self.open.push(batch);
                continue;
            }
            let start = arrow::compute::partition(&keys)?.ranges().last().map_or(0, |range| range.start);
            self.reservation.free();
            self.open.push(batch.slice(0, start));
            return Ok(std::mem::replace(&mut self.open, vec![batch.slice(start, last + 1 - start)]));
        }
        Ok(std::mem::take(&mut self.open))
    }
}

impl DisplayAs for SlicedWindow {
    fn fmt_as(&self, _: DisplayFormatType, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl ExecutionPlan for SlicedWindow {
    fn name(&self) -> &str {
        "SlicedWindow"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        self.0.properties()
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        self.0.children()
    }

    fn with_new_children(self: Arc<Self>, children: Vec<Arc<dyn ExecutionPlan>>) -> Result<Arc<dyn ExecutionPlan>> {
        Ok(Arc::new(Self(WindowAggExec::try_new(self.0.window_expr().to_vec(), children[0].clone(), false)?)))
    }

    fn execute(&self, partition: usize, task: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let slicer = Slicer {
            input: self.0.input().execute(partition, task.clone())?.fuse().boxed(),
            keys: self.0.partition_by_sort_keys()?,
            open: Vec::new(),
            open_key: Vec::new(),
            reservation: MemoryConsumer::new("one partition of a window").register(task.memory_pool()),
        };
        let slices = stream::try_unfold(slicer, |mut slicer| async {
            let slice = slicer.next().await?;
            Ok((!slice.is_empty()).then_some((slice, slicer)))
        });
        let (functions, input) = (self.0.window_expr().to_vec(), self.0.input().clone());
        let computed =
            slices.and_then(move |slice| {
                let slice = feed_like(&input, stream::iter(slice).map(Ok).boxed());
                std::future::ready(slice.and_then(|slice| {
                    WindowAggExec::try_new(functions.clone(), slice, false)?.execute(0, task.clone())
                }))
            });
        Ok(typed(self.schema(), computed.try_flatten().boxed()))
    }
}
