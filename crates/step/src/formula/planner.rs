//! What DataFusion's SQL planner asks while it plans: tables, functions, types and operators.

use std::sync::{Arc, LazyLock};

use arrow::datatypes::{DataType, Field, FieldRef};
use chrono_tz::Tz;
use datafusion::common::config::ConfigOptions;
use datafusion::common::{DFSchema, TableReference};
use datafusion::error::Result;
use datafusion::execution::SessionStateDefaults;
use datafusion::logical_expr::planner::{
    ContextProvider, ExprPlanner, PlannerResult, RawBinaryExpr, RawFieldAccessExpr, TypePlanner,
};
use datafusion::logical_expr::{
    AggregateUDF, Expr, ExprSchemable, GetFieldAccess, HigherOrderUDF, ScalarUDF, TableSource, WindowUDF, binary_expr,
    cast, lit,
};
use datafusion::scalar::ScalarValue;
use datafusion::sql::planner::{NullOrdering, ParserOptions, SqlToRel};
use datafusion::sql::sqlparser::ast::{self, BinaryOperator};
use samovar_model::{Problem, codes as model_codes, names};

use super::arithmetic::{Arithmetic, Operand, Operator};
use super::bytes::Bytes;
use super::calendar::{self, Calendar};
use super::deferred::Deferred;
use super::doubles::Doubles;
use super::functions::LIBRARY;
use super::kernel;
use super::masked::{self, Masked};
use super::patterns::Pattern;
use super::percentile::Percentile;
use super::periods::Period;
use super::printing::Printing;
use super::rounding::Rounding;
use super::spans::Span;
use super::strings::Strings;
use crate::codes;
use crate::types::FieldType;

/// The options that functions read, when planning and when running.
pub static OPTIONS: LazyLock<Arc<ConfigOptions>> = LazyLock::new(|| {
    let mut options = ConfigOptions::new();
    options.execution.enable_ansi_mode = true;
    Arc::new(options)
});

pub struct Planner {
    tables: Vec<(String, Arc<dyn TableSource>)>,
    planners: Vec<Arc<dyn ExprPlanner>>,
    zone: Tz,
}

impl Planner {
    pub fn new(tables: Vec<(String, Arc<dyn TableSource>)>, zone: Tz) -> Self {
        let mut planners = SessionStateDefaults::default_expr_planners();
        planners.insert(0, Arc::new(Operators(zone)));
        Self { tables, planners, zone }
    }

    pub fn sql(&self) -> SqlToRel<'_, Self> {
        let options = ParserOptions::new()
            .with_parse_float_as_decimal(true)
            .with_enable_ident_normalization(false)
            .with_map_string_types_to_utf8view(false)
            .with_default_null_ordering(NullOrdering::NullsMin);
        SqlToRel::new_with_options(self, options)
    }
}

impl ContextProvider for Planner {
    fn get_table_source(&self, name: TableReference) -> Result<Arc<dyn TableSource>> {
        let known = self.tables.iter().map(|(name, _)| name.as_str());
        let index = names::find(&name.to_vec().join("."), known, codes::UNKNOWN_TABLE).map_err(codes::to_datafusion)?;
        Ok(self.tables[index].1.clone())
    }

    fn get_function_meta(&self, name: &str) -> Option<Arc<ScalarUDF>> {
        if let Some(deferred) = Deferred::named(name) {
            return Some(Arc::new(kernel::function(deferred)));
        }
        let Some(ours) = name.strip_prefix("our_") else { return LIBRARY.scalars.get(name).cloned() };
        Some(Arc::new(match (ours, ours.strip_prefix("round").and_then(|places| places.parse().ok())) {
            (_, Some(places)) => kernel::function(Rounding::Nearest(places)),
            ("floor", _) => kernel::function(Rounding::Floor),
            ("ceil", _) => kernel::function(Rounding::Ceiling),
            ("format_string", _) => kernel::function(Printing::Template(self.zone)),
            ("percentile", _) => kernel::function(Percentile),
            ("format_number", _) => kernel::function(Printing::Number),
            _ => calendar::Function::named(ours)
                .map(|function| kernel::function(Calendar { function, zone: self.zone }))
                .or_else(|| {
                    masked::Function::named(ours).map(|function| kernel::function(Masked { function, zone: self.zone }))
                })
                .or_else(|| Span::named(ours).map(kernel::function))
                .or_else(|| Bytes::named(ours).map(kernel::function))
                .or_else(|| Period::named(ours).map(kernel::function))
                .or_else(|| Doubles::named(ours).map(kernel::function))
                .or_else(|| Strings::named(ours).map(kernel::function))
                .or_else(|| Pattern::named(ours).map(kernel::function))?,
        }))
    }

    fn get_aggregate_meta(&self, name: &str) -> Option<Arc<AggregateUDF>> {
        LIBRARY.aggregates.get(name).cloned()
    }

