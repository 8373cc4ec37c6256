//! A join that chooses its method from the rows themselves. It reads both inputs, always the one that has given
//! fewer bytes. The first to end fits in memory, and becomes the hash table. If neither ends within the budget,
//! both are dealt by key into pairs of piles on disk, since DataFusion's hash join cannot spill.

mod method;
mod piles;

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use arrow::array::RecordBatch;
use datafusion::common::config::ConfigOptions;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::EquivalenceProperties;
use datafusion::physical_optimizer::PhysicalOptimizerRule;
use datafusion::physical_plan::execution_plan::{Boundedness, EmissionType};
use datafusion::physical_plan::joins::{HashJoinExec, PartitionMode};
use datafusion::physical_plan::metrics::MetricsSet;
use datafusion::physical_plan::projection::{EmbeddedProjection, ProjectionExec, try_embed_projection};
use datafusion::physical_plan::{
    DisplayAs, DisplayFormatType, ExecutionPlan, Partitioning, PlanProperties, execute_stream_partitioned,
};
use futures::stream::{self, SelectAll, StreamExt, TryStreamExt};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use self::method::{Method, table_bytes};
use self::piles::Pile;
use super::Budget;
use super::feed::{Batches, typed};
use super::portions::at_once;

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

enum Chosen {
    Whole(Method),
    /// The pairs that no partition has taken yet, and how many partitions take them.
    Dealt(Arc<Mutex<Vec<[Pile; 2]>>>, usize),
}

impl fmt::Debug for Chosen {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Chosen")
    }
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
            side.bytes += table_bytes(&batch);
            side.read.push_back(batch);
        };
        tracing::debug!(step = self.budget.meter.name, hashed = ?smaller.map(|index| ["left", "right"][index]), "join method chosen");

        let Some(smaller) = smaller else {
            let inputs = sides.map(|side| stream::iter(side.into_streams(1)).flatten().boxed());
            let pairs = piles::deal(&self.join, inputs, &self.budget).await?;
            return Ok(Chosen::Dealt(Arc::new(Mutex::new(pairs)), at_once(self.budget.bytes()).min(self.partitions())));
        };
        self.budget.settle(1, sides[smaller].bytes);
        let count = |index: usize| if index == smaller { 1 } else { self.partitions() };
        let [left, right] = sides;
        let inputs = [left.into_streams(count(0)), right.into_streams(count(1))];
        Method::hash(&self.join, inputs, smaller, &task).map(Chosen::Whole)
    }

    /// Only piles with very many equal keys, or of inputs dozens of times the budget, are too large for a table.
    fn join_pair(&self, pair: [Pile; 2], takers: usize, task: &Arc<TaskContext>) -> Result<Batches> {
        let smaller = usize::from(pair[1].table_bytes <= pair[0].table_bytes);
        let fits = pair[smaller].table_bytes <= self.budget.bytes() / takers;
        let inputs = pair.map(|pile| vec![pile.into_stream()]);
        let method = match fits {
            true => Method::hash(&self.join, inputs, smaller, task)?,
            false => Method::merge(&self.join, inputs, &self.budget, takers, task)?,
        };
        let (batches, meter) = (method.execute(0)?, self.budget.meter.clone());
        let count = stream::once(async move { meter.add_figures(method.join()) }).filter_map(|()| async { None });
        Ok(batches.chain(count).boxed())
    }

    async fn partition(self, partition: usize, task: Arc<TaskContext>) -> Result<Batches> {
        let cell = self.chosen.clone();
        let chosen = cell.get_or_init(|| async { self.choose(task.clone()).await.map_err(Arc::new) }).await;
        match chosen.as_ref().map_err(|error| DataFusionError::Shared(error.clone()))? {
            Chosen::Whole(method) => method.execute(partition),
            Chosen::Dealt(pairs, takers) if partition < *takers => {
                let (pairs, takers) = (pairs.clone(), *takers);
                let pairs = stream::iter(std::iter::from_fn(move || pairs.lock().pop()));
                Ok(pairs.map(move |pair| self.join_pair(pair, takers, &task)).try_flatten().boxed())
            }
            Chosen::Dealt(..) => Ok(stream::empty().boxed()),
        }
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
        let Ok(Chosen::Whole(method)) = self.chosen.get()? else { return None };
        method.join().metrics()
    }
}
