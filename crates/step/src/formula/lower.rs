//! The pass that knows types. It makes every conversion one of ours, with Spark's rules for which type two
//! values meet in, and leaves DataFusion's own coercion nothing that could change a value.

use arrow::datatypes::DataType;
use chrono_tz::Tz;
use datafusion::common::DFSchema;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::logical_expr::expr::{ScalarFunction, WindowFunctionDefinition};
use datafusion::logical_expr::expr_rewriter::NamePreserver;
use datafusion::logical_expr::utils::merge_schema;
use datafusion::logical_expr::{
    AggregateUDF, BinaryExpr, Expr, ExprSchemable, LogicalPlan, Operator, Projection, Union, lit,
};
use samovar_model::Result;
use std::sync::Arc;

use super::arithmetic;
use super::functions::LIBRARY;
use super::planner::{self, narrowed};
use super::totals::Total;
use crate::convert::{Conversion, Rules};
use crate::{codes, types};

pub struct Lower<'a> {
    pub schema: &'a DFSchema,
    pub zone: Tz,
}

impl Lower<'_> {
    pub fn expr(&self, expr: Expr) -> Result<Expr> {
        let lowered = expr.transform_up(|expr| self.node(expr).map(Transformed::yes).map_err(codes::to_datafusion));
        Ok(lowered.map_err(codes::planning)?.data)
    }

    pub fn type_of(&self, expr: &Expr) -> Result<DataType> {
        expr.get_type(self.schema).map_err(codes::planning)
    }

    fn convert(&self, expr: &mut Expr, to: &DataType, rules: Rules) -> Result<()> {
        let from = self.type_of(expr)?;
        *expr = Conversion::new(to.clone(), rules, self.zone).expr(std::mem::take(expr), &from)?;
        Ok(())
    }

    /// The field type for a computed value. DataFusion's ranks and sizes are unsigned, but never that large.
    fn field_type(&self, expr: &Expr) -> Result<DataType> {
        Ok(match self.type_of(expr)? {
            DataType::UInt64 => DataType::Int64,
            other => types::canonical(&other),
        })
    }

    /// `expr` in a field type.
    pub fn finish(&self, mut expr: Expr) -> Result<Expr> {
        let to = self.field_type(&expr)?;
        self.convert(&mut expr, &to, Rules::Spark)?;
        Ok(expr)
    }

    /// Converts the values to the type that they meet in.
    fn unify<'e>(&self, values: impl IntoIterator<Item = &'e mut Expr>) -> Result<()> {
        let mut values: Vec<_> = values.into_iter().collect();
        let mut common = DataType::Null;
        for value in &values {
            if self.type_of(value)? != DataType::Null {
                common = types::common(&common, &self.field_type(&narrowed_literal(value))?)?;
            }
        }
        values.iter_mut().try_for_each(|value| self.convert(value, &common, Rules::Spark))
    }

    fn node(&self, mut expr: Expr) -> Result<Expr> {
        match &mut expr {
            Expr::Cast(cast) => {
                self.convert(&mut cast.expr, cast.field.data_type(), Rules::Spark)?;
                return Ok(std::mem::take(&mut cast.expr));
            }
            Expr::TryCast(cast) => {
                self.convert(&mut cast.expr, cast.field.data_type(), Rules::SparkTry)?;
                return Ok(std::mem::take(&mut cast.expr));
            }
            Expr::Negative(value) if !matches!(self.type_of(value)?, DataType::Decimal128(..)) => {
                return Ok(planner::arithmetic(
                    lit(0i8),
                    arithmetic::Operator::Subtract,
                    std::mem::take(value),
                    self.zone,
                ));
            }
            Expr::BinaryExpr(BinaryExpr { left, op, right }) if is_comparison(*op) => {
                self.unify([&mut **left, &mut **right])?
            }
            Expr::Between(between) => self.unify([&mut *between.expr, &mut *between.low, &mut *between.high])?,
            Expr::InList(list) => self.unify(list.list.iter_mut().chain([&mut *list.expr]))?,
            Expr::Case(case) => {
                if let Some(tested) = &mut case.expr {
                    self.unify(case.when_then_expr.iter_mut().map(|(when, _)| &mut **when).chain([&mut **tested]))?;
                }
                self.unify(
                    case.when_then_expr.iter_mut().map(|(_, then)| &mut **then).chain(case.else_expr.as_deref_mut()),
                )?;
            }
            Expr::ScalarFunction(call) => return self.function(call).and_then(|()| self.finish(expr)),
            Expr::AggregateFunction(call) => self.total(&mut call.func, &mut call.params.args)?,
            Expr::WindowFunction(call) => {
                if let WindowFunctionDefinition::AggregateUDF(function) = &mut call.fun {
                    self.total(function, &mut call.params.args)?;
                }
            }
            _ => {}
        }
        Ok(expr)
    }

    fn function(&self, call: &mut ScalarFunction) -> Result<()> {
        match call.func.name() {
            "coalesce" | "greatest" | "least" => self.unify(&mut call.args),
            // An array among the arguments contributes its items.
            "concat_ws" => {
                let separator = call.args[0].clone();
                call.args.iter_mut().try_for_each(|argument| {
                    if self.type_of(argument)?.is_nested() {
                        *argument =
                            LIBRARY.scalars["array_to_string"].call(vec![std::mem::take(argument), separator.clone()]);
                    }
                    self.convert(argument, &DataType::Utf8, Rules::Spark)
                })
            }
            "abs" if self.type_of(&call.args[0])? == DataType::Utf8 => {
                self.convert(&mut call.args[0], &DataType::Float64, Rules::Spark)
            }
            _ => Ok(()),
        }
    }

    fn total(&self, function: &mut Arc<AggregateUDF>, arguments: &mut [Expr]) -> Result<()> {
        let (Some(total), [argument]) = (function.inner().downcast_ref::<Total>(), arguments) else { return Ok(()) };
        let exact = self.field_type(argument)?;
        if types::digits(&exact).is_some() {
            return self.convert(argument, &exact, Rules::Spark);
        }
        *function = total.floating();
        self.convert(argument, &DataType::Float64, Rules::Spark)
    }
}

