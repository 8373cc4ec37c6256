//! DataFusion keeps the values of `count(distinct x)` in one piece for each group, which cannot spill. Grouping by
//! `x` as well and then counting can; the results are joined to those of the other aggregates.

use datafusion::common::tree_node::Transformed;
use datafusion::common::{Column, NullEquality};
use datafusion::error::Result;
use datafusion::logical_expr::expr::AggregateFunction;
use datafusion::logical_expr::{Expr, JoinType, LogicalPlan, LogicalPlanBuilder, ident};

fn distinct_call(aggregate: &Expr) -> Option<AggregateFunction> {
    let Expr::AggregateFunction(call) = aggregate.clone().unalias() else { return None };
    let is_plain = call.params.args.len() == 1 && call.params.filter.is_none() && call.params.order_by.is_empty();
    (call.params.distinct && is_plain && ["count", "sum", "avg"].contains(&call.func.name())).then_some(call)
}

pub(super) fn as_groups(plan: LogicalPlan) -> Result<Transformed<LogicalPlan>> {
    let LogicalPlan::Aggregate(node) = &plan else { return Ok(Transformed::no(plan)) };
    let (distinct, others): (Vec<_>, Vec<_>) =
        node.aggr_expr.iter().enumerate().partition(|(_, aggregate)| distinct_call(aggregate).is_some());
    if distinct.is_empty() || node.group_expr.iter().any(|key| matches!(key, Expr::GroupingSet(_))) {
        return Ok(Transformed::no(plan));
    }
    let key_names = |part: usize| (0..node.group_expr.len()).map(move |key| format!("key{part}_{key}"));
    let keys = |part| node.group_expr.iter().zip(key_names(part)).map(|(key, name)| key.clone().unalias().alias(name));
    let result_name = |index: usize| format!("result{index}");
    let input = || LogicalPlanBuilder::from(node.input.clone());

    // Each part has a row for every group, so joining them loses none.
    let mut parts = Vec::new();
    for (index, mut call) in
        distinct.into_iter().filter_map(|(index, aggregate)| Some((index, distinct_call(aggregate)?)))
    {
        let value = std::mem::replace(&mut call.params.args[0], ident("value")).alias("value");
        call.params.distinct = false;
        let values = input().aggregate(keys(parts.len()).chain([value]), Vec::<Expr>::new())?;
        parts.push(
            values.aggregate(
                key_names(parts.len()).map(ident),
                [Expr::AggregateFunction(call).alias(result_name(index))],
            )?,
        );
    }
    if !others.is_empty() {
        let aggregates =
            others.into_iter().map(|(index, aggregate)| aggregate.clone().unalias().alias(result_name(index)));
        parts.push(input().aggregate(keys(parts.len()), aggregates)?);
    }

    let columns = |part| key_names(part).map(Column::new_unqualified).collect::<Vec<_>>();
    let first = parts.remove(0);
    let joined = parts.into_iter().enumerate().try_fold(first, |joined, (index, part)| {
        joined.join_detailed(
            part.build()?,
            JoinType::Inner,
            (columns(0), columns(index + 1)),
            None,
            NullEquality::NullEqualsNull,
        )
    })?;
    let names = key_names(0).chain((0..node.aggr_expr.len()).map(result_name));
    let fields = names
        .zip(node.schema.iter())
        .map(|(name, (table, field))| ident(name).alias_qualified(table.cloned(), field.name()));
    joined.project(fields)?.build().map(Transformed::yes)
}
