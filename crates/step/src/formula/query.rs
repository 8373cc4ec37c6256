//! Lowering a whole query: its expressions, and the nodes that compare or combine the values of several rows.

use std::sync::Arc;

use arrow::datatypes::DataType;
use chrono_tz::Tz;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::logical_expr::expr_rewriter::NamePreserver;
use datafusion::logical_expr::utils::{merge_schema, split_conjunction};
use datafusion::logical_expr::{BinaryExpr, Distinct, Expr, LogicalPlan, Operator, Projection, Union};
use samovar_model::{Problem, Result};

use super::lower::Lower;
use crate::convert::Rules;
use crate::{codes, types};

/// Lowers every expression of a query, keeping the names of its columns.
pub fn lower(plan: LogicalPlan, zone: Tz) -> Result<LogicalPlan> {
    let lowered = plan.transform_up_with_subqueries(|plan| {
        if let LogicalPlan::Union(union) = plan {
            return union_of_one_type(union, zone).map(Transformed::yes).map_err(codes::to_datafusion);
        }
        let is_sound = match &plan {
            LogicalPlan::Filter(filter) => split_conjunction(&filter.predicate)
                .into_iter()
                .all(|part| is_plain_not_in(part) || null_is_false(part)),
            LogicalPlan::Join(join) => join.filter.iter().all(null_is_false),
            other => !other.expressions().iter().any(has_in_subquery),
        };
        if !is_sound {
            return Err(codes::to_datafusion(Problem::new(codes::IN_QUERY_HERE)));
        }
        let schema = merge_schema(&plan.inputs());
        let (lower, names) = (Lower { schema: &schema, zone }, NamePreserver::new(&plan));
        plan.map_expressions(|expr| {
            let lowered = match &expr {
                Expr::GroupingSet(_) => return with_named_keys(expr, &lower),
                Expr::AggregateFunction(call) if call.func.name() == "grouping" => {
                    with_named_keys(expr.clone(), &lower)?.data
                }
                _ => lower.expr(expr.clone()).map_err(codes::to_datafusion)?,
            };
            Ok(Transformed::yes(names.save(&expr).restore(lowered)))
        })?
        .map_data(|plan| with_comparable_keys(plan, &lower).map_err(codes::to_datafusion)?.recompute_schema())
    });
    Ok(lowered.map_err(codes::planning)?.data)
}

/// Each key of a `rollup` is a column, and `grouping` must spell it the same, so both keep the names of their parts.
fn with_named_keys(keys: Expr, lower: &Lower) -> datafusion::error::Result<Transformed<Expr>> {
    keys.map_children(|key| {
        let mut lowered = lower.expr(key.clone()).map_err(codes::to_datafusion)?;
        lower.comparable(&mut lowered).map_err(codes::to_datafusion)?;
        let (table, name) = key.qualified_name();
        Ok(Transformed::yes(if lowered == key { key } else { lowered.alias_qualified(table, name) }))
    })
}

fn has_in_subquery(expr: &Expr) -> bool {
    expr.exists(|part| Ok(matches!(part, Expr::InSubquery(_)))).unwrap_or(true)
}

/// DataFusion's `not in` heeds NULL only where it becomes a join on one key and nothing else.
fn is_plain_not_in(condition: &Expr) -> bool {
    let (test, is_inverted) = if let Expr::Not(test) = condition { (&**test, true) } else { (condition, false) };
    matches!(test, Expr::InSubquery(test)
        if test.negated != is_inverted && test.expr.any_column_refs() && test.subquery.outer_ref_columns.is_empty())
}

/// Inside a larger condition DataFusion's `in (select ...)` gives false for NULL. This tells whether that is harmless.
fn null_is_false(condition: &Expr) -> bool {
    match condition {
        Expr::BinaryExpr(BinaryExpr { left, op: Operator::And | Operator::Or, right }) => {
            null_is_false(left) && null_is_false(right)
        }
        Expr::InSubquery(test) => !test.negated,
        other => !has_in_subquery(other),
    }
}

fn with_comparable_keys(mut plan: LogicalPlan, lower: &Lower) -> Result<LogicalPlan> {
    let keeping_name = |key: &mut Expr| -> Result<()> {
        if !matches!(key, Expr::GroupingSet(_)) && lower.type_of(key)?.is_floating() {
            let (table, name) = key.qualified_name();
            let mut value = std::mem::take(key).unalias();
            lower.comparable(&mut value)?;
            *key = value.alias_qualified(table, name);
        }
        Ok(())
    };
    match &mut plan {
        LogicalPlan::Aggregate(group) => group.group_expr.iter_mut().try_for_each(keeping_name)?,
        LogicalPlan::Sort(sort) => sort.expr.iter_mut().try_for_each(|key| lower.comparable(&mut key.expr))?,
        // The sides of `intersect` may have the same names, so each key is typed by its own side.
        LogicalPlan::Join(join) => {
            let [left, right] = [&join.left, &join.right].map(|side| Lower { schema: side.schema(), zone: lower.zone });
            for (first, second) in &mut join.on {
                left.meet(first, &right, second)?;
            }
        }
        LogicalPlan::Distinct(Distinct::All(input))
            if input.schema().fields().iter().any(|field| field.data_type().is_floating()) =>
        {
            let mut columns: Vec<_> = input.schema().columns().into_iter().map(Expr::Column).collect();
            columns.iter_mut().try_for_each(keeping_name)?;
            *input = Arc::new(LogicalPlan::Projection(
                Projection::try_new(columns, input.clone()).map_err(codes::planning)?,
            ));
        }
        _ => {}
    }
    Ok(plan)
}

fn union_of_one_type(union: Union, zone: Tz) -> Result<LogicalPlan> {
    let mut common = vec![DataType::Null; union.schema.fields().len()];
    for input in &union.inputs {
        for (common, field) in common.iter_mut().zip(input.schema().fields()) {
            let from = match field.data_type() {
                DataType::Null => DataType::Null,
                DataType::UInt64 => DataType::Int64,
                other => types::canonical(other),
            };
            *common = types::common(common, &from)?;
        }
    }
    let converted = |input: Arc<LogicalPlan>| {
        let lower = Lower { schema: input.schema(), zone };
        let columns = input.schema().columns().into_iter().zip(&common).zip(union.schema.fields()).map(
            |((column, to), named)| {
                let mut value = Expr::Column(column);
                lower.convert(&mut value, to, Rules::Spark).map(|()| value.alias(named.name()))
            },
        );
        let columns = columns.collect::<Result<_>>()?;
        Ok(Arc::new(LogicalPlan::Projection(Projection::try_new(columns, input).map_err(codes::planning)?)))
    };
    let inputs = union.inputs.iter().cloned().map(converted).collect::<Result<_>>()?;
    Union::try_new_with_loose_types(inputs).map(LogicalPlan::Union).map_err(codes::planning)
}
