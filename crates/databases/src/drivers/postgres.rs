//! PostgreSQL, read and written by binary COPY.

use arrow::datatypes::DataType;
use async_trait::async_trait;
use futures::TryStreamExt;
use samovar_step::types;
use sqlx::postgres::{PgArguments, PgConnectOptions, PgConnection, Postgres};
use sqlx::{AssertSqlSafe, Column as _, ConnectOptions, Executor, Row, SqlSafeStr, Statement, TypeInfo};
use url::Url;

use super::postgres_binary::PgArray;
use super::{Access, Column, Deliver, Driver, Failure, Fetched, Outcome, Query, TextRows, firsts, stream, texts};
use crate::address::Address;
use crate::bound::{Cell, Values};
use crate::dialect::Dialect;
use crate::wire::{FULL_BYTES, Raw, Wire};

/// The signature, the flags and the length of an extension that there never is.
const COPY_HEADER_BYTES: usize = 19;

/// COPY cannot fill a view, or a table with row-level security.
const NO_COPY: [&str; 2] = ["0A000", "42809"];

pub struct Pg(PgConnection);

pub async fn connect(url: &Url, address: &Address) -> Outcome<Pg> {
    let options = PgConnectOptions::from_url(url)?.application_name("samovar").disable_statement_logging();
    let mut pg =
        Pg(address.password.iter().fold(options, |options, password| options.password(password)).connect().await?);
    let zone = Dialect::Postgres.text(address.zone.name());
    pg.execute(&format!("set time zone {zone}; set standard_conforming_strings = on")).await?;
    // So that a stopped run's statement ends, and frees its locks. Servers before 14, and on Windows, cannot do it.
    let _ = pg
        .execute(
            "select set_config(name, '500', false) from pg_settings where name = 'client_connection_check_interval'",
        )
        .await;
    Ok(pg)
}

fn prepared(sql: &str, values: Values) -> Outcome<sqlx::query::Query<'static, Postgres, PgArguments>> {
    let query = sqlx::query(AssertSqlSafe(sql));
    if let Values::Arrays(rows) = values {
        // Planned anew each time: a kept plan would take each array for ten rows.
        return rows
            .columns()
            .iter()
            .try_fold(query.persistent(false), |query, column| Ok(query.bind(PgArray::of(column)?)));
    }
    let text = |cell| match cell {
        Cell::Null => None,
        Cell::Integer(value) => Some(value.to_string()),
        Cell::Floating(value) => Some(format!("{value:?}")),
        Cell::Text(text) => Some(text),
        Cell::Bytes(bytes) => Some(format!("\\x{}", hex::encode(bytes))),
    };
    Ok(values.cells()?.into_iter().map(text).fold(query, |query, text| query.bind(text)))
}

#[async_trait(?Send)]
impl Driver for Pg {
    async fn begin(&mut self, access: Access) -> Outcome<()> {
        self.execute(if access == Access::Read { "begin isolation level repeatable read read only" } else { "begin" })
            .await
    }

    async fn text_rows(&mut self, sql: &str, values: Values<'_>) -> Outcome<TextRows> {
        texts(match values {
            Values::None => sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(&mut self.0).await?,
            _ => prepared(sql, values)?.fetch_all(&mut self.0).await?,
        })
    }

    async fn version(&mut self) -> Outcome<String> {
        Ok(firsts(self.text_rows("select split_part(version(), ' on ', 1)", Values::None).await?).collect())
    }

    async fn run(&mut self, sql: &str, values: Values<'_>) -> Outcome<u64> {
        Ok(prepared(sql, values)?.execute(&mut self.0).await?.rows_affected())
    }

    async fn load(&mut self, sql: &str, data: Vec<u8>) -> Outcome<u64> {
        let failure = |error: sqlx::Error| {
            let code = error.as_database_error().and_then(|error| error.code());
            if code.is_some_and(|code| NO_COPY.contains(&&*code)) {
                Failure::Refused(error.to_string())
            } else {
                error.into()
            }
        };
        let mut copy = self.0.copy_in_raw(sql).await.map_err(failure)?;
        copy.send(data).await?;
        copy.finish().await.map_err(failure)
    }

    async fn describe(&mut self, sql: &str) -> Outcome<Vec<Column>> {
        // A failure would otherwise end the transaction.
        self.execute("savepoint describing").await?;
        let prepared = self.0.prepare(AssertSqlSafe(sql).into_sql_str()).await;
        self.execute("rollback to describing").await?;
        let (integer, floating) =
            (Wire::Integer { big_endian: true, signed: true }, Wire::Floating { big_endian: true });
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
                    let sizes =
                        firsts(self.text_rows(&sql, Values::None).await?).find_map(|sizes| sizes.parse::<i32>().ok());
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

    async fn fetch(&mut self, query: Query<'_>, deliver: Deliver<'_>) -> Outcome<()> {
        let Query { sql, columns, wanted, rows, .. } = query;
        let names: Vec<_> = (0..columns.len()).map(|index| format!("c{index}")).collect();
        let selected = wanted
            .iter()
            .map(|index| format!("c{index}{}", if columns[*index].wire == Wire::Cast { "::text" } else { "" }));
        let select =
            format!("select {} from (\n{sql}\n) q({})", selected.collect::<Vec<_>>().join(", "), names.join(", "));
        // COPY takes no values. A prepared statement's cells come in the same form.
        if query.values.rows().is_some() {
            let (rows, all) = (prepared(&select, query.values)?.fetch(&mut self.0), Vec::from_iter(0..wanted.len()));
            return stream(rows, Query { wanted: &all, ..query }, deliver, |row, index, raw| {
                row.try_get_raw(index).map(|value| raw.push(value.as_bytes().ok()))
            })
            .await;
        }
        let copy = format!("copy ({select}) to stdout (format binary)");
        // The server sends one message for each row, with the header in the first.
        let mut messages = self.0.copy_out_raw(&copy).await?;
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
