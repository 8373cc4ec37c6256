//! PostgreSQL, read by binary COPY.

use arrow::datatypes::DataType;
use chrono_tz::Tz;
use futures::TryStreamExt;
use samovar_step::types;
use sqlx::postgres::{PgConnectOptions, PgConnection};
use sqlx::{AssertSqlSafe, Column as _, ConnectOptions, Executor, Result, SqlSafeStr, Statement, TypeInfo};
use url::Url;

use crate::address::Dialect::Postgres;
use crate::session::{Column, Deliver, Fetched, TextRows, firsts, texts};
use crate::wire::{FULL_BYTES, Raw, Wire};

/// The signature, the flags and the length of an extension that there never is.
const COPY_HEADER_BYTES: usize = 19;

pub async fn connect(url: &Url, password: Option<&str>, zone: Tz) -> Result<PgConnection> {
    let options = PgConnectOptions::from_url(url)?.application_name("samovar").disable_statement_logging();
    let mut connection = password.into_iter().fold(options, PgConnectOptions::password).connect().await?;
    let start = "set standard_conforming_strings = on; begin isolation level repeatable read read only";
    text_rows(&mut connection, &format!("set time zone {}; {start}", Postgres.text(zone.name()))).await?;
    Ok(connection)
}

pub async fn text_rows(connection: &mut PgConnection, sql: &str) -> Result<TextRows> {
    texts(sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(connection).await?)
}

pub async fn tables(connection: &mut PgConnection) -> Result<Vec<String>> {
    let sql = "select unnest(array[case when table_schema = any(current_schemas(false)) then table_name end, table_schema || '.' || table_name]) \
               from information_schema.tables where table_schema not in ('pg_catalog', 'information_schema') order by 1";
    Ok(firsts(text_rows(connection, sql).await?).collect())
}

pub async fn first_key(connection: &mut PgConnection, table: &[&str]) -> Result<Option<String>> {
    let table = Postgres.text(&table.iter().map(|part| Postgres.name(part)).collect::<Vec<_>>().join("."));
    let sql = format!(
        "select attname from pg_index join pg_attribute on attrelid = indrelid and attnum = indkey[0] where indisprimary and indrelid = {table}::regclass"
    );
    Ok(firsts(text_rows(connection, &sql).await?).next())
}

pub async fn describe(connection: &mut PgConnection, sql: &str) -> Result<Vec<Column>> {
    // A failure would otherwise end the transaction.
    text_rows(connection, "savepoint describing").await?;
    let prepared = connection.prepare(AssertSqlSafe(sql).into_sql_str()).await;
    text_rows(connection, "rollback to describing").await?;
    let (integer, floating) = (Wire::Integer { big_endian: true, signed: true }, Wire::Floating { big_endian: true });
    let mut columns = Vec::new();
    for column in prepared?.columns() {
        let kind = match column.type_info().name() {
            "BOOL" => (integer, DataType::Boolean),
            "INT2" => (integer, DataType::Int16),
            "INT4" => (integer, DataType::Int32),
            "INT8" => (integer, DataType::Int64),
            "FLOAT4" => (floating, DataType::Float32),
            "FLOAT8" => (floating, DataType::Float64),
            "DATE" => (Wire::PgDate, DataType::Date32),
            "TIMESTAMP" => (Wire::PgTimestamp { is_instant: false }, types::TIMESTAMP),
            "TIMESTAMPTZ" => (Wire::PgTimestamp { is_instant: true }, types::instant()),
            "BYTEA" => (Wire::Text, DataType::Binary),
            "TEXT" | "VARCHAR" | "NAME" | "JSON" => (Wire::Text, DataType::Utf8),
            "NUMERIC" => {
                let (table, number) =
                    (column.relation_id().map_or(0, |oid| oid.0), column.relation_attribute_no().unwrap_or(0));
                let sql = format!(
                    "select atttypmod - 4 from pg_attribute where attrelid = {table} and attnum = {number} and atttypmod >= 4"
                );
                let sizes = firsts(text_rows(connection, &sql).await?).find_map(|sizes| sizes.parse::<i32>().ok());
                columns.push(Column::decimal(
                    column.name(),
                    Wire::PgNumeric,
                    sizes.map(|sizes| (sizes >> 16, sizes & 0xffff)),
                ));
                continue;
            }
            // For `char(n)` this drops the padding, which PostgreSQL itself counts as no part of the value.
            _ => (Wire::Cast, DataType::Utf8),
        };
        columns.push(Column::new(column.name(), kind));
    }
    Ok(columns)
}

pub async fn fetch(
    connection: &mut PgConnection,
    sql: &str,
    columns: &[Column],
    wanted: &[usize],
    rows: usize,
    deliver: Deliver<'_>,
) -> Result<()> {
    let names: Vec<_> = (0..columns.len()).map(|index| format!("c{index}")).collect();
    let selected = wanted
        .iter()
        .map(|index| format!("c{index}{}", if columns[*index].wire == Wire::Cast { "::text" } else { "" }));
    let copy = format!(
        "copy (select {} from (\n{sql}\n) q({})) to stdout (format binary)",
        selected.collect::<Vec<_>>().join(", "),
        names.join(", ")
    );
    // The server sends one message for each row, with the header in the first.
    let mut messages = connection.copy_out_raw(&copy).await?;
    let (mut bytes, mut count, mut header, width) = (Vec::new(), 0, COPY_HEADER_BYTES, wanted.len());
    while let Some(message) = messages.try_next().await? {
        bytes.extend_from_slice(message.get(std::mem::take(&mut header)..).unwrap_or_default());
        count += 1;
        if count >= rows || bytes.len() >= FULL_BYTES {
            let room = Vec::with_capacity(bytes.len() + bytes.len() / 8);
            let full = std::mem::replace(&mut bytes, room);
            if !deliver(Fetched { rows: std::mem::take(&mut count), cells: Box::new(move || cells(full, width)) }) {
                return Ok(());
            }
        }
    }
    deliver(Fetched { rows: count, cells: Box::new(move || cells(bytes, width)) });
    Ok(())
}

/// Each row is its count of cells, and each cell its length and its bytes. A count or a length of -1 is the end, or NULL.
fn cells(bytes: Vec<u8>, width: usize) -> Option<Raw> {
    let (mut raw, mut at) = (Raw::default(), 0);
    while at < bytes.len() && bytes[at..] != [0xff, 0xff] {
        if usize::from(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?)) != width {
            return None;
        }
        at += 2;
        for _ in 0..width {
            let length = usize::try_from(i32::from_be_bytes(*bytes.get(at..)?.first_chunk()?)).ok();
            raw.mark(length.map(|length| at + 4..at + 4 + length));
            at += 4 + length.unwrap_or(0);
        }
        raw.rows += 1;
    }
    raw.bytes = bytes;
    (at <= raw.bytes.len()).then_some(raw)
}
