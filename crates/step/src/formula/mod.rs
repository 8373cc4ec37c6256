//! Formulas and queries: SQL that means what it means in Spark's ANSI mode, planned for DataFusion.
//! Text goes through `syntax`, `expand`, `planner` and `lower`, in that order.

mod arithmetic;
mod bytes;
mod calendar;
mod clauses;
mod deferred;
mod doubles;
mod expand;
pub mod functions;
pub mod json_path;
pub mod kernel;
mod lower;
mod masked;
mod padding;
pub mod patterns;
mod percentile;
mod periods;
mod planner;
mod printing;
mod query;
mod rounding;
mod spans;
mod strings;
mod syntax;
mod tokens;
mod totals;

use std::ops::ControlFlow;
use std::sync::Arc;

use arrow::datatypes::DataType;
use chrono::{DateTime, SecondsFormat, Utc};
use chrono_tz::Tz;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{DFSchemaRef, TableReference};
use datafusion::datasource::{ViewTable, provider_as_source};
use datafusion::logical_expr::execution_props::ExecutionProps;
use datafusion::logical_expr::simplify::SimplifyContext;
use datafusion::logical_expr::{BinaryExpr, Expr, LogicalPlanBuilder, Operator, TableSource, case, lit};
use datafusion::optimizer::Analyzer;
use datafusion::optimizer::simplify_expressions::ExprSimplifier;
use datafusion::physical_expr::{PhysicalExpr, create_physical_expr};
use datafusion::scalar::ScalarValue;
use datafusion::sql::planner::PlannerContext;
use datafusion::sql::sqlparser::ast::{self, Visit, Visitor};
use samovar_model::{Problem, Problems, Result, names};
use schemars::JsonSchema;
use serde::Deserialize;

use self::expand::Expand;
use self::lower::Lower;
pub use self::planner::OPTIONS;
use self::planner::Planner;
pub use self::rounding::Rounding;
use crate::plan::Hop;
use crate::rows::InputTable;
use crate::{Rows, codes, types};

/// An SQL expression over the fields of one row.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[schemars(extend("format" = "formula"), description = "")]
pub struct Formula(pub String);

/// Plans SQL for one run.
pub struct Sql {
    zone: Tz,
    now: String,
}

impl Sql {
    pub fn new(zone: Tz, now: DateTime<Utc>) -> Self {
        Self { zone, now: now.to_rfc3339_opts(SecondsFormat::Micros, true) }
    }

    /// A value of each row.
    pub fn formula(&self, rows: &Rows, text: &str) -> Result<Expr> {
        self.of_one_row(rows, syntax::expression(text)?)
    }

    pub fn condition(&self, rows: &Rows, text: &str) -> Result<Expr> {
        let condition = self.formula(rows, text)?;
        match self.type_of(rows, &condition)? {
            DataType::Boolean => Ok(condition),
            other => Err(Problem::new(codes::NOT_A_CONDITION).arg("type", types::name(&other)).into()),
        }
    }

    /// A formula that may hold aggregates.
    pub fn aggregate(&self, rows: &Rows, text: &str) -> Result<Expr> {
        self.plan_expr(rows, syntax::expression(text)?)
    }

    /// `formula [asc|desc] [nulls first|last]`. A field's name needs no backticks here.
    pub fn sort_key(&self, rows: &Rows, text: &str) -> Result<datafusion::logical_expr::SortExpr> {
        let (mut key, mut descending, mut nulls_first) = (text.trim(), false, None);
        let mut ends_with = |words: &str| {
            let rest = key.len().checked_sub(words.len()).and_then(|at| key.split_at_checked(at));
            let found = rest.filter(|(_, end)| end.eq_ignore_ascii_case(words) && rows.find(key).is_err());
            found.inspect(|(rest, _)| key = rest.trim_end()).is_some()
        };
        if ends_with(" nulls first") {
            nulls_first = Some(true);
        } else if ends_with(" nulls last") {
            nulls_first = Some(false);
        }
        if !ends_with(" asc") {
            descending = ends_with(" desc");
        }
        let value = rows.find(key).map(|index| rows.column(index)).or_else(|_| self.formula(rows, key))?;
        if !value.any_column_refs() && !value.is_volatile() {
            return Err(names::unknown(codes::UNKNOWN_FIELD, key, rows.names()).into());
        }
        let data_type = self.type_of(rows, &value)?;
        Ok(comparable(value, &data_type).sort(!descending, nulls_first.unwrap_or(!descending)))
    }

