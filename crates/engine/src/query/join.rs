//! A join that chooses its method from the rows themselves. It reads both inputs, always the one that has given
//! fewer bytes. The first to end fits in memory, and becomes the hash table. If neither ends within the budget,
//! both are sorted on disk and merged, since DataFusion's hash join cannot spill.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::compute::SortOptions;
use datafusion::common::config::ConfigOptions;
use datafusion::common::internal_datafusion_err;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::{EquivalenceProperties, LexOrdering, PhysicalExprRef, PhysicalSortExpr};
use datafusion::physical_optimizer::PhysicalOptimizerRule;
use datafusion::physical_plan::execution_plan::{Boundedness, EmissionType};
use datafusion::physical_plan::joins::{HashJoinExec, PartitionMode, SortMergeJoinExec};
use datafusion::physical_plan::metrics::MetricsSet;
use datafusion::physical_plan::projection::{EmbeddedProjection, ProjectionExec, try_embed_projection};
use datafusion::physical_plan::sorts::sort::SortExec;
use datafusion::physical_plan::{
    DisplayAs, DisplayFormatType, ExecutionPlan, Partitioning, PlanProperties, execute_stream_partitioned,
};
use futures::stream::{self, SelectAll, StreamExt, TryStreamExt};
use parking_lot::Mutex;
use samovar_step::source::bytes_of;
use tokio::sync::OnceCell;

use super::Budget;
use super::feed::{Batches, feed, typed};
use super::sort::ExternalSort;

/// What a hash table takes for each row, besides the row.
const TABLE_BYTES_PER_ROW: usize = 24;

/// Runs before DataFusion's rules, which would otherwise rely on the order that its hash join keeps.
#[derive(Debug)]
pub(super) struct FitJoins(pub Budget);

impl PhysicalOptimizerRule for FitJoins {
    fn optimize(&self, plan: Arc<dyn ExecutionPlan>, options: &ConfigOptions) -> Result<Arc<dyn ExecutionPlan>> {
        let fitted = plan.transform_up(|node| match node.downcast_ref::<HashJoinExec>() {
            // `not in` must see every NULL of its subquery, which only that hash join does.
            Some(join) if !join.null_aware => {
                let join = join.builder().with_partition_mode(PartitionMode::CollectLeft).build()?;
                Ok(Transformed::yes(
                    Arc::new(FittedJoin::new(join, options.execution.target_partitions, self.0.clone())) as _,
                ))
            }
            _ => Ok(Transformed::no(node)),
        });
        Ok(fitted?.data)
    }

    fn name(&self) -> &str {
        "fit_joins"
    }

    fn schema_check(&self) -> bool {
        true
    }
}

#[derive(Clone, Debug)]
pub(super) struct FittedJoin {
    /// Describes the join. It never runs as it is.
    join: Arc<HashJoinExec>,
    properties: Arc<PlanProperties>,
    budget: Budget,
    chosen: Arc<OnceCell<Result<Chosen, Arc<DataFusionError>>>>,
}

#[derive(Debug)]
struct Chosen {
    plan: Arc<dyn ExecutionPlan>,
    /// The merge join's columns that are asked for. A hash join narrows its own.
    columns: Option<Vec<usize>>,
    task: Arc<TaskContext>,
}

struct Side {
    streams: SelectAll<SendableRecordBatchStream>,
    read: VecDeque<RecordBatch>,
    /// What the rows read so far would take as a hash table, which copies them once.
    bytes: usize,
}

impl Side {
    /// The rows read so far and the rest, dealt into `count` streams.
    fn into_streams(self, count: usize) -> Vec<Batches> {
        let read = Arc::new(Mutex::new(self.read));
        let mut rests: Vec<_> = (0..count).map(|_| SelectAll::new()).collect();
        self.streams.into_iter().enumerate().for_each(|(index, stream)| rests[index % count].push(stream));
        let whole = |rest| {
            let read = read.clone();
            stream::iter(std::iter::from_fn(move || read.lock().pop_front().map(Ok))).chain(rest).boxed()
        };
        rests.into_iter().map(whole).collect()
    }
}

impl FittedJoin {
    fn new(join: HashJoinExec, partitions: usize, budget: Budget) -> Self {
        let unordered = EquivalenceProperties::new(join.schema());
        let properties = PlanProperties::new(
            unordered,
            Partitioning::UnknownPartitioning(partitions),
            EmissionType::Both,
            Boundedness::Bounded,
        );
        Self { join: Arc::new(join), properties: Arc::new(properties), budget, chosen: Arc::default() }
    }

    fn partitions(&self) -> usize {
        self.properties.partitioning.partition_count()
    }

