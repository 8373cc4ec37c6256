//! Any database with an ODBC driver. Values travel as UTF-16 text, which every driver converts without regard to the
//! locale, but for doubles and bytes.

use arrow::datatypes::DataType as Field;
use async_trait::async_trait;
use odbc_api::buffers::{BufferDesc, ColumnarDynBuffer};
use odbc_api::parameter::{InputParameter, VarBinaryBox, VarWCharBox, WithDataType};
use odbc_api::{
    ColumnDescription, Connection, ConnectionOptions, Cursor, DataType, Error, Nullable, ResultSetMetadata,
};
use samovar_step::types;

use super::odbc_address::{connection_string, dialect_in};
use super::{Access, Column, Deliver, Driver, Failure, Outcome, Query, TextRows};
use crate::address::Address;
use crate::bound::{Cell, Values};
use crate::dialect::Dialect;
use crate::wire::{Raw, Wire};

/// A column that may hold more than this is fetched a value at a time, since a block has room for each row's longest.
const BLOCK_CHARACTERS: usize = 8000;
const BLOCK_BYTES: usize = 4 << 20;

/// SQL Server's `datetimeoffset`.
const TIMESTAMP_OFFSET: i16 = -155;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let Error::Diagnostics { record, .. } = &error else { return Self::Other(error.to_string()) };
        let text = record.to_string();
        let message = text.split_once("Message: ").map_or(&*text, |(_, message)| message);
        Self::of_state(record.state.as_str(), message.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

pub struct Odbc {
    connection: Connection<'static>,
    dialect: Dialect,
}

pub fn connect(address: &Address) -> Outcome<(Box<dyn Driver>, Dialect)> {
    let environment = odbc_api::environment()?;
    let options = ConnectionOptions { login_timeout_sec: Some(15), ..ConnectionOptions::default() };
    let connection = environment.connect_with_connection_string(&connection_string(address, environment)?, options)?;
    let server = connection.database_management_system_name()?;
    let dialect = dialect_in(&server).unwrap_or(address.dialect);
    let start = if server == "PostgreSQL" { Dialect::Postgres } else { dialect }.odbc_start(address.zone);
    start.map(|sql| connection.execute(&sql, (), None).map(drop)).transpose()?;
    connection.set_autocommit(false)?;
    Ok((Box::new(Odbc { connection, dialect }), dialect))
}

impl Drop for Odbc {
    fn drop(&mut self) {
        // Some drivers commit what is open when they disconnect.
        let _ = self.connection.rollback();
    }
}

fn parameters(values: Values) -> Outcome<Vec<Box<dyn InputParameter>>> {
    let parameter = |(cell, field): (Cell, &Field)| -> Box<dyn InputParameter> {
        let text = match cell {
            Cell::Null if *field == Field::Binary => return Box::new(VarBinaryBox::null()),
            Cell::Bytes(bytes) => return Box::new(VarBinaryBox::from_vec(bytes)),
            Cell::Floating(value) => return Box::new(value),
            Cell::Null => None,
            Cell::Integer(value) => Some(value.to_string()),
            Cell::Text(text) => Some(text),
        };
        let value = text.map_or_else(VarWCharBox::null, |text| VarWCharBox::from_str_slice(&text));
        let data_type = match *field {
            Field::Boolean => DataType::Bit,
            Field::Int8 | Field::Int16 | Field::Int32 => DataType::Integer,
            // Oracle's driver has no 64-bit integers.
            Field::Int64 => DataType::Decimal { precision: 19, scale: 0 },
            Field::Float32 | Field::Float64 => DataType::Double,
            Field::Decimal128(precision, scale) => {
                DataType::Decimal { precision: precision.into(), scale: scale.into() }
            }
            Field::Date32 => DataType::Date,
            Field::Timestamp(_, None) => DataType::Timestamp { precision: 6 },
            _ => return Box::new(value),
        };
        Box::new(WithDataType { value, data_type })
    };
    let fields: Vec<_> =
        values.rows().iter().flat_map(|rows| rows.columns()).map(|column| column.data_type()).collect();
    Ok(values.cells()?.into_iter().zip(fields.into_iter().cycle()).map(parameter).collect())
}

fn utf8(wide: &[u16]) -> Outcome<String> {
    String::from_utf16(wide).map_err(|cause| Failure::Other(format!("the driver gave broken text: {cause}")))
}

impl Odbc {
    fn column(&self, name: &str, kind: DataType) -> Column {
        let text = |field| (Wire::Text, field);
        let kind = match kind {
            DataType::Numeric { precision, scale } | DataType::Decimal { precision, scale } => {
                let sizes = Some((precision as i32, scale.into())).filter(|_| precision > 0);
                // Drivers make sizes up for a number that declares none, so a value may still ask for more.
                return Column { is_guessed: true, ..Column::decimal(name, Wire::Text, sizes) };
            }
            DataType::Bit => text(Field::Boolean),
            DataType::BigInt => text(Field::Int64),
            DataType::TinyInt | DataType::SmallInt | DataType::Integer if self.dialect == Dialect::Vertica => {
                text(Field::Int64)
            }
            DataType::TinyInt | DataType::SmallInt => text(Field::Int16),
            DataType::Integer => text(Field::Int32),
            DataType::Real => (Wire::Floating { big_endian: false }, Field::Float32),
            DataType::Float { .. } | DataType::Double => (Wire::Floating { big_endian: false }, Field::Float64),
            DataType::Date => text(Field::Date32),
            DataType::Timestamp { .. } => text(types::TIMESTAMP),
            DataType::Other { data_type, .. } if data_type.0 == TIMESTAMP_OFFSET => text(types::instant()),
            DataType::Binary { .. } | DataType::Varbinary { .. } | DataType::LongVarbinary { .. } => {
                text(Field::Binary)
            }
            _ => text(Field::Utf8),
        };
        Column::new(name, kind)
    }
}

fn push_floating(value: Option<f64>, column: &Column, raw: &mut Raw) {
    match column.natural {
        Field::Float32 => raw.push(value.map(|value| (value as f32).to_le_bytes()).as_ref().map(|bytes| &bytes[..])),
        _ => raw.push(value.map(f64::to_le_bytes).as_ref().map(|bytes| &bytes[..])),
    }
}

/// The buffer for a column's values, unless they may be long.
fn buffer(column: &Column, kind: DataType) -> Option<BufferDesc> {
    match (&column.natural, kind) {
        _ if matches!(column.wire, Wire::Floating { .. }) => Some(BufferDesc::F64 { nullable: true }),
        (Field::Binary | Field::Decimal128(..), DataType::Numeric { precision: 0, .. }) | (Field::Binary, _) => None,
        (
            Field::Utf8,
            DataType::Char { length }
            | DataType::WChar { length }
            | DataType::Varchar { length }
            | DataType::WVarchar { length },
        ) => length
            .filter(|length| length.get() <= BLOCK_CHARACTERS)
            .map(|length| BufferDesc::WText { max_str_len: 2 * length.get() }),
        (Field::Utf8, _) => None,
        _ => Some(BufferDesc::WText { max_str_len: 96 }),
    }
}

fn fetch_blocks(cursor: impl Cursor, buffers: Vec<BufferDesc>, query: Query, deliver: Deliver) -> Outcome<()> {
    let row_bytes = buffers.iter().map(BufferDesc::bytes_per_row).sum::<usize>().max(1);
    let numbered = query.wanted.iter().map(|index| *index as u16 + 1).zip(buffers);
    let block = ColumnarDynBuffer::from_descs_and_indices((BLOCK_BYTES / row_bytes).clamp(1, query.rows), numbered);
    let (mut blocks, mut raw) = (cursor.bind_buffer(block)?, Raw::default());
    // A value that is longer than its column was said to be is an error, never a shorter value.
    while let Some(block) = blocks.fetch_with_truncation_check(true)? {
        let slices: Vec<_> = (0..query.wanted.len()).map(|place| block.column(place)).collect();
        for row in 0..block.num_rows() {
            for (slice, index) in slices.iter().zip(query.wanted) {
                match slice.as_wide_text() {
                    Some(texts) => raw.push(texts.get(row).map(utf8).transpose()?.as_ref().map(String::as_bytes)),
                    None => {
                        let value = slice.as_nullable_slice::<f64>().and_then(|values| values.get(row).copied());
                        push_floating(value, &query.columns[*index], &mut raw);
                    }
                }
            }
            if !raw.end_row(query.rows, deliver) {
                return Ok(());
            }
        }
    }
    deliver(raw.into());
    Ok(())
}

fn fetch_rows(mut cursor: impl Cursor, query: Query, deliver: Deliver) -> Outcome<()> {
    let (mut raw, mut wide, mut bytes) = (Raw::default(), Vec::new(), Vec::new());
    while let Some(mut row) = cursor.next_row()? {
        for (number, column) in query.wanted.iter().map(|index| (*index as u16 + 1, &query.columns[*index])) {
            if matches!(column.wire, Wire::Floating { .. }) {
                let mut value = Nullable::<f64>::null();
                row.get_data(number, &mut value)?;
                push_floating(value.into_opt(), column, &mut raw);
            } else if column.natural == Field::Binary {
                raw.push(row.get_binary(number, &mut bytes)?.then_some(&bytes));
            } else {
                let text = row.get_wide_text(number, &mut wide)?.then(|| utf8(&wide)).transpose()?;
                raw.push(text.as_ref().map(String::as_bytes));
            }
        }
        if !raw.end_row(query.rows, deliver) {
            return Ok(());
        }
    }
    deliver(raw.into());
    Ok(())
}

fn texts(mut cursor: impl Cursor) -> Outcome<TextRows> {
    let (width, mut rows, mut wide) = (cursor.num_result_cols()? as u16, Vec::new(), Vec::new());
    while let Some(mut row) = cursor.next_row()? {
        let cells = (1..=width).map(|number| row.get_wide_text(number, &mut wide)?.then(|| utf8(&wide)).transpose());
        rows.push(cells.collect::<Outcome<_>>()?);
    }
    Ok(rows)
}

#[async_trait(?Send)]
impl Driver for Odbc {
    async fn begin(&mut self, access: Access) -> Outcome<()> {
        // Where a database cannot be told so, a reading session still never commits.
        let can_forbid = self.dialect == Dialect::Oracle || self.version().await? == "PostgreSQL";
        if access == Access::Read && can_forbid { self.execute("set transaction read only").await } else { Ok(()) }
    }

    async fn end(&mut self, commits: bool) -> Outcome<()> {
        Ok(if commits { self.connection.commit() } else { self.connection.rollback() }?)
    }

    async fn execute(&mut self, sql: &str) -> Outcome<()> {
        let mut result = self.connection.execute(sql, (), None)?;
        // A later statement's error comes with its result.
        while let Some(cursor) = result {
            result = cursor.more_results()?;
        }
        Ok(())
    }

    async fn text_rows(&mut self, sql: &str, values: Values<'_>) -> Outcome<TextRows> {
        self.connection.execute(sql, &parameters(values)?[..], None)?.map_or(Ok(Vec::new()), texts)
    }

    async fn version(&mut self) -> Outcome<String> {
        Ok(self.connection.database_management_system_name()?)
    }

    async fn run(&mut self, sql: &str, values: Values<'_>) -> Outcome<u64> {
        let mut statement = self.connection.preallocate()?;
        statement.execute(sql, &parameters(values)?[..])?;
        Ok(statement.row_count()?.unwrap_or(values.rows().map_or(0, |rows| rows.num_rows())) as u64)
    }

    async fn describe(&mut self, sql: &str) -> Outcome<Vec<Column>> {
        let mut prepared = self.connection.prepare(sql)?;
        let column = |number| {
            let mut described = ColumnDescription::default();
            prepared.describe_col(number, &mut described)?;
            let name = described.name_to_string().map_err(|cause| Failure::Other(cause.to_string()))?;
            Ok(self.column(&name, described.data_type))
        };
        let columns =
            (1..=self.connection.prepare(sql)?.num_result_cols()? as u16).map(column).collect::<Outcome<Vec<_>>>()?;
        if columns.is_empty() { Err(Failure::Other("this is not a query".to_owned())) } else { Ok(columns) }
    }

    async fn fetch(&mut self, query: Query<'_>, deliver: Deliver<'_>) -> Outcome<()> {
        let cursor = self.connection.execute(query.sql, &parameters(query.values)?[..], None)?;
        let mut cursor = cursor.ok_or_else(|| Failure::Other("the query gave no result".to_owned()))?;
        let buffers = query
            .wanted
            .iter()
            .map(|index| Ok(buffer(&query.columns[*index], cursor.col_data_type(*index as u16 + 1)?)));
        match buffers
            .collect::<Outcome<Option<Vec<_>>>>()?
            .filter(|buffers| !buffers.is_empty() && query.values.rows().is_none())
        {
            Some(buffers) => fetch_blocks(cursor, buffers, query, deliver),
            None => fetch_rows(cursor, query, deliver),
        }
    }

    /// A table's rows are its schema and name. A column's are as [`crate::catalog`] reads them, and then its place in
    /// the primary key.
    async fn catalog(&mut self, table: Option<&str>) -> Outcome<TextRows> {
        let mut statement = self.connection.preallocate()?;
        let Some(table) = table else {
            let tables = texts(statement.tables_cursor(
                &self.connection.current_catalog().unwrap_or_default(),
                "%",
                "%",
                "TABLE,VIEW",
            )?)?;
            return Ok(tables.into_iter().map(|row| row[1..3].to_vec()).collect());
        };
        let (schema, name) = table.split_once('.').map_or((None, table), |(schema, name)| (Some(schema), name));
        let catalog = self.connection.current_catalog().unwrap_or_default();
        let mut columns = texts(statement.columns_cursor(&catalog, schema.unwrap_or("%"), name, "%")?)?;
        // The names are patterns to the driver, in which `_` is any character.
        columns.retain(|row| {
            row[2].as_deref() == Some(name) && schema.is_none_or(|schema| row[1].as_deref() == Some(schema))
        });
        let Some(schema) = columns.first().map(|row| row[1].clone()) else { return Ok(Vec::new()) };
        if columns.iter().any(|row| row[1] != schema) {
            return Err(Failure::Other(format!("several schemas have a table {name}; write it as schema.{name}")));
        }
        let keys = texts(statement.primary_keys_cursor(None, schema.as_deref(), name)?)?;
        let column = |row: Vec<Option<String>>| {
            let number = |index: usize| row[index].as_deref().and_then(|text| text.parse::<i32>().ok()).unwrap_or(0);
            let kind = DataType::new(
                odbc_api::sys::SqlDataType(number(4) as i16),
                number(6).max(0) as usize,
                number(8) as i16,
            );
            let key = keys.iter().find(|key| key[3] == row[3]).and_then(|key| key[4].clone());
            let flag = |is_set: bool| Some(u8::from(is_set).to_string());
            // The catalog does not say which columns fill themselves, so all may.
            vec![
                row[3].clone(),
                Some(self.declared(kind, row[5].as_deref().unwrap_or_default())),
                flag(number(10) == 0),
                flag(true),
                flag(false),
                None,
                key,
            ]
        };
        Ok(columns.into_iter().map(column).collect())
    }
}

impl Odbc {
    /// A column's type in standard SQL, or else by its own name.
    fn declared(&self, kind: DataType, own: &str) -> String {
        match (self.column("", kind).natural, kind) {
            (Field::Timestamp(_, None), _) if own.contains("tz") || own.to_lowercase().contains("zone") => {
                "timestamp with time zone".to_owned()
            }
            (_, DataType::Timestamp { precision }) => format!("timestamp({precision})"),
            (_, DataType::Numeric { precision: 0, .. } | DataType::Decimal { precision: 0, .. }) => {
                "numeric".to_owned()
            }
            (Field::Utf8, _) if own.to_lowercase().contains("char") || own.to_lowercase().contains("clob") => {
                "text".to_owned()
            }
            (Field::Utf8, _) => own.to_lowercase(),
            (field, _) => Dialect::Postgres.column_type(&field, false).unwrap_or_default(),
        }
    }
}
