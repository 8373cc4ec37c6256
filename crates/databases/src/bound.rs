//! Field values reach SQL bound, never as part of its text.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Field, Float64Type, Int64Type, Schema, TimestampMicrosecondType};
use arrow::row::{RowConverter, Rows, SortField};
use chrono_tz::Tz;
use samovar_model::{Problem, Result, template};
use samovar_step::convert::text::{self, Style};
use samovar_step::convert::times::SECOND;
use samovar_step::{codes, source};

use crate::catalog::{Holds, TableColumn};
use crate::dialect::Dialect;
use crate::drivers::{Failure, Outcome};

/// One statement carries about this much at most, well within the smallest packet that servers allow.
const STATEMENT_BYTES: usize = 1 << 20;

/// Past this, planning a statement costs more than its round trip saves.
const STATEMENT_ROWS: usize = 500;

#[derive(Clone, Copy)]
pub enum Values<'a> {
    None,
    /// Row after row.
    Flat(&'a RecordBatch),
    /// An array for each column, which only PostgreSQL takes.
    Arrays(&'a RecordBatch),
}

pub enum Cell {
    Null,
    Integer(i64),
    Floating(f64),
    Text(String),
    Bytes(Vec<u8>),
}

fn cells(array: &ArrayRef) -> Result<Vec<Cell>> {
    fn all<T>(values: impl Iterator<Item = Option<T>>, cell: impl Fn(T) -> Cell) -> Vec<Cell> {
        values.map(|value| value.map_or(Cell::Null, &cell)).collect()
    }
    let widened = |to| cast(array, &to).map_err(codes::arrow);
    Ok(match array.data_type() {
        kind if kind.is_integer() || *kind == DataType::Boolean => {
            all(widened(DataType::Int64)?.as_primitive::<Int64Type>().iter(), Cell::Integer)
        }
        kind if kind.is_floating() => {
            all(widened(DataType::Float64)?.as_primitive::<Float64Type>().iter(), Cell::Floating)
        }
        DataType::Binary => all(array.as_binary::<i32>().iter(), |bytes| Cell::Bytes(bytes.to_vec())),
        _ => all(text::cells(array, Tz::UTC, Style::Plain)?.into_iter(), Cell::Text),
    })
}

impl<'a> Values<'a> {
    pub fn rows(self) -> Option<&'a RecordBatch> {
        match self {
            Self::None => None,
            Self::Flat(rows) | Self::Arrays(rows) => Some(rows),
        }
    }

    /// Row after row. An instant is in UTC, with its offset.
    pub fn cells(self) -> Outcome<Vec<Cell>> {
        let Some(rows) = self.rows() else { return Ok(Vec::new()) };
        let columns = rows.columns().iter().map(|column| cells(column).map(Vec::into_iter)).collect::<Result<Vec<_>>>();
        let (mut columns, mut all) = (columns.map_err(|problems| Failure::Other(problems.to_string()))?, Vec::new());
        (0..rows.num_rows()).for_each(|_| all.extend(columns.iter_mut().filter_map(Iterator::next)));
        Ok(all)
    }
}

/// Columns that need no names.
pub fn batch(columns: Vec<ArrayRef>, rows: usize) -> Result<RecordBatch> {
    let fields = columns.iter().map(|column| Field::new("", column.data_type().clone(), true));
    source::batch(Arc::new(Schema::new(fields.collect::<Vec<_>>())), columns, rows)
}

/// For a session with an `offset`: an instant as the wall-clock time that many seconds ahead of UTC.
pub fn shifted(column: &ArrayRef, offset: Option<i32>) -> ArrayRef {
    match column.as_primitive_opt::<TimestampMicrosecondType>().zip(offset) {
        Some((times, offset)) if times.timezone().is_some() => Arc::new(
            times.unary::<_, TimestampMicrosecondType>(|micros| micros.saturating_add(i64::from(offset) * SECOND)),
        ),
        _ => column.clone(),
    }
}

/// The place of the value with this `number`, counted from 1. What is bound as text gets its type back.
pub fn hole(dialect: Dialect, number: usize, kind: &DataType) -> String {
    let name = match (dialect, kind) {
        (Dialect::Postgres, _) => {
            return format!(
                "(${number}::text::{})",
                dialect.column_type(kind, false).unwrap_or_else(|| "text".to_owned())
            );
        }
        (Dialect::MySql, DataType::Timestamp(..)) => Some("datetime(6)".to_owned()),
        (Dialect::MySql, DataType::Binary) => Some("binary".to_owned()),
        (Dialect::MySql, DataType::Date32) | (Dialect::MySql | Dialect::Sqlite, DataType::Decimal128(..)) => {
            dialect.column_type(kind, false)
        }
        _ => None,
    };
    name.map_or_else(|| "?".to_owned(), |name| format!("cast(? as {name})"))
}

/// A user's statement, with a value of each of `kinds` for each `?`. `??` is a question mark, as in JDBC.
pub fn with_holes(sql: &str, kinds: &[DataType], dialect: Dialect) -> Result<String> {
    let (marks, mut filled, mut from, mut count) =
        (template::question_marks(sql, dialect.quoting()), String::new(), 0, 0);
    for mark in marks {
        if mark < from {
            continue;
        }
        filled.push_str(&sql[from..mark]);
        let is_literal = sql[mark..].starts_with("??");
        filled += &kinds
            .get(count)
            .filter(|_| !is_literal)
            .map_or_else(|| "?".to_owned(), |kind| hole(dialect, count + 1, kind));
        (from, count) = if is_literal { (mark + 2, count) } else { (mark + 1, count + 1) };
    }
    if count != kinds.len() {
        let problem =
            Problem::new(crate::codes::WRONG_ARGUMENT_COUNT).arg("marks", count).arg("arguments", kinds.len());
        return Err(problem.at("arguments").into());
    }
    Ok(filled + &sql[from..])
}