/// Only a literal's own type matters to the caller, so anything else stays borrowed.
fn narrowed_literal(value: &Expr) -> std::borrow::Cow<'_, Expr> {
    match value {
        Expr::Literal(..) => std::borrow::Cow::Owned(narrowed(value.clone()).0),
        _ => std::borrow::Cow::Borrowed(value),
    }
}

fn is_comparison(operator: Operator) -> bool {
    use Operator::{Eq, Gt, GtEq, IsDistinctFrom, IsNotDistinctFrom, Lt, LtEq, NotEq};
    matches!(operator, Eq | NotEq | Lt | LtEq | Gt | GtEq | IsDistinctFrom | IsNotDistinctFrom)
}

/// Lowers every expression of a query, keeping the names of its columns.
pub fn plan(plan: LogicalPlan, zone: Tz) -> Result<LogicalPlan> {
    let lowered = plan.transform_up_with_subqueries(|plan| {
        if let LogicalPlan::Union(union) = plan {
            return union_of_one_type(union, zone).map(Transformed::yes).map_err(codes::to_datafusion);
        }
        let schema = merge_schema(&plan.inputs());
        let (lower, names) = (Lower { schema: &schema, zone }, NamePreserver::new(&plan));
        plan.map_expressions(|expr| {
            let name = names.save(&expr);
            Ok(Transformed::yes(name.restore(lower.expr(expr).map_err(codes::to_datafusion)?)))
        })?
        .map_data(LogicalPlan::recompute_schema)
    });
    Ok(lowered.map_err(codes::planning)?.data)
}

fn union_of_one_type(union: Union, zone: Tz) -> Result<LogicalPlan> {
    let mut common = vec![DataType::Null; union.schema.fields().len()];
    for input in &union.inputs {
        for (common, field) in common.iter_mut().zip(input.schema().fields()) {
            let from = field.data_type();
            *common =
                types::common(common, &if *from == DataType::Null { DataType::Null } else { types::canonical(from) })?;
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
