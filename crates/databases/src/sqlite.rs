//! SQLite. A cell may hold any kind of value whatever its column declares, so each is taken as text and must then
//! fit the declared type, as in a CSV file.

use std::path::Path;

use arrow::datatypes::DataType;
use futures::TryStreamExt;
use samovar_step::types::{self, FieldType};
use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection, SqliteRow};
use sqlx::{
    AssertSqlSafe, Column as _, ConnectOptions, Executor, Result, Row, SqlSafeStr, Statement, TypeInfo, ValueRef,
};

use crate::address::Dialect::Sqlite;
use crate::session::{Column, Deliver, TextRows, firsts, texts};
use crate::wire::{Raw, Wire};

/// How many rows show the type of a column that declares none.
const SAMPLE_ROWS: usize = 1000;

pub async fn connect(path: &Path) -> Result<SqliteConnection> {
    SqliteConnectOptions::new()
        .filename(path)
        .read_only(true)
        .pragma("query_only", "on")
        .row_buffer_size(4096)
        .disable_statement_logging()
        .connect()
        .await
}

pub async fn text_rows(connection: &mut SqliteConnection, sql: &str) -> Result<TextRows> {
    texts(sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(connection).await?)
}

pub async fn tables(connection: &mut SqliteConnection) -> Result<Vec<String>> {
    Ok(firsts(
        text_rows(connection, "select name from sqlite_schema where type in ('table', 'view') order by 1").await?,
    )
    .collect())
}

/// None, so that one reader sees one state of the file.
pub async fn first_key(_: &mut SqliteConnection, _: &[&str]) -> Result<Option<String>> {
    Ok(None)
}

/// A declared type, with SQLite's own rule for names that it does not know.
fn declared(name: &str, written: &str) -> Option<Column> {
    let has = |parts: &[&str]| parts.iter().any(|part| written.to_lowercase().contains(part));
    let natural = match written.parse::<FieldType>() {
        _ if has(&["int"]) => DataType::Int64,
        _ if has(&["real", "floa", "doub"]) => DataType::Float64,
        Ok(FieldType(known)) => known,
        _ if has(&["dec", "num"]) => return Some(Column::decimal(name, Wire::Text, None)),
        _ if has(&["blob"]) => DataType::Binary,
        _ if has(&["timestamp", "datetime"]) => types::TIMESTAMP,
        _ if written.is_empty() => return None,
        _ => DataType::Utf8,
    };
    Some(Column::new(name, (Wire::Text, natural)))
}

pub async fn describe(connection: &mut SqliteConnection, sql: &str) -> Result<Vec<Column>> {
    // As a subquery it can be nothing but one SELECT.
    let sample = format!("select * from (\n{sql}\n) limit {SAMPLE_ROWS}");
    let prepared = connection.prepare(AssertSqlSafe(sample.as_str()).into_sql_str()).await?;
    let (mut columns, mut sampled) = (Vec::new(), None);
    for (index, column) in prepared.columns().iter().enumerate() {
        let mut written = String::new();
        if let Some(origin) = column.origin().table_column() {
            let sql = format!(
                "select type from pragma_table_xinfo({}) where name = {}",
                Sqlite.text(&origin.table),
                Sqlite.text(&origin.name)
            );
            written.extend(firsts(text_rows(connection, &sql).await?));
        }
        if let Some(known) = declared(column.name(), &written) {
            columns.push(known);
            continue;
        }
        if sampled.is_none() {
            sampled = Some(sqlx::raw_sql(AssertSqlSafe(sample.as_str())).fetch_all(&mut *connection).await?);
        }
        let kinds = sampled.iter().flatten().map(|row| kind(row, index)).collect::<Result<Vec<_>>>()?;
        let natural = kinds.into_iter().reduce(|one, other| match (one, other) {
            (DataType::Null, kind) | (kind, DataType::Null) => kind,
            (one, other) if one == other => one,
            (one, other) if one.is_numeric() && other.is_numeric() => DataType::Float64,
            _ => DataType::Utf8,
        });
        columns.push(Column::new(column.name(), (Wire::Text, types::canonical(&natural.unwrap_or(DataType::Null)))));
    }
    Ok(columns)
}

fn kind(row: &SqliteRow, index: usize) -> Result<DataType> {
    let value = row.try_get_raw(index)?;
    Ok(match value.type_info().name() {
        _ if value.is_null() => DataType::Null,
        "INTEGER" => DataType::Int64,
        "REAL" => DataType::Float64,
        "BLOB" => DataType::Binary,
        _ => DataType::Utf8,
    })
}

pub async fn fetch(
    connection: &mut SqliteConnection,
    sql: &str,
    _: &[Column],
    wanted: &[usize],
    rows: usize,
    deliver: Deliver<'_>,
) -> Result<()> {
    let (mut stream, mut raw) =
        (sqlx::raw_sql(AssertSqlSafe(format!("select * from (\n{sql}\n)"))).fetch(connection), Raw::default());
    while let Some(row) = stream.try_next().await? {
        for &index in wanted {
            match kind(&row, index)? {
                DataType::Null => raw.push(None),
                DataType::Int64 => {
                    raw.push(Some(itoa::Buffer::new().format(row.try_get_unchecked::<i64, _>(index)?).as_bytes()))
                }
                // SQLite itself would print 15 digits.
                DataType::Float64 => {
                    raw.push(Some(format!("{:?}", row.try_get_unchecked::<f64, _>(index)?).as_bytes()))
                }
                _ => raw.push(Some(row.try_get_unchecked(index)?)),
            }
        }
        if !raw.end_row(rows, deliver) {
            return Ok(());
        }
    }
    deliver(raw.into());
    Ok(())
}
