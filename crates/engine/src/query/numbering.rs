//! `row_number()` over sorted rows. DataFusion keeps a state and a batch for each partition, which costs far more than
//! the counting where partitions have only a row or two.

use std::fmt;
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch, UInt64Array};
use arrow::datatypes::SchemaRef;
use datafusion::error::Result;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::PhysicalExprRef;
use datafusion::physical_expr::window::{StandardWindowExpr, WindowExpr};
use datafusion::physical_plan::windows::{BoundedWindowAggExec, WindowUDFExpr};
use datafusion::physical_plan::{DisplayAs, DisplayFormatType, ExecutionPlan, InputOrderMode, PlanProperties};
use datafusion::scalar::ScalarValue;
use futures::{StreamExt, TryStreamExt};

use super::feed::typed;

/// It describes the work, and never runs.
#[derive(Debug)]
pub(super) struct Numbering(BoundedWindowAggExec);

fn is_row_number(call: &Arc<dyn WindowExpr>) -> bool {
    let function = call.as_any().downcast_ref::<StandardWindowExpr>().map(StandardWindowExpr::get_standard_func_expr);
    let function = function.and_then(|function| function.as_any().downcast_ref::<WindowUDFExpr>());
    function.is_some_and(|function| function.fun().name() == "row_number")
}

impl Numbering {
    /// `None` if the node does anything else.
    pub fn of(node: &Arc<dyn ExecutionPlan>) -> Option<Self> {
        let window = node.downcast_ref::<BoundedWindowAggExec>()?;
        let [call] = window.window_expr() else { return None };
        (is_row_number(call) && window.input_order_mode == InputOrderMode::Sorted).then(|| Self(window.clone()))
    }
}

struct Counter {
    keys: Vec<PhysicalExprRef>,
    schema: SchemaRef,
    /// The key of the last row, and its number.
    last: (Vec<ScalarValue>, u64),
}

impl Counter {
    fn numbered(&mut self, batch: &RecordBatch) -> Result<RecordBatch> {
        let count = batch.num_rows();
        let keys = self.keys.iter().map(|key| key.evaluate(batch)?.into_array(count)).collect::<Result<Vec<_>>>()?;
        let key_of = |row| keys.iter().map(|key| ScalarValue::try_from_array(key, row)).collect::<Result<Vec<_>>>();
        let partitions = match keys.is_empty() {
            true => std::iter::once(0..count).collect(),
            false => arrow::compute::partition(&keys)?.ranges(),
        };
        let (mut before, mut numbers) = (if key_of(0)? == self.last.0 { self.last.1 } else { 0 }, Vec::new());
        for rows in partitions {
            numbers.extend((std::mem::take(&mut before) + 1..).take(rows.len()));
        }
        self.last = (key_of(count - 1)?, numbers[count - 1]);
        let columns = batch.columns().iter().cloned().chain([Arc::new(UInt64Array::from(numbers)) as ArrayRef]);
        Ok(RecordBatch::try_new(self.schema.clone(), columns.collect())?)
    }
}

impl DisplayAs for Numbering {
    fn fmt_as(&self, _: DisplayFormatType, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl ExecutionPlan for Numbering {
    fn name(&self) -> &str {
        "Numbering"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        self.0.properties()
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        self.0.children()
    }

    fn with_new_children(self: Arc<Self>, children: Vec<Arc<dyn ExecutionPlan>>) -> Result<Arc<dyn ExecutionPlan>> {
        let calls = self.0.window_expr().to_vec();
        Ok(Arc::new(Self(BoundedWindowAggExec::try_new(calls, children[0].clone(), InputOrderMode::Sorted, false)?)))
    }

    fn execute(&self, partition: usize, task: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let keys = self.0.window_expr()[0].partition_by().to_vec();
        let mut counter = Counter { keys, schema: self.schema(), last: Default::default() };
        let batches = self.0.input().execute(partition, task)?;
        let batches = batches.try_filter(|batch| std::future::ready(batch.num_rows() > 0));
        Ok(typed(self.schema(), batches.map(move |batch| counter.numbered(&batch?)).boxed()))
    }
}