    async fn choose(&self, task: Arc<TaskContext>) -> Result<Chosen> {
        let side = |input: &Arc<dyn ExecutionPlan>| -> Result<Side> {
            let streams = stream::select_all(execute_stream_partitioned(input.clone(), task.clone())?);
            Ok(Side { streams, read: VecDeque::new(), bytes: 0 })
        };
        let mut sides = [side(self.join.left())?, side(self.join.right())?];
        let smaller = loop {
            let index = usize::from(sides[1].bytes <= sides[0].bytes);
            let side = &mut sides[index];
            if side.bytes > self.budget.bytes() {
                break None;
            }
            let Some(batch) = side.streams.try_next().await? else { break Some(index) };
            side.bytes += 2 * bytes_of(&batch) + TABLE_BYTES_PER_ROW * batch.num_rows();
            side.read.push_back(batch);
        };
        tracing::debug!(step = self.budget.meter.name, hashed = ?smaller.map(|index| ["left", "right"][index]), "join method chosen");

        smaller.inspect(|index| self.budget.settle(1, sides[*index].bytes));
        let count = |index: usize| if smaller == Some(1 - index) { self.partitions() } else { 1 };
        let [left, right] = sides;
        let left = feed(&self.join.left().schema(), left.into_streams(count(0)))?;
        let right = feed(&self.join.right().schema(), right.into_streams(count(1)))?;
        let Some(smaller) = smaller else {
            let columns = self.join.projection.as_ref().map(|columns| columns.to_vec());
            return Ok(Chosen { plan: self.merge_join(left, right)?, columns, task });
        };
        let join =
            self.join.builder().reset_state().with_new_children(vec![left, right])?.recompute_properties().build()?;
        let plan = if smaller == 0 { Arc::new(join) } else { join.swap_inputs(PartitionMode::CollectLeft)? };
        // Outside the step's pool: the table is known to fit.
        Ok(Chosen {
            plan,
            columns: None,
            task: Arc::new(TaskContext::default().with_session_config(task.session_config().clone())),
        })
    }

    fn merge_join(
        &self,
        left: Arc<dyn ExecutionPlan>,
        right: Arc<dyn ExecutionPlan>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let sorted = |input, keys: Vec<PhysicalExprRef>| -> Result<Arc<dyn ExecutionPlan>> {
            let order = LexOrdering::new(keys.into_iter().map(PhysicalSortExpr::new_default));
            let sort = SortExec::new(order.ok_or_else(|| internal_datafusion_err!("a join without keys"))?, input);
            Ok(Arc::new(ExternalSort::new(sort, self.budget.clone()).sharing_with_another()))
        };
        let join = &self.join;
        let (left_keys, right_keys) = join.on().iter().cloned().unzip();
        Ok(Arc::new(SortMergeJoinExec::try_new(
            sorted(left, left_keys)?,
            sorted(right, right_keys)?,
            join.on().to_vec(),
            join.filter().cloned(),
            *join.join_type(),
            vec![SortOptions::default(); join.on().len()],
            join.null_equality(),
        )?))
    }

    async fn partition(self, partition: usize, task: Arc<TaskContext>) -> Result<Batches> {
        let chosen = self.chosen.get_or_init(|| async { self.choose(task).await.map_err(Arc::new) }).await;
        let Chosen { plan, columns, task } = chosen.as_ref().map_err(|error| DataFusionError::Shared(error.clone()))?;
        if partition >= plan.properties().partitioning.partition_count() {
            return Ok(stream::empty().boxed());
        }
        let batches = plan.execute(partition, task.clone())?;
        let Some(columns) = columns.clone() else { return Ok(batches.boxed()) };
        Ok(batches.map(move |batch| Ok(batch?.project(&columns)?)).boxed())
    }
}

impl DisplayAs for FittedJoin {
    fn fmt_as(&self, _: DisplayFormatType, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl EmbeddedProjection for FittedJoin {
    fn with_projection(&self, columns: Option<Vec<usize>>) -> Result<Self> {
        Ok(Self::new(self.join.with_projection(columns)?, self.partitions(), self.budget.clone()))
    }
}

impl ExecutionPlan for FittedJoin {
    fn name(&self) -> &str {
        "FittedJoin"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        self.join.children()
    }

    fn with_new_children(self: Arc<Self>, children: Vec<Arc<dyn ExecutionPlan>>) -> Result<Arc<dyn ExecutionPlan>> {
        let join = self.join.builder().with_new_children(children)?.build()?;
        Ok(Arc::new(Self::new(join, self.partitions(), self.budget.clone())))
    }

    fn try_swapping_with_projection(&self, projection: &ProjectionExec) -> Result<Option<Arc<dyn ExecutionPlan>>> {
        if self.join.contains_projection() { Ok(None) } else { try_embed_projection(projection, self) }
    }

    fn execute(&self, partition: usize, task: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        Ok(typed(self.schema(), stream::once(self.clone().partition(partition, task)).try_flatten().boxed()))
    }

    fn metrics(&self) -> Option<MetricsSet> {
        let plan = &self.chosen.get()?.as_ref().ok()?.plan;
        // Swapping the inputs may have put a projection on top.
        plan.downcast_ref::<ProjectionExec>().map_or(plan, ProjectionExec::input).metrics()
    }
}
