//! A step's plan as Spark SQL. Whatever would not mean the same there is refused.

mod conversions;
mod expressions;
mod functions;
mod literals;
mod relations;
mod totals;

use arrow::array::RecordBatch;
use arrow::datatypes::Schema;
use datafusion::common::DFSchemaRef;
use datafusion::logical_expr::LogicalPlan;
use datafusion::scalar::ScalarValue;
use samovar_model::names::{self, Unique};
use samovar_model::{Problem, Result};
use samovar_step::codes::planning;
use samovar_step::spark;

use crate::codes;

const MAX_MEGABYTES: usize = 4;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Order {
    /// The same on both engines.
    Kept,
    /// A local run has one, and Spark has another.
    Lost,
    /// Neither promises one.
    Free,
}

/// The rows of a port, on the cluster.
#[derive(Clone)]
pub struct View {
    pub name: String,
    pub order: Order,
}

pub struct Query {
    pub sql: String,
    pub order: Order,
    /// Whether its values depend on an order that is lost.
    pub needs_lost_order: bool,
}

#[derive(Clone)]
struct Column {
    sql: String,
    /// Set if it is the number of a row, of an input with this order.
    counts: Option<Order>,
}

/// What the columns of a plan are called in the SQL around an expression.
type Scope = (DFSchemaRef, Vec<Column>);

struct Writer<'a> {
    inputs: &'a [View],
    /// The innermost is last.
    scopes: Vec<Scope>,
    tables: usize,
    /// Whether the inputs' rows really get their numbers, and whether anything has asked for those.
    numbers_rows: bool,
    uses_numbers: bool,
    needs_lost_order: bool,
}

/// Spark tells no names apart by case, and fills in `${…}` even there.
pub fn column_names<'a>(fields: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut taken = Unique::default();
    let plain = |name: &String| {
        name.chars().map(|sign| if sign.is_alphanumeric() { sign } else { '_' }).take(64).collect::<String>()
    };
    fields
        .map(|name| taken.take(Some(plain(name)).filter(|name| names::is_word(name)).as_deref().unwrap_or("c")))
        .collect()
}

/// Those of a port's view, quoted.
pub fn columns_of(schema: &Schema) -> Vec<String> {
    column_names(schema.fields().iter().map(|field| field.name())).iter().map(|name| spark::name(name)).collect()
}

fn bounded(sql: String) -> Result<String> {
    if sql.len() > MAX_MEGABYTES << 20 {
        Err(Problem::new(codes::SQL_TOO_LONG).arg("limit", MAX_MEGABYTES).into())
    } else {
        Ok(sql)
    }
}

/// `names` are those of its columns, quoted.
pub fn query(plan: &LogicalPlan, inputs: &[View], names: &[String]) -> Result<Query> {
    let write = |numbers_rows| {
        let mut writer = Writer {
            inputs,
            scopes: Vec::new(),
            tables: 0,
            numbers_rows,
            uses_numbers: false,
            needs_lost_order: false,
        };
        let mut relation = writer.relation(plan)?;
        for (column, field) in relation.columns.iter_mut().zip(plan.schema().fields()).filter(|_| relation.is_computed)
        {
            column.sql = expressions::typed(&column.sql, field.data_type())?;
        }
        let query = Query {
            sql: bounded(relation.select(names))?,
            order: relation.order,
            needs_lost_order: writer.needs_lost_order,
        };
        Ok::<_, samovar_model::Problems>((query, writer.uses_numbers))
    };
    // Numbers that nothing uses would keep Spark from pushing filters down.
    match write(false)? {
        (query, false) => Ok(query),
        _ => Ok(write(true)?.0),
    }
}

/// Rows that are at hand.
pub fn values(rows: &RecordBatch) -> Result<String> {
    let line = |row: Option<usize>| {
        let cell = |column: &arrow::array::ArrayRef| {
            let value = row.map_or_else(
                || ScalarValue::try_from(column.data_type()),
                |row| ScalarValue::try_from_array(column, row),
            );
            literals::literal(&value.map_err(planning)?)
        };
        Ok(format!("({})", rows.columns().iter().map(cell).collect::<Result<Vec<_>>>()?.join(", ")))
    };
    let (lines, limit) = match rows.num_rows() {
        0 => (vec![line(None)?], " LIMIT 0"),
        count => ((0..count).map(Some).map(line).collect::<Result<Vec<String>>>()?, ""),
    };
    bounded(format!("SELECT * FROM VALUES {} AS t({}){limit}", lines.join(", "), columns_of(&rows.schema()).join(", ")))
}