/// Some rows, and the SQL in which they stand.
pub struct Piece {
    pub sql: String,
    rows: RecordBatch,
    is_arrays: bool,
}

impl Piece {
    pub fn values(&self) -> Values<'_> {
        if self.is_arrays { Values::Arrays(&self.rows) } else { Values::Flat(&self.rows) }
    }
}

/// As many of the rows as one statement takes, each time.
fn pieces(rows: &RecordBatch, dialect: Dialect, sql: impl Fn(usize) -> String) -> impl Iterator<Item = Piece> {
    let by_size = STATEMENT_BYTES * rows.num_rows() / source::bytes_of(rows).max(1);
    let step = match dialect {
        Dialect::Postgres => rows.num_rows(),
        _ => (dialect.most_values() / rows.num_columns().max(1)).min(by_size).min(STATEMENT_ROWS),
    };
    (0..rows.num_rows()).step_by(step.max(1)).map(move |start| {
        let rows = rows.slice(start, step.max(1).min(rows.num_rows() - start));
        Piece { sql: sql(rows.num_rows()), rows, is_arrays: dialect == Dialect::Postgres }
    })
}

/// The rows as a query with the columns `c0`, `c1` and so on. Each has the type of its entry in `like`, and the first
/// `compared` also its collation. A column beyond them is an integer.
pub fn as_query(
    rows: &RecordBatch,
    like: &[&TableColumn],
    compared: usize,
    dialect: Dialect,
) -> impl Iterator<Item = Piece> {
    let cast = |index: usize| like.get(index).and_then(|column| column.cast.as_deref());
    let each = |item: &dyn Fn(usize) -> String| (0..rows.num_columns()).map(item).collect::<Vec<_>>().join(", ");
    let (first, further) = match dialect {
        Dialect::Postgres => {
            let typed = each(&|index| {
                format!("c{index}{} c{index}", cast(index).map(|name| format!("::{name}")).unwrap_or_default())
            });
            let (arrays, names) = (each(&|index| format!("${}", index + 1)), each(&|index| format!("c{index}")));
            (format!("select {typed} from unnest({arrays}) u({names})"), String::new())
        }
        Dialect::Sqlite => {
            let (names, row) = (each(&|index| format!("column{} c{index}", index + 1)), each(&|_| "?".to_owned()));
            (format!("select {names} from (values ({row})"), format!(", ({row})"))
        }
        _ => {
            let row = each(&|index| match cast(index).filter(|_| index < compared) {
                // Nothing here tells the server a value's type.
                _ if dialect.is_odbc() => {
                    let kind = Some(rows.column(index).data_type()).filter(|kind| **kind != DataType::Utf8);
                    let parsed = like.get(index).filter(|column| matches!(column.holds, Holds::Parsed(_)));
                    let name =
                        parsed.map(|column| column.declared.clone()).or_else(|| dialect.column_type(kind?, false));
                    format!("{} c{index}", name.map_or_else(|| "?".to_owned(), |name| format!("cast(? as {name})")))
                }
                Some(collation) => {
                    format!(
                        "convert(? using {}) collate {collation} c{index}",
                        collation.split('_').next().unwrap_or_default()
                    )
                }
                None => format!("{} c{index}", hole(dialect, 0, rows.column(index).data_type())),
            });
            let select = format!("select {row}{}", dialect.no_table());
            (select.clone(), format!(" union all {select}"))
        }
    };
    let end = if dialect == Dialect::Sqlite { ")" } else { "" };
    pieces(rows, dialect, move |count| format!("{first}{}{end}", further.repeat(count - 1)))
}

/// The rows as what follows the column list of an `insert`.
pub fn as_inserted(rows: &RecordBatch, columns: &[&TableColumn], dialect: Dialect) -> Vec<Piece> {
    if matches!(dialect, Dialect::Postgres | Dialect::Oracle) {
        return as_query(rows, columns, 0, dialect).collect();
    }
    let row = format!("({})", vec!["?"; rows.num_columns()].join(", "));
    pieces(rows, dialect, |count| format!("values {}", vec![row.as_str(); count].join(", "))).collect()
}

/// The keys with each row's number after them, to be joined to a table.
pub fn numbered(keys: &[ArrayRef]) -> Result<RecordBatch> {
    let count = keys.first().map_or(0, Array::len);
    let numbers: ArrayRef = Arc::new(arrow::array::Int32Array::from_iter_values(0..count as i32));
    batch(keys.iter().cloned().chain([numbers]).collect(), count)
}

pub fn row_format<'a>(kinds: impl Iterator<Item = &'a DataType>) -> Result<RowConverter> {
    RowConverter::new(kinds.cloned().map(SortField::new).collect()).map_err(codes::arrow)
}

/// Each row of `keys` as bytes, which are equal where the values are.
pub fn comparable(keys: &[ArrayRef]) -> Result<Rows> {
    row_format(keys.iter().map(|key| key.data_type()))?.convert_columns(keys).map_err(codes::arrow)
}

/// The condition that joins `table` to a query `k` that starts with `keys`.
pub fn matching(table: &str, keys: &[&TableColumn], dialect: Dialect) -> String {
    let equal = |(index, key): (usize, &&TableColumn)| format!("{table}.{} = k.c{index}", dialect.name(&key.name));
    keys.iter().enumerate().map(equal).collect::<Vec<_>>().join(" and ")
}
