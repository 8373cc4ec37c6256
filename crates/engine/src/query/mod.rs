//! A step that needs many rows at once runs as a DataFusion plan that reads from queues.

mod distinct;
mod feed;
mod join;
mod merge;
mod numbering;
mod order;
mod portions;
mod sort;
mod window;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::{Field, Schema, SchemaRef};
use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::datasource::provider_as_source;
use datafusion::execution::memory_pool::FairSpillPool;
use datafusion::execution::runtime_env::RuntimeEnvBuilder;
use datafusion::execution::{SessionStateBuilder, TaskContext};
use datafusion::logical_expr::{Distinct, Expr, LogicalPlan, LogicalPlanBuilder, Projection, ident};
use datafusion::physical_expr::{LexOrdering, PhysicalSortExpr};
use datafusion::physical_optimizer::optimizer::PhysicalOptimizer;
use datafusion::physical_plan::aggregates::{AggregateExec, AggregateMode};
use datafusion::physical_plan::sorts::sort::SortExec;
use datafusion::physical_plan::{ExecutionPlan, ExecutionPlanProperties, InputOrderMode, execute_stream};
use datafusion::prelude::SessionConfig;
use futures::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use samovar_model::{Problem, Problems, Result};
use samovar_step::rows::InputTable;
use samovar_step::{codes, formula};
use tokio_util::sync::CancellationToken;

use self::feed::{QueueTable, Scan};
use self::join::{FitJoins, FittedJoin};
use self::numbering::Numbering;
use self::sort::ExternalSort;
use self::window::SlicedWindow;
use crate::meters::StepMeter;
use crate::queues::Queues;
use crate::spill::Spill;
use crate::{Options, rowwise, threads};
use datafusion::physical_plan::windows::WindowAggExec;

/// DataFusion's aggregates cannot spill in less than a few batches of room.
const LEAST_POOL_BYTES: usize = 32 << 20;

/// Aggregates whose result does not depend on the order of their rows.
const ORDER_FREE: [&str; 14] = [
    "count",
    "sum",
    "avg",
    "min",
    "max",
    "median",
    "stddev",
    "stddev_pop",
    "var",
    "var_pop",
    "corr",
    "bool_and",
    "bool_or",
    "grouping",
];

/// What the steps of one attempt share.
pub struct Resources {
    pub queues: Queues,
    pub batch_rows: usize,
    partitions: usize,
    /// The bytes that are not yet settled, and the sorts, groups and joins that share them. All of those are counted
    /// before any starts.
    unsettled: Mutex<(usize, usize)>,
    memory: usize,
    scratch: PathBuf,
}

impl Resources {
    pub fn new(options: Options, scratch: &Path) -> Self {
        let Options { memory, batch_rows, queue_batches, partitions } = options;
        Self {
            queues: Queues::new(queue_batches, Spill::new(scratch, memory)),
            batch_rows,
            partitions,
            unsettled: Mutex::new((memory, 0)),
            memory,
            scratch: scratch.to_owned(),
        }
    }

    pub fn spill(&self) -> Spill {
        Spill::new(&self.scratch, self.memory)
    }
}

impl std::fmt::Debug for Resources {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Resources").finish_non_exhaustive()
    }
}

/// What our operators within one step may use.
#[derive(Clone, Debug)]
struct Budget {
    resources: Arc<Resources>,
    meter: Arc<StepMeter>,
}

impl Budget {
    /// An equal share for each holder, so that none can starve another.
    fn bytes(&self) -> usize {
        let (bytes, holders) = *self.resources.unsettled.lock();
        bytes / holders.max(1)
    }

    /// Says that `count` holders will need no more than `bytes` between them, which leaves the others more.
    fn settle(&self, count: usize, bytes: usize) {
        let unsettled = &mut *self.resources.unsettled.lock();
        *unsettled = (unsettled.0.saturating_sub(bytes), unsettled.1.saturating_sub(count));
    }
}

pub struct Query {
    plan: Arc<dyn ExecutionPlan>,
    config: SessionConfig,
    is_ordered: bool,
    /// How many of its operators take their memory from DataFusion's pool.
    pooled: usize,
}