    pub fn type_of(&self, rows: &Rows, expr: &Expr) -> Result<DataType> {
        Lower { schema: rows.schema(), zone: self.zone }.type_of(expr)
    }

    /// A query whose tables are the hops, under the given names.
    pub fn query(&self, text: &str, tables: &[(&str, &Hop)]) -> Result<Rows> {
        let mut statement = syntax::query(text)?;
        let mut named = Named::default();
        let _ = statement.visit(&mut named);
        let mut fields: Vec<String> = Vec::new();
        let mut seen = std::collections::HashSet::new();
        let read = Problems::gather(
            named.read().map(|name| names::find(name, tables.iter().map(|(name, _)| *name), codes::UNKNOWN_TABLE)),
        )?;
        let of_inputs = read.iter().flat_map(|index| tables[*index].1.schema.fields()).map(|field| field.name());
        fields.extend(of_inputs.chain(&named.aliases).filter(|name| seen.insert(name.to_lowercase())).cloned());
        let table = |(index, (name, hop)): (usize, &(&str, &Hop))| {
            let table = InputTable { index, schema: hop.schema.clone(), numbered: false };
            Ok(((*name).to_owned(), respelled(name, table, &fields).map_err(codes::planning)?))
        };
        let planner = Planner::new(tables.iter().enumerate().map(table).collect::<Result<_>>()?, self.zone);
        Expand { fields, tables: named.qualifiers, now: &self.now, problems: Problems::default() }
            .run(&mut statement)?;

        let plan = query::lower(planner.sql().sql_statement_to_plan(statement).map_err(codes::planning)?, self.zone)?;
        let rows = Rows(Analyzer::new().execute_and_check(plan, &OPTIONS, |_, _| {}).map_err(codes::planning)?);
        let mut taken = names::Unique::default();
        let lower = Lower { schema: rows.schema(), zone: self.zone };
        let written =
            |name: String| named.aliases.iter().find(|alias| names::same(alias, &name)).cloned().unwrap_or(name);
        let columns =
            rows.columns().into_iter().map(|(name, column)| Ok((taken.take(&written(name)), lower.finish(column)?)));
        let columns = columns.collect::<Result<_>>()?;
        rows.project(columns)
    }

    fn of_one_row(&self, rows: &Rows, parsed: ast::Expr) -> Result<Expr> {
        let expr = self.plan_expr(rows, parsed)?;
        let many = expr.exists(|part| Ok(matches!(part, Expr::AggregateFunction(_) | Expr::WindowFunction(_))));
        if many.map_err(codes::planning)? { Err(Problem::new(codes::AGGREGATE_HERE).into()) } else { Ok(expr) }
    }

    fn plan_expr(&self, rows: &Rows, mut parsed: ast::Expr) -> Result<Expr> {
        let fields = rows.names().map(str::to_owned).collect();
        Expand { fields, tables: Vec::new(), now: &self.now, problems: Problems::default() }.run(&mut parsed)?;
        let planner = Planner::new(Vec::new(), self.zone);
        let expr =
            planner.sql().sql_to_expr(parsed, rows.schema(), &mut PlannerContext::new()).map_err(codes::planning)?;
        let lower = Lower { schema: rows.schema(), zone: self.zone };
        let expr = lower.finish(lower.expr(expr.unalias_nested().data)?)?;
        let expr = simplifier(rows.schema()).coerce(expr, rows.schema()).map_err(codes::planning)?;
        Ok(expr.transform_up(guard).map_err(codes::planning)?.data)
    }
}

/// `key`, such that equal values have equal bits: DataFusion tells -0.0 from 0.0.
pub fn comparable(key: Expr, data_type: &DataType) -> Expr {
    if data_type.is_floating() { kernel::function(doubles::Doubles::Comparable).call(vec![key]) } else { key }
}

/// The tables that a query reads, as it spells them.
pub fn tables_of(query: &str) -> Result<Vec<String>> {
    let mut named = Named::default();
    let _ = syntax::query(query)?.visit(&mut named);
    Ok(named.read().cloned().collect())
}

