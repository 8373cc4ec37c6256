//! The part of a plan that looks at one row at a time, compiled to run per batch. It computes only the fields that
//! are asked for, and a row that fails is set aside while the rest of its batch goes on.

use std::collections::BTreeSet;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, RecordBatch, UInt32Array, new_null_array};
use arrow::compute::{concat, filter, filter_record_batch};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use chrono_tz::Tz;
use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::common::{DFSchema, DFSchemaRef};
use datafusion::logical_expr::{Expr, LogicalPlan};
use datafusion::physical_expr::PhysicalExpr;
use samovar_model::{Problem, Result};
use samovar_step::convert::{text, without};
use samovar_step::rows::{InputTable, is_hidden};
use samovar_step::{codes, formula, source};

pub fn input_table(plan: &LogicalPlan) -> Option<&InputTable> {
    let LogicalPlan::TableScan(scan) = plan else { return None };
    scan.source.downcast_ref()
}

/// The input that `plan` reads, if it reads just one, once.
pub fn only_input(plan: &LogicalPlan) -> Option<InputTable> {
    let mut inputs = Vec::new();
    let walked = plan.apply_with_subqueries(|plan| {
        inputs.extend(input_table(plan).cloned());
        Ok(TreeNodeRecursion::Continue)
    });
    inputs.pop().filter(|_| walked.is_ok() && inputs.is_empty())
}

/// Whether `plan` is an input with only filters and projections above it.
pub fn is_rowwise(plan: &LogicalPlan) -> bool {
    let has_subquery = |expr: &Expr| {
        let is_subquery = |part: &Expr| {
            use Expr::{Exists, InSubquery, OuterReferenceColumn, ScalarSubquery, SetComparison};
            Ok(matches!(
                part,
                Exists(_) | InSubquery(_) | ScalarSubquery(_) | SetComparison(_) | OuterReferenceColumn(..)
            ))
        };
        expr.exists(is_subquery).unwrap_or(true)
    };
    match plan {
        LogicalPlan::Projection(node) => is_rowwise(&node.input) && !node.expr.iter().any(has_subquery),
        LogicalPlan::Filter(node) => is_rowwise(&node.input) && !has_subquery(&node.predicate),
        LogicalPlan::SubqueryAlias(node) => is_rowwise(&node.input),
        _ => input_table(plan).is_some(),
    }
}

/// Where each of `wanted` stands among `columns`. Both are indices into one schema, and `columns` ascend.
pub fn places(wanted: &[usize], columns: &[usize]) -> Vec<usize> {
    wanted.iter().map(|column| columns.partition_point(|other| other < column)).collect()
}

struct Computed {
    expr: Arc<dyn PhysicalExpr>,
    data_type: DataType,
    /// The field that gets the value, if users know it by a name.
    field: Option<String>,
    /// The columns that the expression reads, to show when it fails.
    reads: Vec<usize>,
}

enum Value {
    Column(usize),
    Computed(Computed),
}

enum Operation {
    Project { values: Vec<Value>, schema: SchemaRef },
    Filter { condition: Computed, kept: Vec<usize> },
}

pub struct Rowwise {
    operations: Vec<Operation>,
    /// The condition that divides the result between two ports.
    split: Option<(Computed, Vec<usize>)>,
    /// The input's columns that the first operation takes, ascending.
    pub reads: Vec<usize>,
    zone: Tz,
}

/// Some rows of a batch.
pub struct Part {
    pub rows: RecordBatch,
    /// Each row's index in the batch that came in, or `None` if all are still there.
    pub kept: Option<UInt32Array>,
}

pub struct Applied {
    pub main: Part,
    pub rest: Option<Part>,
    /// By index in the batch that came in, ascending.
    pub bad: Vec<(u32, Problem)>,
}

