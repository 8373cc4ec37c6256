//! The pass that knows types. It makes every conversion one of ours, with Spark's rules for which type two
//! values meet in, and leaves DataFusion's own coercion nothing that could change a value.

use arrow::datatypes::DataType;
use chrono_tz::Tz;
use datafusion::common::DFSchema;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::logical_expr::expr::{ScalarFunction, WindowFunctionDefinition};
use datafusion::logical_expr::{
    AggregateUDF, BinaryExpr, Expr, ExprSchemable, LogicalPlan, Operator, Projection, WindowFrameBound,
    WindowFrameUnits, lit, when,
};
use datafusion::scalar::ScalarValue;
use samovar_model::{Problem, Result};
use std::sync::Arc;

use super::functions::LIBRARY;
use super::planner::{self, narrowed};
use super::totals::Total;
use super::{arithmetic, deferred};
use crate::convert::{Conversion, Rules};
use crate::{codes, types};

pub struct Lower<'a> {
    pub schema: &'a DFSchema,
    pub zone: Tz,
}

impl Lower<'_> {
    pub fn expr(&self, expr: Expr) -> Result<Expr> {
        let changed = |expr: Result<Expr>| expr.map(Transformed::yes).map_err(codes::to_datafusion);
        let lowered = expr.transform_down_up(|expr| changed(self.branch(expr)), |expr| changed(self.node(expr)));
        Ok(lowered.map_err(codes::planning)?.data)
    }

    /// A choice by type is made on the way down, so that the other branch need not fit the type.
    fn branch(&self, mut expr: Expr) -> Result<Expr> {
        while let Expr::ScalarFunction(call) = &mut expr
            && let Some(chosen) = deferred::choice(call.name())
        {
            let tested = self.expr(std::mem::take(&mut call.args[0]))?;
            expr = call.args.swap_remove(chosen(&self.type_of(&tested)?));
        }
        Ok(expr)
    }

    pub fn type_of(&self, expr: &Expr) -> Result<DataType> {
        expr.get_type(self.schema).map_err(codes::planning)
    }

    pub fn convert(&self, expr: &mut Expr, to: &DataType, rules: Rules) -> Result<()> {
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

    /// Makes equal doubles equal in their bits.
    pub fn comparable(&self, value: &mut Expr) -> Result<()> {
        let is_plain = matches!(value, Expr::Literal(ScalarValue::Float64(Some(number)), _) if number.to_bits() == 0 || number.is_normal());
        if !is_plain {
            let data_type = self.type_of(value)?;
            *value = super::comparable(std::mem::take(value), &data_type);
        }
        Ok(())
    }

    /// Unifies values that are to be compared.
    fn compare<'e>(&self, values: impl IntoIterator<Item = &'e mut Expr>) -> Result<()> {
        let mut values: Vec<_> = values.into_iter().collect();
        self.unify(values.iter_mut().map(|value| &mut **value))?;
        // DataFusion turns a subquery into a join only where it compares bare fields.
        if values.iter().any(|value| matches!(value, Expr::OuterReferenceColumn(..))) {
            return Ok(());
        }
        values.into_iter().try_for_each(|value| self.comparable(value))
    }

    /// As [`Self::compare`], for a `value` of these rows and a `partner` of other rows. Gives the type they meet in.
    pub fn meet(&self, value: &mut Expr, other: &Lower, partner: &mut Expr) -> Result<DataType> {
        let typed = |side: &Lower, key: &Expr| match side.type_of(key)? {
            DataType::Null => Ok(DataType::Null),
            _ => side.field_type(key),
        };
        let common = types::common(&typed(self, value)?, &typed(other, partner)?)?;
        self.convert(value, &common, Rules::Spark).and_then(|()| self.comparable(value))?;
        other.convert(partner, &common, Rules::Spark).and_then(|()| other.comparable(partner))?;
        Ok(common)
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
            Expr::Negative(value) if matches!(self.type_of(value)?, DataType::Utf8 | DataType::Null) => {
                self.convert(value, &DataType::Float64, Rules::Spark)?
            }
            Expr::Negative(value)
                if !matches!(
                    self.type_of(value)?,
                    DataType::Decimal128(..) | DataType::Float32 | DataType::Float64
                ) =>
            {
                return Ok(planner::arithmetic(
                    lit(0i8),
                    arithmetic::Operator::Subtract,
                    std::mem::take(value),
                    self.zone,
                ));
            }
            Expr::BinaryExpr(BinaryExpr { left, op, right }) if is_comparison(*op) => {
                self.compare([&mut **left, &mut **right])?
            }
            Expr::Between(between) => self.compare([&mut *between.expr, &mut *between.low, &mut *between.high])?,
            Expr::InList(list) => self.compare(list.list.iter_mut().chain([&mut *list.expr]))?,
            Expr::InSubquery(test) if test.subquery.subquery.schema().fields().len() == 1 => {
                let query = test.subquery.subquery.clone();
                let inner = Lower { schema: query.schema(), zone: self.zone };
                let mut item = Expr::Column(query.schema().columns().remove(0));
                let common = self.meet(&mut test.expr, &inner, &mut item)?;
                if !matches!(item, Expr::Column(_)) {
                    let items = Projection::try_new(vec![item.alias(types::name(&common))], query.clone());
                    test.subquery.subquery = Arc::new(LogicalPlan::Projection(items.map_err(codes::planning)?));
                }
            }
            Expr::Case(case) => {
                if let Some(tested) = &mut case.expr {
                    self.compare(case.when_then_expr.iter_mut().map(|(when, _)| &mut **when).chain([&mut **tested]))?;
                }
                self.unify(
                    case.when_then_expr.iter_mut().map(|(_, then)| &mut **then).chain(case.else_expr.as_deref_mut()),
                )?;
            }
            Expr::ScalarFunction(call) => match call.name() {
                "any_tagged" => return Ok(call.args.swap_remove(0)),
                "any_cast_like" => {
                    let (to, mut value) = (self.field_type(&call.args[1])?, call.args.swap_remove(0));
                    return self.convert(&mut value, &to, Rules::Spark).map(|()| value);
                }
                "empty_to_null" if self.field_type(&call.args[0])? != DataType::Utf8 => {
                    return Ok(call.args.swap_remove(0));
                }
                "empty_to_null" => self.convert(&mut call.args[0], &DataType::Utf8, Rules::Spark)?,
                _ => return self.function(call).and_then(|()| self.finish(expr)),
            },
            Expr::AggregateFunction(call) => {
                if call.params.distinct || ["min", "max", "collect_set"].contains(&call.func.name()) {
                    call.params.args.iter_mut().try_for_each(|value| self.comparable(value))?;
                }
                self.total(&mut call.func, &mut call.params.args)?
            }
            Expr::WindowFunction(call) => {
                if let WindowFunctionDefinition::AggregateUDF(function) = &mut call.fun {
                    self.total(function, &mut call.params.args)?;
                }
                let window = &mut call.params;
                let sorted = window.order_by.iter_mut().map(|key| &mut key.expr);
                window.partition_by.iter_mut().chain(sorted).try_for_each(|key| self.comparable(key))?;
                if let (WindowFrameUnits::Range, [key]) = (window.window_frame.units, window.order_by.as_slice())
                    && self.type_of(&key.expr)? == DataType::Date32
                {
                    [&mut window.window_frame.start_bound, &mut window.window_frame.end_bound]
                        .into_iter()
                        .for_each(in_days);
                }
            }
            _ => {}
        }
        Ok(expr)
    }

    fn function(&self, call: &mut ScalarFunction) -> Result<()> {
        if let Some(name) = call.func.name().strip_prefix("any_") {
            call.func = LIBRARY.scalars[self.chosen(name, &mut call.args)?].clone();
            return Ok(());
        }
        match call.func.name() {
            "coalesce" | "greatest" | "least" => self.unify(&mut call.args),
            // An array among the arguments contributes its items.
            "concat_ws" => {
                let separator = call.args[0].clone();
                call.args.iter_mut().try_for_each(|argument| {
                    if self.type_of(argument)?.is_nested() {
                        let items = LIBRARY.scalars["array_compact"].call(vec![std::mem::take(argument)]);
                        let has_items = LIBRARY.scalars["cardinality"].call(vec![items.clone()]).gt(lit(0u64));
                        let joined = LIBRARY.scalars["array_to_string"].call(vec![items, separator.clone()]);
                        *argument = when(has_items, joined).end().map_err(codes::planning)?;
                    }
                    self.convert(argument, &DataType::Utf8, Rules::Spark)
                })
            }
            _ => Ok(()),
        }
    }

    /// The function that a [deferred](super::deferred) one is for these arguments, which are converted for it.
    fn chosen<'n>(&self, name: &'n str, arguments: &mut [Expr]) -> Result<&'n str> {
        let first = self.type_of(&arguments[0])?;
        let (function, to) = match name {
            "coalesce" => return self.unify(arguments).map(|()| name),
            "greatest" | "least" => return self.compare(arguments).map(|()| name),
            "concat" if first.is_nested() => return Ok("array_concat"),
            "reverse" if first.is_nested() => return Ok("array_reverse"),
            "length" | "hex" if first.is_nested() => {
                return Err(Problem::new(codes::CANNOT_CONVERT)
                    .arg("from", types::name(&first))
                    .arg("type", "string")
                    .into());
            }
            "abs" if first.is_numeric() => ("spark_abs", self.field_type(&arguments[0])?),
            "abs" => ("spark_abs", DataType::Float64),
            "hex" if first.is_numeric() => ("spark_hex", DataType::Int64),
            "hex" if first == DataType::Binary => ("spark_hex", first),
            "hex" => ("spark_hex", DataType::Utf8),
            "length" if first == DataType::Binary => ("spark_length", first),
            "length" => ("character_length", DataType::Utf8),
            "concat" => ("spark_concat", DataType::Utf8),
            _ => (name, DataType::Utf8),
        };
        arguments.iter_mut().try_for_each(|argument| self.convert(argument, &to, Rules::Spark))?;
        Ok(function)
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

/// A range over dates counts days, where DataFusion would read a bare number in another unit.
fn in_days(bound: &mut WindowFrameBound) {
    if let WindowFrameBound::Preceding(ScalarValue::Utf8(Some(span)))
    | WindowFrameBound::Following(ScalarValue::Utf8(Some(span))) = bound
        && span.parse::<u32>().is_ok()
    {
        span.push_str(" days");
    }
}

fn is_comparison(operator: Operator) -> bool {
    use Operator::{Eq, Gt, GtEq, IsDistinctFrom, IsNotDistinctFrom, Lt, LtEq, NotEq};
    matches!(operator, Eq | NotEq | Lt | LtEq | Gt | GtEq | IsDistinctFrom | IsNotDistinctFrom)
}
