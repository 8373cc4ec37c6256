//! MySQL and MariaDB, read in the binary protocol: as text they print a `float` with only six digits.

use arrow::datatypes::DataType;
use chrono::{Offset, Utc};
use chrono_tz::Tz;
use futures::TryStreamExt;
use samovar_step::types;
use sqlx::mysql::{MySql, MySqlColumn, MySqlConnectOptions, MySqlConnection};
use sqlx::{
    AssertSqlSafe, Column as _, ConnectOptions, Decode, Executor, Result, Row, SqlSafeStr, Statement, Type, TypeInfo,
};
use url::Url;

use crate::address::Dialect;
use crate::session::{Column, Deliver, TextRows, firsts, texts};
use crate::wire::{Raw, Wire};

pub async fn connect(url: &Url, password: Option<&str>, zone: Tz) -> Result<MySqlConnection> {
    // An offset, since servers often lack the tables for named zones. Instants are read back through the same one.
    let offset = Utc::now().with_timezone(&zone).offset().fix().to_string();
    let options = MySqlConnectOptions::from_url(url)?
        .charset("utf8mb4")
        .timezone(offset)
        .pipes_as_concat(false)
        .no_engine_substitution(false);
    let mut connection =
        password.into_iter().fold(options.disable_statement_logging(), MySqlConnectOptions::password).connect().await?;
    // A slow output may keep the server waiting for long. Parameters are escaped with backslashes.
    let start = "set net_write_timeout = 86400, sql_mode = replace(@@sql_mode, 'NO_BACKSLASH_ESCAPES', ''); set session transaction read only";
    text_rows(&mut connection, start).await?;
    Ok(connection)
}

pub async fn text_rows(connection: &mut MySqlConnection, sql: &str) -> Result<TextRows> {
    texts(sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(connection).await?)
}

pub async fn tables(connection: &mut MySqlConnection) -> Result<Vec<String>> {
    let sql = "select if(table_schema = database(), table_name, concat(table_schema, '.', table_name)) from information_schema.tables \
               where table_schema not in ('mysql', 'sys', 'information_schema', 'performance_schema') order by 1";
    Ok(firsts(text_rows(connection, sql).await?).collect())
}

/// The condition that finds a table in `information_schema`.
fn is_table(name: &[&str]) -> String {
    let mut parts = name.iter().rev().map(|part| Dialect::MySql.text(part));
    format!(
        "table_name = {} and table_schema = {}",
        parts.next().unwrap_or_default(),
        parts.next().unwrap_or_else(|| "database()".to_owned())
    )
}

pub async fn first_key(connection: &mut MySqlConnection, table: &[&str]) -> Result<Option<String>> {
    let sql = format!(
        "select column_name from information_schema.statistics where {} and index_name = 'PRIMARY' and seq_in_index = 1",
        is_table(table)
    );
    Ok(firsts(text_rows(connection, &sql).await?).next())
}

/// The driver does not pass on a decimal's sizes, but it does say which column of which table this is.
async fn decimal(connection: &mut MySqlConnection, column: &MySqlColumn) -> Result<Column> {
    let mut sizes = None;
    if let Some(origin) = column.origin().table_column() {
        let (table, name) =
            (is_table(&origin.table.splitn(2, '.').collect::<Vec<_>>()), Dialect::MySql.text(&origin.name));
        let sql = format!(
            "select numeric_precision, numeric_scale from information_schema.columns where {table} and column_name = {name}"
        );
        let row = text_rows(connection, &sql).await?.pop().unwrap_or_default();
        let mut numbers = row.into_iter().filter_map(|number| number?.parse().ok());
        sizes = numbers.next().zip(numbers.next());
    }
    Ok(Column::decimal(column.name(), Wire::Text, sizes))
}

pub async fn describe(connection: &mut MySqlConnection, sql: &str) -> Result<Vec<Column>> {
    let prepared = connection.prepare(AssertSqlSafe(sql).into_sql_str()).await?;
    let offset = firsts(text_rows(connection, "select timestampdiff(second, utc_timestamp(), now())").await?)
        .find_map(|offset| offset.parse().ok());
    let mut columns = Vec::new();
    for column in prepared.columns() {
        let info = column.type_info();
        let signed = !<u64 as Type<MySql>>::compatible(info);
        let integer = |fits: DataType, wider: DataType| {
            (Wire::Integer { big_endian: false, signed }, if signed { fits } else { wider })
        };
        let kind = match info.name().trim_end_matches(" UNSIGNED") {
            // `tinyint(1)` holds any tinyint.
            "BOOLEAN" | "TINYINT" => integer(DataType::Int8, DataType::Int16),
            "SMALLINT" | "YEAR" => integer(DataType::Int16, DataType::Int32),
            "MEDIUMINT" => integer(DataType::Int32, DataType::Int32),
            "INT" => integer(DataType::Int32, DataType::Int64),
            "BIGINT" => integer(DataType::Int64, DataType::Decimal128(20, 0)),
            "BIT" => (Wire::Integer { big_endian: true, signed: false }, DataType::Int64),
            "FLOAT" => (Wire::Floating { big_endian: false }, DataType::Float32),
            "DOUBLE" => (Wire::Floating { big_endian: false }, DataType::Float64),
            "DATE" => (Wire::MyDateTime { offset: None }, DataType::Date32),
            "DATETIME" => (Wire::MyDateTime { offset: None }, types::TIMESTAMP),
            "TIMESTAMP" => (Wire::MyDateTime { offset }, types::instant()),
            "TIME" => (Wire::MyTime, DataType::Utf8),
            "DECIMAL" => {
                columns.push(decimal(connection, column).await?);
                continue;
            }
            "JSON" | "ENUM" | "SET" | "NULL" => (Wire::Text, DataType::Utf8),
            // By its character set: the name says BLOB for text with a `_bin` collation too.
            _ => (Wire::Text, if <str as Type<MySql>>::compatible(info) { DataType::Utf8 } else { DataType::Binary }),
        };
        columns.push(Column::new(column.name(), kind));
    }
    Ok(columns)
}

pub async fn fetch(
    connection: &mut MySqlConnection,
    sql: &str,
    _: &[Column],
    wanted: &[usize],
    rows: usize,
    deliver: Deliver<'_>,
) -> Result<()> {
    let (mut stream, mut raw) = (sqlx::query(AssertSqlSafe(sql)).fetch(connection), Raw::default());
    while let Some(row) = stream.try_next().await? {
        for index in wanted {
            // Not as an `Option`, for which the driver would take a zero date for NULL. Only NULL has no bytes.
            raw.push(<&[u8] as Decode<MySql>>::decode(row.try_get_raw(*index)?).ok());
        }
        if !raw.end_row(rows, deliver) {
            return Ok(());
        }
    }
    deliver(raw.into());
    Ok(())
}
