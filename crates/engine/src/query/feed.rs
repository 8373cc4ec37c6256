//! The leaves of a DataFusion plan: streams that are already running, read once.

use std::fmt;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use async_trait::async_trait;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::internal_err;
use datafusion::error::Result;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::{Expr, TableType};
use datafusion::physical_expr::LexOrdering;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::{PartitionStream, StreamingTableExec};
use futures::stream::{self, BoxStream, StreamExt};
use parking_lot::Mutex;
use samovar_step::codes;
use samovar_step::rows::InputTable;

use super::Budget;

pub type Batches = BoxStream<'static, Result<RecordBatch>>;

/// A plan with one partition for each stream.
pub fn feed(schema: &SchemaRef, streams: impl IntoIterator<Item = Batches>) -> Result<Arc<dyn ExecutionPlan>> {
    ordered_feed(schema, streams, Vec::new())
}

/// One stream that stands in for `plan`, and is in its order.
pub fn feed_like(plan: &Arc<dyn ExecutionPlan>, stream: Batches) -> Result<Arc<dyn ExecutionPlan>> {
    ordered_feed(&plan.schema(), [stream], plan.properties().equivalence_properties().oeq_class().to_vec())
}

fn ordered_feed(
    schema: &SchemaRef,
    streams: impl IntoIterator<Item = Batches>,
    orders: Vec<LexOrdering>,
) -> Result<Arc<dyn ExecutionPlan>> {
    let partitions = streams.into_iter().map(|stream| Arc::new(Once(schema.clone(), Mutex::new(Some(stream)))) as _);
    Ok(Arc::new(StreamingTableExec::try_new(schema.clone(), partitions.collect(), None, orders, false, None)?))
}

pub fn typed(schema: SchemaRef, batches: Batches) -> SendableRecordBatchStream {
    Box::pin(RecordBatchStreamAdapter::new(schema, batches))
}

struct Once(SchemaRef, Mutex<Option<Batches>>);

impl fmt::Debug for Once {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Once")
    }
}

impl PartitionStream for Once {
    fn schema(&self) -> &SchemaRef {
        &self.0
    }

    fn execute(&self, _: Arc<TaskContext>) -> SendableRecordBatchStream {
        let again = || stream::iter([internal_err!("a plan read its input twice")]).boxed();
        typed(self.0.clone(), self.1.lock().take().unwrap_or_else(again))
    }
}

/// One read of an input, with the columns that DataFusion's optimiser has left.
#[derive(Debug)]
pub struct Scan {
    pub table: InputTable,
    pub columns: Vec<usize>,
    pub queue: usize,
}

/// An input as a table. Each scan of it gets a queue of its own, and is noted in `scans`.
#[derive(Debug)]
pub struct QueueTable {
    pub table: InputTable,
    pub step: usize,
    pub partitions: usize,
    pub(super) budget: Budget,
    pub scans: Arc<Mutex<Vec<Scan>>>,
}

#[async_trait]
impl TableProvider for QueueTable {
    fn schema(&self) -> SchemaRef {
        self.table.schema.clone()
    }

    fn table_type(&self) -> TableType {
        TableType::Temporary
    }

    async fn scan(
        &self,
        _: &dyn Session,
        columns: Option<&Vec<usize>>,
        _: &[Expr],
        _: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let columns = columns.cloned().unwrap_or_else(|| (0..self.table.schema.fields().len()).collect());
        let schema = Arc::new(self.table.schema.project(&columns)?);
        let queue = self.budget.resources.queues.add(self.step, self.budget.meter.clone());
        self.scans.lock().push(Scan { table: self.table.clone(), columns, queue });
        let reader = || {
            stream::try_unfold(self.budget.resources.clone(), move |resources| async move {
                let batch = resources.queues.pop(queue).await.map_err(codes::to_datafusion)?;
                Ok(batch.map(|batch| (batch, resources)))
            })
        };
        feed(&schema, (0..self.partitions).map(|_| reader().boxed()))
    }
}