/// If `plan` reads one input once, takes the row-by-row work above that input out of it, so that it can run in
/// the stage before, where a failure is a bad row. Gives the remainder, and that work with the schema of its result.
pub fn split_off_rowwise(plan: &LogicalPlan) -> Result<(LogicalPlan, Option<(LogicalPlan, SchemaRef)>)> {
    let mut first_part = None;
    if rowwise::only_input(plan).is_none() {
        return Ok((plan.clone(), None));
    }
    let remainder = plan.clone().transform_down_with_subqueries(|node| {
        if !rowwise::is_rowwise(&node) {
            return Ok(Transformed::no(node));
        }
        let name = |index: usize| format!("column{index}");
        let fields = node
            .schema()
            .fields()
            .iter()
            .enumerate()
            .map(|(index, field)| Field::new(name(index), field.data_type().clone(), true));
        let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        let scan = LogicalPlanBuilder::scan(
            "first_part",
            Arc::new(InputTable { index: 0, schema: schema.clone(), numbered: false }),
            None,
        )?;
        let renamed = node
            .schema()
            .iter()
            .enumerate()
            .map(|(index, (table, field))| ident(name(index)).alias_qualified(table.cloned(), field.name()));
        let stand_in = LogicalPlan::Projection(Projection::try_new(renamed.collect(), Arc::new(scan.build()?))?);
        first_part = Some((node, schema));
        Ok(Transformed::new(stand_in, true, TreeNodeRecursion::Jump))
    });
    Ok((remainder.map_err(codes::planning)?.data, first_part))
}

/// Whether the order of some input shows in the result. `shows` says so of the order of this node's rows.
fn needs_order(plan: &LogicalPlan, shows: bool) -> bool {
    let depends_on_order = |expr: &Expr| {
        let depends =
            |part: &Expr| Ok(matches!(part, Expr::AggregateFunction(call) if !ORDER_FREE.contains(&call.func.name())));
        expr.exists(depends).unwrap_or(true)
    };
    let shows = match plan {
        LogicalPlan::TableScan(_) => return shows,
        LogicalPlan::Aggregate(node) => node.aggr_expr.iter().any(depends_on_order),
        LogicalPlan::Join(_) | LogicalPlan::Distinct(Distinct::All(_)) => false,
        LogicalPlan::Limit(_) | LogicalPlan::Window(_) | LogicalPlan::Distinct(_) => true,
        _ => shows,
    };
    let mut needed = plan.inputs().into_iter().any(|input| needs_order(input, shows));
    let _ = plan.apply_subqueries(|subquery| {
        needed |= needs_order(subquery, false);
        Ok(TreeNodeRecursion::Continue)
    });
    needed
}

fn config(resources: &Resources, partitions: usize) -> SessionConfig {
    let mut config = SessionConfig::from(formula::OPTIONS.as_ref().clone())
        .with_batch_size(resources.batch_rows)
        .with_target_partitions(partitions)
        .with_create_default_catalog_and_schema(false)
        // The partitions of an input all take from one queue, which balances them already.
        .with_round_robin_repartition(false)
        .with_repartition_joins(false)
        .with_repartition_sorts(false)
        .with_repartition_windows(false);
    let options = config.options_mut();
    options.execution.skip_physical_aggregate_schema_check = true;
    options.optimizer.enable_dynamic_filter_pushdown = false;
    options.optimizer.enable_join_dynamic_filter_pushdown = false;
    options.optimizer.enable_topk_dynamic_filter_pushdown = false;
    options.optimizer.enable_aggregate_dynamic_filter_pushdown = false;
    config
}

/// When DataFusion's groups spill, their parts are merged in any order, which would change `last` or `collect_list`.
/// Sorted by key, stably, they are finished one by one and never spill.
fn sort_for_order(node: Arc<dyn ExecutionPlan>) -> datafusion::error::Result<Transformed<Arc<dyn ExecutionPlan>>> {
    let Some(group) = node.downcast_ref::<AggregateExec>() else { return Ok(Transformed::no(node)) };
    let depends_on_order = group.aggr_expr().iter().any(|call| !ORDER_FREE.contains(&call.fun().name()));
    let reads_rows = matches!(group.mode(), AggregateMode::Single | AggregateMode::Partial);
    let is_unsorted = *group.input_order_mode() == InputOrderMode::Linear && group.group_expr().is_single();
    match LexOrdering::new(group.group_expr().input_exprs().into_iter().map(PhysicalSortExpr::new_default)) {
        Some(keys) if depends_on_order && reads_rows && is_unsorted => {
            let sorted = Arc::new(SortExec::new(keys, group.input().clone()).with_preserve_partitioning(true));
            node.with_new_children(vec![sorted]).map(Transformed::yes)
        }
        _ => Ok(Transformed::no(node)),
    }
}

/// The columns `wanted` of `plan`, with a queue behind each of its inputs.
fn narrowed(
    plan: LogicalPlan,
    wanted: &[usize],
    queued: impl Fn(InputTable) -> QueueTable,
) -> datafusion::error::Result<LogicalPlan> {
    let plan = plan.transform_up_with_subqueries(|node| match (rowwise::input_table(&node).cloned(), node) {
        (Some(table), LogicalPlan::TableScan(mut scan)) => {
            scan.source = provider_as_source(Arc::new(queued(table)));
            Ok(Transformed::yes(LogicalPlan::TableScan(scan)))
        }
        (_, node) => Ok(Transformed::no(node)),
    })?;
    let columns = plan.data.schema().columns();
    let wanted = wanted.iter().map(|index| Expr::Column(columns[*index].clone()));
    Projection::try_new(wanted.collect(), Arc::new(plan.data)).map(LogicalPlan::Projection)
}