impl Rowwise {
    /// Compiles a plan that [`is_rowwise`], to give only its columns `wanted`.
    pub fn new(mut plan: &LogicalPlan, split: Option<&Expr>, wanted: &[usize], zone: Tz) -> Result<Self> {
        let mut wanted = wanted.to_vec();
        let split = split.map(|condition| condition_of(condition, plan.schema(), &mut wanted)).transpose()?;
        let mut operations = Vec::new();
        while let Some(input) = plan.inputs().first() {
            match plan {
                LogicalPlan::Filter(node) => {
                    let (condition, kept) = condition_of(&node.predicate, input.schema(), &mut wanted)?;
                    operations.push(Operation::Filter { condition, kept });
                }
                LogicalPlan::Projection(node) => {
                    let reads = columns_of(wanted.iter().map(|index| &node.expr[*index]), input.schema(), &[])?;
                    let schema = narrowed(input.schema(), &reads)?;
                    let fields: Vec<_> = wanted
                        .iter()
                        .map(|index| node.schema.field(*index).as_ref().clone().with_nullable(true))
                        .collect();
                    let value = |(index, field): (&usize, &Field)| match node.expr[*index].clone().unalias() {
                        Expr::Column(column) => {
                            schema.index_of_column(&column).map(Value::Column).map_err(codes::planning)
                        }
                        expr => {
                            Computed::new(expr, field.data_type(), Some(field.name()), &schema).map(Value::Computed)
                        }
                    };
                    let values = wanted.iter().zip(&fields).map(value).collect::<Result<_>>()?;
                    operations.push(Operation::Project { values, schema: Arc::new(Schema::new(fields)) });
                    wanted = reads;
                }
                _ => {}
            }
            plan = input;
        }
        operations.reverse();
        Ok(Self { operations, split, reads: wanted, zone })
    }

    pub fn apply(&self, rows: RecordBatch, with_rest: bool) -> Result<Applied> {
        let (mut part, mut bad) = (Part { rows, kept: None }, Vec::new());
        for operation in &self.operations {
            let mut failed = Vec::new();
            let (rows, mask) = match operation {
                Operation::Project { values, schema } => {
                    let columns = values.iter().map(|value| match value {
                        Value::Column(index) => Ok(part.rows.column(*index).clone()),
                        Value::Computed(computed) => computed.evaluate(&part.rows, self.zone, &mut failed),
                    });
                    let rows = source::batch(schema.clone(), columns.collect::<Result<_>>()?, part.rows.num_rows())?;
                    (rows, without(part.rows.num_rows(), failed.iter().map(|(row, _)| *row)).map(BooleanArray::from))
                }
                Operation::Filter { condition, kept } => {
                    let truth = condition.evaluate(&part.rows, self.zone, &mut failed)?;
                    (part.rows.project(kept).map_err(codes::arrow)?, Some(truth.as_boolean().clone()))
                }
            };
            part.set_aside(failed, &mut bad);
            part = part.select(rows, mask.as_ref())?;
        }
        let mut rest = None;
        if let Some((condition, kept)) = &self.split {
            let mut failed = Vec::new();
            let truth = condition.evaluate(&part.rows, self.zone, &mut failed)?;
            let (truth, rows) = (truth.as_boolean(), part.rows.project(kept).map_err(codes::arrow)?);
            if with_rest {
                let others =
                    !&truth.nulls().map_or_else(|| truth.values().clone(), |nulls| truth.values() & nulls.inner());
                let others = without(truth.len(), failed.iter().map(|(row, _)| *row))
                    .map_or_else(|| others.clone(), |good| &others & &good);
                rest = Some(part.select(rows.clone(), Some(&others.into()))?);
            }
            part.set_aside(failed, &mut bad);
            part = part.select(rows, Some(truth))?;
        }
        // Stable, so that a row that failed in two fields keeps the first.
        bad.sort_by_key(|(row, _)| *row);
        bad.dedup_by_key(|(row, _)| *row);
        Ok(Applied { main: part, rest, bad })
    }
}

impl Part {
    fn set_aside(&self, failed: Vec<(usize, Problem)>, bad: &mut Vec<(u32, Problem)>) {
        let original = |row: usize| self.kept.as_ref().map_or(row as u32, |kept| kept.value(row));
        bad.extend(failed.into_iter().map(|(row, problem)| (original(row), problem)));
    }

