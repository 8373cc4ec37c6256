//! SQLite. A cell may hold any kind of value whatever its column declares, so each is taken as text and must then
//! fit the declared type, as in a CSV file.

use std::path::Path;
use std::time::Duration;

use arrow::datatypes::DataType;
use async_trait::async_trait;
use samovar_step::types::{self, FieldType};
use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection, SqliteRow};
use sqlx::{
    AssertSqlSafe, Column as _, ConnectOptions, Executor, Result, Row, SqlSafeStr, Statement, TypeInfo, ValueRef,
};

use super::{Access, Column, Deliver, Driver, Outcome, Query, TextRows, firsts, prepared, stream, texts};
use crate::bound::Values;
use crate::dialect::Dialect::Sqlite;
use crate::wire::Wire;

/// How many rows show the type of a column that declares none.
const SAMPLE_ROWS: usize = 1000;

/// How long to wait for another program's lock on the file.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct SqliteFile(SqliteConnection);

pub async fn connect(path: &Path, access: Access) -> Outcome<SqliteFile> {
    if let Some(folder) = path.parent().filter(|_| access == Access::Write) {
        std::fs::create_dir_all(folder).map_err(|cause| super::Failure::Other(cause.to_string()))?;
    }
    let options = SqliteConnectOptions::new().filename(path).busy_timeout(PATIENCE).row_buffer_size(4096);
    let options = match access {
        Access::Read => options.read_only(true).pragma("query_only", "on"),
        // In KiB. An index that does not fit is read again for every row.
        Access::Write => options.create_if_missing(true).pragma("cache_size", "-32768").statement_cache_capacity(8),
    };
    Ok(SqliteFile(options.disable_statement_logging().connect().await?))
}

/// A declared type, with SQLite's own rule for names that it does not know.
pub fn declared(name: &str, written: &str) -> Option<Column> {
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

#[async_trait(?Send)]
impl Driver for SqliteFile {
    async fn begin(&mut self, access: Access) -> Outcome<()> {
        self.execute(if access == Access::Read { "begin" } else { "begin immediate" }).await
    }

    async fn text_rows(&mut self, sql: &str, values: Values<'_>) -> Outcome<TextRows> {
        texts(prepared!(sql, values).fetch_all(&mut self.0).await?)
    }

    async fn execute(&mut self, sql: &str) -> Outcome<()> {
        Ok(sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut self.0).await.map(drop)?)
    }

    async fn version(&mut self) -> Outcome<String> {
        // The count reads the file, and so shows that it is a database.
        Ok(firsts(
            self.text_rows("select 'SQLite ' || sqlite_version(), count(*) from sqlite_schema", Values::None).await?,
        )
        .collect())
    }

    async fn run(&mut self, sql: &str, values: Values<'_>) -> Outcome<u64> {
        Ok(prepared!(sql, values).execute(&mut self.0).await?.rows_affected())
    }

    async fn describe(&mut self, sql: &str) -> Outcome<Vec<Column>> {
        // As a subquery it can be nothing but one SELECT.
        let sample = format!("select * from (\n{sql}\n) limit {SAMPLE_ROWS}");
        let prepared = self.0.prepare(AssertSqlSafe(sample.as_str()).into_sql_str()).await?;
        let (mut columns, mut sampled) = (Vec::new(), None);
        for (index, column) in prepared.columns().iter().enumerate() {
            let mut written = String::new();
            if let Some(origin) = column.origin().table_column() {
                let sql = format!(
                    "select type from pragma_table_xinfo({}) where name = {}",
                    Sqlite.text(&origin.table),
                    Sqlite.text(&origin.name)
                );
                written.extend(firsts(self.text_rows(&sql, Values::None).await?));
            }
            if let Some(known) = declared(column.name(), &written) {
                columns.push(known);
                continue;
            }
            if sampled.is_none() {
                sampled = Some(sqlx::raw_sql(AssertSqlSafe(sample.as_str())).fetch_all(&mut self.0).await?);
            }
            let kinds = sampled.iter().flatten().map(|row| kind(row, index)).collect::<Result<Vec<_>>>()?;
            let natural = kinds.into_iter().reduce(|one, other| match (one, other) {
                (DataType::Null, kind) | (kind, DataType::Null) => kind,
                (one, other) if one == other => one,
                (one, other) if one.is_numeric() && other.is_numeric() => DataType::Float64,
                _ => DataType::Utf8,
            });
            columns
                .push(Column::new(column.name(), (Wire::Text, types::canonical(&natural.unwrap_or(DataType::Null)))));
        }
        Ok(columns)
    }

    async fn fetch(&mut self, query: Query<'_>, deliver: Deliver<'_>) -> Outcome<()> {
        let rows = prepared!(format!("select * from (\n{}\n)", query.sql), query.values).fetch(&mut self.0);
        stream(rows, query, deliver, |row, index, raw| {
            match kind(row, index)? {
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
            Ok(())
        })
        .await
    }
}