/// `table` with its fields spelled as in `fields`, since DataFusion tells names apart by case.
fn respelled(name: &str, table: InputTable, fields: &[String]) -> datafusion::error::Result<Arc<dyn TableSource>> {
    let planned = |own: &String| fields.iter().find(|field| names::same(field, own)).unwrap_or(own).clone();
    if table.schema.fields().iter().all(|field| planned(field.name()) == *field.name()) {
        return Ok(Arc::new(table));
    }
    let scan = LogicalPlanBuilder::scan(TableReference::bare(name), Arc::new(table), None)?;
    let columns =
        scan.schema().columns().into_iter().map(|column| Expr::Column(column.clone()).alias(planned(&column.name)));
    Ok(provider_as_source(Arc::new(ViewTable::new(scan.project(columns)?.build()?, None))))
}

/// The names that a query introduces or reads.
#[derive(Default)]
struct Named {
    aliases: Vec<String>,
    /// Those of `with`.
    queries: Vec<String>,
    tables: Vec<String>,
    /// What may stand before a field's name.
    qualifiers: Vec<String>,
}

impl Named {
    /// The tables that come from outside the query.
    fn read(&self) -> impl Iterator<Item = &String> {
        self.tables.iter().filter(|table| !self.queries.iter().any(|query| names::same(query, table)))
    }
}

impl Visitor for Named {
    type Break = ();

    fn pre_visit_query(&mut self, query: &ast::Query) -> ControlFlow<()> {
        for alias in query.with.iter().flat_map(|with| &with.cte_tables).map(|table| &table.alias) {
            self.queries.push(alias.name.value.clone());
            self.aliases.extend(alias.columns.iter().map(|column| column.name.value.clone()));
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &ast::Select) -> ControlFlow<()> {
        self.aliases.extend(select.projection.iter().filter_map(|item| match item {
            ast::SelectItem::ExprWithAlias { alias, .. } => Some(alias.value.clone()),
            _ => None,
        }));
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, factor: &ast::TableFactor) -> ControlFlow<()> {
        if let ast::TableFactor::Table { alias, .. } | ast::TableFactor::Derived { alias, .. } = factor {
            self.qualifiers.extend(alias.iter().map(|alias| alias.name.value.clone()));
            self.aliases.extend(alias.iter().flat_map(|alias| &alias.columns).map(|column| column.name.value.clone()));
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_relation(&mut self, name: &ast::ObjectName) -> ControlFlow<()> {
        let parts: Vec<_> = name.0.iter().filter_map(|part| Some(part.as_ident()?.value.as_str())).collect();
        self.qualifiers.extend(parts.iter().map(|part| (*part).to_owned()));
        let name = parts.join(".");
        if !self.tables.iter().any(|known| names::same(known, &name)) {
            self.tables.push(name);
        }
        ControlFlow::Continue(())
    }
}

/// In `b <> 0 and a / b > 1` the right side must not run on the rows that the left has decided.
fn guard(expr: Expr) -> datafusion::error::Result<Transformed<Expr>> {
    let Expr::BinaryExpr(BinaryExpr { left, op: op @ (Operator::And | Operator::Or), right }) = &expr else {
        return Ok(Transformed::no(expr));
    };
    let may_fail = right.exists(|part| {
        Ok(matches!(part, Expr::ScalarFunction(call) if ["/", "%", "div", "convert"].contains(&call.name())))
    })?;
    // The right side is written twice below, so one that holds a guard already is left to the engine's row-by-row retry.
    if !may_fail || right.exists(|part| Ok(matches!(part, Expr::Case(_))))? {
        return Ok(Transformed::no(expr));
    }
    let decided = *op == Operator::Or;
    let unknown = Expr::BinaryExpr(BinaryExpr::new(Box::new(lit(ScalarValue::Boolean(None))), *op, right.clone()));
    case(*left.clone())
        .when(lit(decided), lit(decided))
        .when(lit(!decided), *right.clone())
        .otherwise(unknown)
        .map(Transformed::yes)
}

fn simplifier(schema: &DFSchemaRef) -> ExprSimplifier {
    ExprSimplifier::new(
        SimplifyContext::builder().with_schema(schema.clone()).with_config_options(OPTIONS.clone()).build(),
    )
}

/// A planned expression, ready to run on batches of `schema`.
pub fn compile(expr: Expr, schema: &DFSchemaRef) -> Result<Arc<dyn PhysicalExpr>> {
    let mut properties = ExecutionProps::new();
    properties.config_options = Some(OPTIONS.clone());
    simplifier(schema)
        .simplify(expr)
        .and_then(|expr| create_physical_expr(&expr, schema, &properties))
        .map_err(codes::planning)
}
