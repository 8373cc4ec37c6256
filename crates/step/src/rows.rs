//! A logical plan under construction, with fields found by the names that users write.

use std::collections::HashSet;
use std::sync::Arc;

use arrow::datatypes::{DataType, Field, FieldRef, Schema, SchemaRef};
use datafusion::common::{Column, DFSchemaRef, TableReference};
use datafusion::logical_expr::{Expr, LogicalPlan, LogicalPlanBuilder, Projection, TableSource};
use samovar_model::{Problem, Result, names};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::codes;
use crate::plan::Hop;

/// No field of a user's can have this name: it starts with a control character.
const ROW_NUMBER: &str = "\u{1}row";

/// The name of a field of the step's first input.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[schemars(extend("format" = "field"), description = "")]
pub struct FieldName(pub String);

/// The leaf of a step's plan: the rows of one hop. The engine puts a queue behind it.
#[derive(Clone, Debug)]
pub struct InputTable {
    pub index: usize,
    pub schema: SchemaRef,
    /// Whether the last field is not the hop's, but a number that grows with each row.
    pub numbered: bool,
}

impl TableSource for InputTable {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }
}

#[derive(Clone, Debug)]
pub struct Rows(pub LogicalPlan);

impl Rows {
    pub fn scan(index: usize, hop: &Hop, numbered: bool) -> Result<Self> {
        let number = numbered.then(|| Arc::new(Field::new(format!("{ROW_NUMBER}{index}"), DataType::Int64, true)));
        let schema = Arc::new(Schema::new(hop.schema.fields().iter().cloned().chain(number).collect::<Vec<_>>()));
        let table = TableReference::bare(format!("input{index}"));
        Self::build(LogicalPlanBuilder::scan(table, Arc::new(InputTable { index, schema, numbered }), None))
    }

    pub fn build(builder: datafusion::error::Result<LogicalPlanBuilder>) -> Result<Self> {
        builder.and_then(LogicalPlanBuilder::build).map(Self).map_err(codes::planning)
    }

    pub fn builder(self) -> LogicalPlanBuilder {
        self.0.into()
    }

    pub fn schema(&self) -> &DFSchemaRef {
        self.0.schema()
    }

    pub(crate) fn row_number(&self) -> Expr {
        self.column(self.names().count())
    }

    /// The users' fields, which come first. A row number is not among them.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.schema().fields().iter().map(|field| field.name().as_str()).filter(|name| !name.starts_with(ROW_NUMBER))
    }

    pub fn find(&self, name: &str) -> Result<usize> {
        names::find(name, self.names(), codes::UNKNOWN_FIELD)
    }

    pub fn field(&self, index: usize) -> &FieldRef {
        &self.schema().fields()[index]
    }

    pub fn column(&self, index: usize) -> Expr {
        Expr::Column(Column::from(self.schema().qualified_field(index)))
    }

    /// Each of the users' fields, with its name.
    pub fn columns(&self) -> Vec<(String, Expr)> {
        self.names().enumerate().map(|(index, name)| (name.to_owned(), self.column(index))).collect()
    }

    pub fn project(self, fields: Vec<(String, Expr)>) -> Result<Self> {
        unique(fields.iter().map(|(name, _)| name.as_str()))?;
        self.arguments(fields)
    }

    /// As [`Self::project`], for values that go by position: there may be none, and a name may repeat.
    pub fn arguments(self, fields: Vec<(String, Expr)>) -> Result<Self> {
        let mut seen = HashSet::new();
        let numbered = |(index, (name, expr)): (usize, (String, Expr))| {
            expr.alias(if seen.insert(name.clone()) { name } else { format!("{name} ({})", index + 1) })
        };
        let exprs = fields.into_iter().enumerate().map(numbered).collect();
        Projection::try_new(exprs, Arc::new(self.0))
            .map(|plan| Self(LogicalPlan::Projection(plan)))
            .map_err(codes::planning)
    }

    /// Adds the values of `exprs` as fields that only the plan sees, and gives their columns. Computing them
    /// row by row ahead of a sort or a group lets a failure be a bad row.
    pub fn with_hidden(self, exprs: Vec<Expr>) -> Result<(Self, Vec<Expr>)> {
        let mut all: Vec<_> = (0..self.schema().fields().len()).map(|index| self.column(index)).collect();
        let width = all.len();
        let mut columns = Vec::new();
        for expr in exprs {
            if matches!(expr, Expr::Column(_) | Expr::Literal(..)) {
                columns.push(expr);
            } else {
                let name = format!("{ROW_NUMBER}_{}", all.len());
                columns.push(Expr::Column(Column::new_unqualified(&name)));
                all.push(expr.alias(name));
            }
        }
        if all.len() == width {
            return Ok((self, columns));
        }
        let plan = Projection::try_new(all, Arc::new(self.0)).map_err(codes::planning)?;
        Ok((Self(LogicalPlan::Projection(plan)), columns))
    }
}

/// Whether a field is one of those that [`Rows::with_hidden`] or a numbered input adds.
pub fn is_hidden(name: &str) -> bool {
    name.starts_with(ROW_NUMBER)
}

pub fn unique<'a>(names: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut seen = HashSet::new();
    match names.into_iter().find(|name| !seen.insert(*name)) {
        Some(name) => Err(Problem::new(codes::DUPLICATE_FIELD).arg("name", name).into()),
        None if seen.is_empty() => Err(Problem::new(codes::NO_FIELDS).into()),
        None => Ok(()),
    }
}
