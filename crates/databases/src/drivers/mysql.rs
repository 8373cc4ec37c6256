//! Reading MySQL and MariaDB, in the binary protocol: as text they print a `float` with only six digits.

use arrow::datatypes::DataType;
use async_trait::async_trait;
use chrono::{FixedOffset, Offset, Utc};
use chrono_tz::Tz;
use samovar_step::types;
use sqlx::mysql::{MySql, MySqlColumn, MySqlConnectOptions, MySqlConnection};
use sqlx::{AssertSqlSafe, Column as _, ConnectOptions, Decode, Executor, Row, SqlSafeStr, Statement, Type, TypeInfo};
use url::Url;

use super::{Access, Column, Deliver, Driver, Outcome, Query, TextRows, prepared, stream, texts};
use crate::address::Address;
use crate::bound::Values;
use crate::catalog::is_mysql_table;
use crate::dialect::Dialect;
use crate::wire::Wire;

/// A statement of hundreds of rows takes megabytes of the server's memory while it stays prepared.
pub const KEPT_STATEMENTS: usize = 8;

pub struct MySqlReader {
    connection: MySqlConnection,
    offset: i32,
}

/// A session has an offset, since servers often lack the tables for named zones. Instants travel through the same one.
pub fn offset(zone: Tz) -> FixedOffset {
    Utc::now().with_timezone(&zone).offset().fix()
}

pub async fn connect(url: &Url, address: &Address) -> Outcome<MySqlReader> {
    let offset = offset(address.zone);
    let options = MySqlConnectOptions::from_url(url)?
        .charset("utf8mb4")
        .timezone(offset.to_string())
        .pipes_as_concat(false)
        .no_engine_substitution(false)
        .statement_cache_capacity(KEPT_STATEMENTS)
        .disable_statement_logging();
    let connection =
        address.password.iter().fold(options, |options, password| options.password(password)).connect().await?;
    Ok(MySqlReader { connection, offset: offset.local_minus_utc() })
}

impl MySqlReader {
    /// The driver does not pass on a decimal's sizes, but it does say which column of which table this is.
    async fn decimal(&mut self, column: &MySqlColumn) -> Outcome<Column> {
        let mut sizes = None;
        if let Some(origin) = column.origin().table_column() {
            let (table, name) = (is_mysql_table(&origin.table), Dialect::MySql.text(&origin.name));
            let sql = format!(
                "select numeric_precision, numeric_scale from information_schema.columns where {table} and column_name = {name}"
            );
            let row = self.text_rows(&sql, Values::None).await?.pop().unwrap_or_default();
            let mut numbers = row.into_iter().filter_map(|number| number?.parse().ok());
            sizes = numbers.next().zip(numbers.next());
        }
        Ok(Column::decimal(column.name(), Wire::Text, sizes))
    }
}

#[async_trait(?Send)]
impl Driver for MySqlReader {
    /// Each query is its own transaction, so that none keeps a table locked against the run's own writers.
    async fn begin(&mut self, _: Access) -> Outcome<()> {
        // A slow output may keep the server waiting for long. Parameters are escaped with backslashes.
        self.execute("set net_write_timeout = 86400, sql_mode = replace(@@sql_mode, 'NO_BACKSLASH_ESCAPES', ''); set session transaction read only").await
    }

    async fn text_rows(&mut self, sql: &str, values: Values<'_>) -> Outcome<TextRows> {
        texts(match values {
            Values::None => sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(&mut self.connection).await?,
            _ => prepared!(sql, values).fetch_all(&mut self.connection).await?,
        })
    }

    async fn version(&mut self) -> Outcome<String> {
        let sql = "select if(version() like '%MariaDB%', concat('MariaDB ', substring_index(version(), '-', 1)), concat('MySQL ', version()))";
        Ok(super::firsts(self.text_rows(sql, Values::None).await?).collect())
    }

    async fn describe(&mut self, sql: &str) -> Outcome<Vec<Column>> {
        let prepared = self.connection.prepare(AssertSqlSafe(sql).into_sql_str()).await?;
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
                "TIMESTAMP" => (Wire::MyDateTime { offset: Some(self.offset) }, types::instant()),
                "TIME" => (Wire::MyTime, DataType::Utf8),
                "DECIMAL" => {
                    columns.push(self.decimal(column).await?);
                    continue;
                }
                "JSON" | "ENUM" | "SET" | "NULL" => (Wire::Text, DataType::Utf8),
                // By its character set: the name says BLOB for text with a `_bin` collation too.
                _ => {
                    (Wire::Text, if <str as Type<MySql>>::compatible(info) { DataType::Utf8 } else { DataType::Binary })
                }
            };
            columns.push(Column::new(column.name(), kind));
        }
        Ok(columns)
    }

    async fn fetch(&mut self, query: Query<'_>, deliver: Deliver<'_>) -> Outcome<()> {
        let rows = prepared!(query.sql, query.values).fetch(&mut self.connection);
        // Not as an `Option`, for which the driver would take a zero date for NULL. Only NULL has no bytes.
        stream(rows, query, deliver, |row, index, raw| {
            row.try_get_raw(index).map(|value| raw.push(<&[u8] as Decode<MySql>>::decode(value).ok()))
        })
        .await
    }

    fn offset(&self) -> Option<i32> {
        Some(self.offset)
    }
}