    fn get_window_meta(&self, name: &str) -> Option<Arc<WindowUDF>> {
        LIBRARY.windows.get(name).cloned()
    }

    fn get_higher_order_meta(&self, _: &str) -> Option<Arc<HigherOrderUDF>> {
        None
    }

    fn get_expr_planners(&self) -> &[Arc<dyn ExprPlanner>] {
        &self.planners
    }

    fn get_type_planner(&self) -> Option<Arc<dyn TypePlanner>> {
        Some(Arc::new(Types))
    }

    fn get_variable_type(&self, _: &[String]) -> Option<DataType> {
        None
    }

    fn options(&self) -> &ConfigOptions {
        &OPTIONS
    }

    fn udf_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn higher_order_function_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn udaf_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn udwf_names(&self) -> Vec<String> {
        Vec::new()
    }
}

#[derive(Debug)]
struct Types;

impl TypePlanner for Types {
    fn plan_type_field(&self, written: &ast::DataType) -> Result<Option<FieldRef>> {
        let bad = |cause| codes::to_datafusion(Problem::because(model_codes::BAD_SETTING, cause));
        let written = written.to_string().to_lowercase();
        let name = match written.as_str() {
            "decimal" | "numeric" => "decimal(10,0)",
            "byte" => "tinyint",
            "short" => "smallint",
            "real" => "float",
            other => other,
        };
        let FieldType(data_type) = name.parse().map_err(bad)?;
        Ok(Some(Arc::new(Field::new("", data_type, true))))
    }
}

#[derive(Debug)]
struct Operators(Tz);

/// An integer literal is an `int` where it fits one, as in Spark.
pub fn narrowed(operand: Expr) -> (Expr, Operand) {
    match operand {
        Expr::Literal(ScalarValue::Int64(Some(value)), _) => {
            let digits = Operand::Digits(value.unsigned_abs().checked_ilog10().unwrap_or(0) as u8 + 1);
            (i32::try_from(value).map_or(operand, lit), digits)
        }
        Expr::Literal(ScalarValue::IntervalMonthDayNano(Some(span)), _) if span.nanoseconds != 0 => {
            (operand, Operand::Clock)
        }
        _ => (operand, Operand::Any),
    }
}

pub fn arithmetic(left: Expr, operator: Operator, right: Expr, zone: Tz) -> Expr {
    let ((left, first), (right, second)) = (narrowed(left), narrowed(right));
    kernel::function(Arithmetic { operator, operands: [first, second], zone }).call(vec![left, right])
}

impl ExprPlanner for Operators {
    fn plan_binary_op(&self, mut raw: RawBinaryExpr, schema: &DFSchema) -> Result<PlannerResult<RawBinaryExpr>> {
        let operator = match raw.op {
            BinaryOperator::Plus => Operator::Add,
            BinaryOperator::Minus => Operator::Subtract,
            BinaryOperator::Multiply => Operator::Multiply,
            BinaryOperator::Divide => Operator::Divide,
            BinaryOperator::Modulo => Operator::Remainder,
            BinaryOperator::MyIntegerDivide => Operator::Quotient,
            BinaryOperator::StringConcat => {
                let (left, right) = (cast(raw.left, DataType::Utf8), cast(raw.right, DataType::Utf8));
                return Ok(PlannerResult::Planned(binary_expr(
                    left,
                    datafusion::logical_expr::Operator::StringConcat,
                    right,
                )));
            }
            // DataFusion would refuse a boolean beside text before `lower` saw it.
            BinaryOperator::Eq | BinaryOperator::NotEq => {
                match (raw.left.get_type(schema), raw.right.get_type(schema)) {
                    (Ok(DataType::Boolean), Ok(DataType::Utf8)) => raw.right = cast(raw.right, DataType::Boolean),
                    (Ok(DataType::Utf8), Ok(DataType::Boolean)) => raw.left = cast(raw.left, DataType::Boolean),
                    _ => {}
                }
                return Ok(PlannerResult::Original(raw));
            }
            _ => return Ok(PlannerResult::Original(raw)),
        };
        Ok(PlannerResult::Planned(arithmetic(raw.left, operator, raw.right, self.0)))
    }

    /// Arrays count from 0, where DataFusion's count from 1, and from the end when negative.
    fn plan_field_access(
        &self,
        mut raw: RawFieldAccessExpr,
        _: &DFSchema,
    ) -> Result<PlannerResult<RawFieldAccessExpr>> {
        if let GetFieldAccess::ListIndex { key } = &mut raw.field_access {
            let position = cast(arithmetic(*key.clone(), Operator::Add, lit(1), self.0), DataType::Int64);
            **key = LIBRARY.scalars["greatest"].call(vec![position, lit(0i64)]);
        }
        Ok(PlannerResult::Original(raw))
    }
}