    /// Those of `rows`, which stand in for this part's, where `mask` is true.
    fn select(&self, rows: RecordBatch, mask: Option<&BooleanArray>) -> Result<Self> {
        let Some(mask) = mask.filter(|mask| mask.true_count() < mask.len()) else {
            return Ok(Self { rows, kept: self.kept.clone() });
        };
        let all = self.kept.clone().unwrap_or_else(|| UInt32Array::from_iter_values(0..mask.len() as u32));
        let kept = filter(&all, mask).map_err(codes::arrow)?.as_primitive().clone();
        Ok(Self { rows: filter_record_batch(&rows, mask).map_err(codes::arrow)?, kept: Some(kept) })
    }
}

/// Compiles a filter that passes on the columns `wanted`, and widens `wanted` to what it reads.
fn condition_of(condition: &Expr, schema: &DFSchemaRef, wanted: &mut Vec<usize>) -> Result<(Computed, Vec<usize>)> {
    let reads = columns_of([condition].into_iter(), schema, wanted)?;
    let computed = Computed::new(condition.clone(), &DataType::Boolean, None, &narrowed(schema, &reads)?)?;
    let kept = places(wanted, &reads);
    *wanted = reads;
    Ok((computed, kept))
}

fn columns_of<'a>(exprs: impl Iterator<Item = &'a Expr>, schema: &DFSchema, also: &[usize]) -> Result<Vec<usize>> {
    let read = exprs.flat_map(Expr::column_refs).map(|column| schema.index_of_column(column).map_err(codes::planning));
    Ok(read.chain(also.iter().copied().map(Ok)).collect::<Result<BTreeSet<_>>>()?.into_iter().collect())
}

fn narrowed(schema: &DFSchema, columns: &[usize]) -> Result<DFSchemaRef> {
    let fields = columns
        .iter()
        .map(|index| schema.qualified_field(*index))
        .map(|(table, field)| (table.cloned(), field.clone()));
    DFSchema::new_with_metadata(fields.collect(), Default::default()).map(Arc::new).map_err(codes::planning)
}

impl Computed {
    fn new(expr: Expr, data_type: &DataType, field: Option<&str>, schema: &DFSchemaRef) -> Result<Self> {
        let reads = columns_of([&expr].into_iter(), schema, &[])?;
        let field = field.filter(|field| !is_hidden(field)).map(str::to_owned);
        Ok(Self { expr: formula::compile(expr, schema)?, data_type: data_type.clone(), field, reads })
    }

    /// The value of each row. A row that fails gets NULL, and an entry in `failed`.
    fn evaluate(&self, rows: &RecordBatch, zone: Tz, failed: &mut Vec<(usize, Problem)>) -> Result<ArrayRef> {
        let mut pieces = Vec::new();
        // Kernels fail a whole batch, so the bad rows are found by cutting it ever finer.
        let mut ranges = vec![(0, rows.num_rows())];
        while let Some((start, count)) = ranges.pop() {
            let slice = if count == rows.num_rows() { rows } else { &rows.slice(start, count) };
            match self.expr.evaluate(slice).and_then(|value| value.into_array(count)) {
                Ok(values) => pieces.push(values),
                Err(_) if count == 0 => pieces.push(new_null_array(&self.data_type, 0)),
                Err(error) if count == 1 => {
                    failed.push((start, self.describe(codes::running(error).into_first(), slice, zone)));
                    pieces.push(new_null_array(&self.data_type, 1));
                }
                Err(_) => {
                    let step = count.div_ceil(4);
                    ranges.extend(
                        (0..count).step_by(step).rev().map(|offset| (start + offset, step.min(count - offset))),
                    );
                }
            }
        }
        concat(&pieces.iter().map(AsRef::as_ref).collect::<Vec<_>>()).map_err(codes::arrow)
    }

    fn describe(&self, mut problem: Problem, row: &RecordBatch, zone: Tz) -> Problem {
        let name = |index: &usize| row.schema_ref().field(*index).name().as_str();
        let shown = |index: &usize| text::shown(row.column(*index), 0, zone);
        problem.value = problem.value.or_else(|| match self.reads.as_slice() {
            [] => None,
            [only] => Some(shown(only)),
            several => Some(
                several.iter().map(|index| format!("{}={}", name(index), shown(index))).collect::<Vec<_>>().join(", "),
            ),
        });
        let read =
            || Some(self.reads.iter().map(name).collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty());
        Problem { field: self.field.clone().or_else(read), ..problem }
    }
}
