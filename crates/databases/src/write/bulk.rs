//! Rows for a server's own loader: PostgreSQL's COPY, or MySQL's LOAD DATA.

use arrow::array::{Array, AsArray, RecordBatch};
use arrow::datatypes::DataType;
use chrono_tz::Tz;
use samovar_model::{Problem, Result};
use samovar_step::convert::text::{self, Style, ValueWriter};
use samovar_step::source;

use crate::catalog::{Holds, TableColumn};
use crate::dialect::Dialect;
use crate::drivers::postgres_binary;

pub struct Bulk {
    pub sql: String,
    is_binary: bool,
}

impl Bulk {
    /// `into` is the table and `names` its columns, quoted. `None` where rows must be inserted.
    pub fn new(into: &str, names: &str, columns: &[&TableColumn], dialect: Dialect) -> Option<Self> {
        // The binary form of a type that we only know as text is unknown to us.
        let is_binary =
            dialect == Dialect::Postgres && !columns.iter().any(|column| matches!(column.holds, Holds::Parsed(_)));
        // LOAD DATA reads all its input in one character set, and takes a bit field's digits for bytes.
        let is_raw = |column: &&TableColumn| {
            column.holds == Holds::Field(DataType::Binary) || column.declared.starts_with("bit")
        };
        let sql = match dialect {
            Dialect::Postgres => {
                format!("copy {into} ({names}) from stdin{}", if is_binary { " (format binary)" } else { "" })
            }
            Dialect::MySql if !columns.iter().any(is_raw) => {
                format!("load data local infile 'rows' into table {into} character set utf8mb4 ({names})")
            }
            _ => return None,
        };
        Some(Self { sql, is_binary })
    }

    pub fn data(&self, rows: &RecordBatch) -> Result<Vec<u8>> {
        if self.is_binary { Ok(postgres_binary::copy_data(rows).map_err(Problem::internal)?) } else { tabbed(rows) }
    }
}

/// The text form that both loaders read by default: tabs, line feeds, backslash escapes and `\N`.
fn tabbed(rows: &RecordBatch) -> Result<Vec<u8>> {
    const ESCAPED: [char; 4] = ['\\', '\t', '\n', '\r'];
    let writers = rows.columns().iter().map(|column| -> Result<ValueWriter> {
        match column.data_type() {
            DataType::Utf8
                if column.as_string::<i32>().value_data().iter().any(|byte| ESCAPED.contains(&char::from(*byte))) =>
            {
                let values = column.as_string::<i32>();
                let escaped = |text: &str| {
                    text.replace('\\', r"\\").replace('\t', r"\t").replace('\n', r"\n").replace('\r', r"\r")
                };
                Ok(Box::new(move |row, out| out.push_str(&escaped(values.value(row)))))
            }
            DataType::Binary => {
                Ok(Box::new(|row, out| out.extend([r"\\x", &hex::encode(column.as_binary::<i32>().value(row))])))
            }
            _ => text::writer(column, Tz::UTC, Style::Plain),
        }
    });
    let writers = writers.collect::<Result<Vec<_>>>()?;
    let nulls: Vec<_> = rows.columns().iter().map(|column| column.nulls()).collect();
    let mut data = String::with_capacity(source::bytes_of(rows));
    for row in 0..rows.num_rows() {
        for (write, nulls) in writers.iter().zip(&nulls) {
            if nulls.is_some_and(|nulls| nulls.is_null(row)) {
                data.push_str(r"\N")
            } else {
                write(row, &mut data)
            }
            data.push('\t');
        }
        data.pop();
        data.push('\n');
    }
    Ok(data.into_bytes())
}
