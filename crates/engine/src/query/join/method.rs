//! The two ways in which DataFusion joins rows that are already on their way.

use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::compute::SortOptions;
use datafusion::common::internal_datafusion_err;
use datafusion::error::Result;
use datafusion::execution::TaskContext;
use datafusion::physical_expr::{LexOrdering, PhysicalExprRef, PhysicalSortExpr};
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::joins::{HashJoinExec, PartitionMode, SortMergeJoinExec};
use datafusion::physical_plan::projection::ProjectionExec;
use datafusion::physical_plan::sorts::sort::SortExec;
use futures::stream::{self, StreamExt};
use samovar_step::source::bytes_of;

use crate::query::Budget;
use crate::query::feed::{Batches, feed};
use crate::query::sort::ExternalSort;

/// What a hash table takes for each row, besides the row.
const TABLE_BYTES_PER_ROW: usize = 24;

/// What `batch` takes in a hash table, which copies its rows once.
pub fn table_bytes(batch: &RecordBatch) -> usize {
    2 * bytes_of(batch) + TABLE_BYTES_PER_ROW * batch.num_rows()
}

pub struct Method {
    plan: Arc<dyn ExecutionPlan>,
    /// Which of the plan's columns are wanted, if not all.
    columns: Option<Vec<usize>>,
    task: Arc<TaskContext>,
}

impl Method {
    /// The input `smaller` is one stream, and must be known to fit in memory: its table is outside the step's pool.
    pub fn hash(
        join: &HashJoinExec,
        [left, right]: [Vec<Batches>; 2],
        smaller: usize,
        task: &TaskContext,
    ) -> Result<Self> {
        let inputs = vec![feed(&join.left().schema(), left)?, feed(&join.right().schema(), right)?];
        let join = join.builder().reset_state().with_new_children(inputs)?.recompute_properties().build()?;
        let plan = if smaller == 0 { Arc::new(join) } else { join.swap_inputs(PartitionMode::CollectLeft)? };
        let task = Arc::new(TaskContext::default().with_session_config(task.session_config().clone()));
        Ok(Self { plan, columns: None, task })
    }

    /// Sorts both inputs, each one stream, within one of `shares` equal parts of the budget.
    pub fn merge(
        join: &HashJoinExec,
        [left, right]: [Vec<Batches>; 2],
        budget: &Budget,
        shares: usize,
        task: &Arc<TaskContext>,
    ) -> Result<Self> {
        let sorted = |input, keys: Vec<PhysicalExprRef>| -> Result<Arc<dyn ExecutionPlan>> {
            let order = LexOrdering::new(keys.into_iter().map(PhysicalSortExpr::new_default));
            let sort = SortExec::new(order.ok_or_else(|| internal_datafusion_err!("a join without keys"))?, input);
            Ok(Arc::new(ExternalSort::new(sort, budget.clone()).sharing_among(2 * shares)))
        };
        let (left_keys, right_keys) = join.on().iter().cloned().unzip();
        let plan = Arc::new(SortMergeJoinExec::try_new(
            sorted(feed(&join.left().schema(), left)?, left_keys)?,
            sorted(feed(&join.right().schema(), right)?, right_keys)?,
            join.on().to_vec(),
            join.filter().cloned(),
            *join.join_type(),
            vec![SortOptions::default(); join.on().len()],
            join.null_equality(),
        )?);
        Ok(Self { plan, columns: join.projection.as_ref().map(|columns| columns.to_vec()), task: task.clone() })
    }

    pub fn execute(&self, partition: usize) -> Result<Batches> {
        if partition >= self.plan.properties().partitioning.partition_count() {
            return Ok(stream::empty().boxed());
        }
        let batches = self.plan.execute(partition, self.task.clone())?;
        let Some(columns) = self.columns.clone() else { return Ok(batches.boxed()) };
        Ok(batches.map(move |batch| Ok(batch?.project(&columns)?)).boxed())
    }

    /// The operator that joins. Swapping the inputs may have put a projection on top of it.
    pub fn join(&self) -> &Arc<dyn ExecutionPlan> {
        self.plan.downcast_ref::<ProjectionExec>().map_or(&self.plan, ProjectionExec::input)
    }
}