/// A kernel's problem may advise the `errors` port, which cannot help here.
fn failed(error: datafusion::error::DataFusionError) -> Problems {
    let mut problems = codes::running(error);
    if problems.problems.iter().any(|problem| problem.code.en.contains("`errors`")) {
        problems.add(Problem::new(crate::codes::AFTER_COMBINING));
    }
    problems
}

impl Query {
    /// Plans for only the columns `wanted`, and gives the scans that the plan then needs.
    pub fn new(
        plan: LogicalPlan,
        wanted: &[usize],
        step: usize,
        meter: &Arc<StepMeter>,
        resources: &Arc<Resources>,
    ) -> Result<(Self, Vec<Scan>)> {
        let plan = plan.transform_up_with_subqueries(distinct::as_groups).map_err(codes::planning)?.data;
        let is_ordered = needs_order(&plan, true);
        let partitions = if is_ordered { 1 } else { resources.partitions };
        let (config, budget) =
            (config(resources, partitions), Budget { resources: resources.clone(), meter: meter.clone() });
        let scans = Arc::new(Mutex::new(Vec::new()));
        let queued = |table| QueueTable { table, step, partitions, budget: budget.clone(), scans: scans.clone() };
        let plan = narrowed(plan, wanted, queued).map_err(codes::planning)?;

        let mut rules = PhysicalOptimizer::new().rules;
        rules.insert(0, Arc::new(FitJoins(budget.clone())));
        let state = SessionStateBuilder::new().with_config(config.clone()).with_physical_optimizer_rules(rules).build();
        let physical = threads::block_on(async { state.create_physical_plan(&plan).await.map_err(codes::planning) })?;

        let physical = physical.transform_up(sort_for_order).map_err(codes::planning)?.data;
        let (mut ours, mut pooled) = (0, 0);
        let plan = physical.transform_up(|node| {
            let replaced: Arc<dyn ExecutionPlan> =
                match (node.downcast_ref::<SortExec>(), node.downcast_ref::<WindowAggExec>()) {
                    (Some(sort), _) if sort.fetch().is_none() => {
                        Arc::new(ExternalSort::new(sort.clone(), budget.clone()))
                    }
                    (_, Some(window)) => Arc::new(SlicedWindow(window.clone())),
                    _ if let Some(numbering) = Numbering::of(&node) => Arc::new(numbering),
                    _ => node,
                };
            let is_group =
                replaced.downcast_ref::<AggregateExec>().is_some_and(|group| *group.mode() != AggregateMode::Partial);
            pooled += usize::from(is_group || replaced.is::<SlicedWindow>());
            ours += usize::from(replaced.is::<FittedJoin>() || replaced.is::<ExternalSort>());
            Ok(Transformed::yes(replaced))
        });
        let plan = plan.map_err(codes::planning)?.data;
        resources.unsettled.lock().1 += ours + pooled;
        let scans = std::mem::take(&mut *scans.lock());
        Ok((Self { plan, config, is_ordered, pooled }, scans))
    }

    /// The result's batches. Reading them blocks.
    pub fn start(
        self,
        meter: &Arc<StepMeter>,
        resources: &Arc<Resources>,
        stop: CancellationToken,
    ) -> Result<impl Iterator<Item = Result<RecordBatch>> + use<>> {
        let budget = Budget { resources: resources.clone(), meter: meter.clone() };
        // Half, since its tables grow by doubling and it counts neither the old copy nor what it is emitting.
        let pool = FairSpillPool::new((budget.bytes() / 2 * self.pooled.max(1)).max(LEAST_POOL_BYTES));
        let runtime = RuntimeEnvBuilder::new()
            .with_memory_pool(Arc::new(pool))
            .with_temp_file_path(&resources.scratch)
            .with_max_temp_directory_size(u64::MAX);
        let runtime = runtime.build_arc().map_err(codes::running)?;
        let task = Arc::new(TaskContext::default().with_session_config(self.config).with_runtime(runtime));
        meter.watch(Some(self.plan.clone()));

        // The partitions of an ordered plan are the inputs of a union, and follow one another.
        let parts = if self.is_ordered { self.plan.output_partitioning().partition_count() } else { 1 };
        let part = move |index| {
            if self.is_ordered {
                self.plan.execute(index, task.clone())
            } else {
                execute_stream(self.plan.clone(), task.clone())
            }
        };
        let settle = stream::once(async move { budget.settle(self.pooled, 0) }).filter_map(|()| async { None });
        let mut batches = stream::iter(0..parts).map(part).try_flatten().chain(settle).map_err(failed).boxed();
        Ok(std::iter::from_fn(move || {
            threads::block_on(async {
                stop.run_until_cancelled(batches.try_next()).await.ok_or_else(samovar_step::codes::stopped)?
            })
            .transpose()
        }))
    }
}
