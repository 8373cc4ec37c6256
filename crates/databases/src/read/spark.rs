//! `table-input` in a run on Spark. The database spells each value as text, so that neither the driver's choice of
//! types nor the zone of its machine changes one.

use arrow::datatypes::DataType;
use samovar_model::{Problem, Result};
use samovar_step::spark::{Reading, Remote, Spark, Statement, lacking, parsed, text};
use samovar_step::types;
use url::Url;

use super::source::{DatabaseSource, Relation};
use crate::address::{Address, Place, decoded};
use crate::dialect::Dialect;
use crate::drivers::Column;
use crate::session::Session;
use crate::wire::Wire;

const FETCH_ROWS: usize = 10_000;

/// Keeps the password out of the server's own log and pages.
const REDACTION: &str = r"set spark.sql.redaction.string.regex=`(?i)password=\S+`";

fn is_loopback(address: &str) -> bool {
    ["//localhost", "//127.", "//[::1]"].iter().any(|host| address.contains(host))
}

/// Spark's and the driver's, but for the password.
fn options(address: &Address, url: &Url, spark: &Spark) -> Result<String> {
    let is_mysql = address.dialect == Dialect::MySql;
    let (host, port) = (url.host_str().unwrap_or_default(), url.port().unwrap_or(if is_mysql { 3306 } else { 5432 }));
    let jdbc = format!("jdbc:{}://{host}:{port}{}", if is_mysql { "mysql" } else { "postgresql" }, url.path());
    // There it would be another machine, which must not get the password.
    if host.is_empty() || (is_loopback(&jdbc) && !is_loopback(&spark.identity)) {
        return Err(Problem::new(samovar_step::codes::NOT_ON_CLUSTER).arg("name", &address.shown).into());
    }
    let start = match is_mysql {
        true => format!(
            "set time_zone = '{}', net_write_timeout = 86400, sql_mode = replace(@@sql_mode, 'NO_BACKSLASH_ESCAPES', ''); set session transaction read only",
            crate::drivers::mysql_offset(address.zone)
        ),
        false => format!(
            "set time zone {}; set standard_conforming_strings = on; set default_transaction_read_only = on",
            address.dialect.text(address.zone.name())
        ),
    };
    let mut options = vec![
        ("url", jdbc),
        ("user", decoded(url.username())),
        ("sessionInitStatement", start),
        ("fetchsize", FETCH_ROWS.to_string()),
        // The database would compare text by its own collation.
        ("pushDownPredicate", "false".to_owned()),
    ];
    options.extend(
        ["useCursorFetch", "allowMultiQueries"].map(|key| (key, "true".to_owned())).into_iter().filter(|_| is_mysql),
    );
    for (key, value) in url.query_pairs() {
        options.push(match &*key {
            "sslmode" | "ssl-mode" if is_mysql => ("sslMode", value.to_uppercase()),
            "sslmode" | "ssl-mode" => ("sslmode", value.into_owned()),
            "options[search_path]" => ("currentSchema", value.into_owned()),
            // What only Java's driver knows, and our own ignores.
            "useunicode" | "characterencoding" | "servertimezone" | "autoreconnect" | "rewritebatchedstatements" => {
                continue;
            }
            other => return Err(lacking(other).at("connection").into()),
        });
    }
    Ok(Vec::from_iter(options.iter().map(|(key, value)| format!("{key} {}", text(value)))).join(", "))
}

/// How the database spells `column`, which is then read as the type `to`.
fn spelled(column: &Column, to: &DataType, address: &Address) -> Result<String> {
    let (name, from) = (address.dialect.name(&column.name), &column.natural);
    let is_exact = |kind: &DataType| types::digits(kind).is_some();
    let keeps_spelling = is_exact(from) || [DataType::Date32, DataType::Utf8].contains(from);
    if from != to && !(keeps_spelling && (*to == DataType::Utf8 || is_exact(to) || *from == DataType::Utf8)) {
        return Err(lacking(format!("{} → {}", types::name(from), types::name(to))).field(&column.name).into());
    }
    Ok(match (address.dialect, from, column.wire) {
        (_, DataType::Binary, _) => name,
        // As text, a float has only six digits.
        (Dialect::MySql, DataType::Float32, _) => format!("cast({name} + 0e0 as char)"),
        (Dialect::MySql, _, Wire::Integer { .. }) => format!("cast({name} + 0 as char)"),
        (Dialect::MySql, _, Wire::MyDateTime { offset: Some(_) }) => {
            format!("concat(cast({name} as char), '{}')", crate::drivers::mysql_offset(address.zone))
        }
        (Dialect::MySql, ..) => format!("cast({name} as char)"),
        (_, DataType::Float32, _) => format!("{name}::float8::text"),
        _ => format!("{name}::text"),
    })
}

impl DatabaseSource {
    /// A view for each range that our own readers would take.
    pub fn remote(&self, spark: &Spark, word: &str) -> Result<Remote> {
        let (address, decoder) = (&self.address, &self.decoder);
        let (Place::Server(url), Dialect::MySql | Dialect::Postgres) = (&address.place, address.dialect) else {
            return Err(Problem::new(samovar_step::codes::NOT_ON_CLUSTER).arg("name", &address.shown).into());
        };
        let (options, mut session) = (options(address, url, spark)?, Session::look(address)?);
        let parts = match &self.relation {
            Relation::Query(sql) => vec![format!("from (\n{sql}\n) q")],
            Relation::Table(selection) if selection.tracker.is_some() => return Err(lacking("incremental").into()),
            Relation::Table(selection) => {
                let whole = format!("from {}", selection.from);
                let ranges =
                    selection.split.as_ref().map(|split| split.conditions(&whole, &mut session)).transpose()?;
                let ranges = ranges.filter(|ranges| !ranges.is_empty()).unwrap_or(vec!["1 = 1".to_owned()]);
                ranges.iter().map(|range| selection.rows(range)).collect()
            }
        };
        let (mut columns, mut values) = (Vec::new(), Vec::new());
        for (index, (column, field)) in decoder.columns.iter().zip(decoder.schema.fields()).enumerate() {
            decoder.conversions[index].mask().map_or(Ok(()), |mask| Err(lacking(mask).field(field.name())))?;
            let own = format!("c{index}");
            columns.push(format!("{} as {own}", spelled(column, field.data_type(), address)?));
            values.push(match field.data_type() {
                kind if *kind != column.natural => parsed(&own, field, false)?,
                DataType::Binary => own,
                DataType::Float32 => format!("cast(cast({own} as double) as float)"),
                DataType::Float64 => format!("cast({own} as double)"),
                _ => parsed(&own, field, false)?,
            });
        }
        let select = |rows: &String| format!("select {} {rows}", columns.join(", "));
        // Not every query can be a subquery.
        session.describe(&select(&parts[0]))?;
        // By their codes, the characters hold nothing that would end the masking of a message that quotes them.
        let password = address.password.iter().flat_map(|own| own.encode_utf16()).map(|unit| format!("\\u{unit:04x}"));
        let password = String::from_iter(password);
        let view = |(index, rows): (usize, &String)| {
            let table = text(&format!("({}) r", select(rows)));
            let start = format!(
                "create or replace temporary view {word}_{index} using jdbc options ({options}, dbtable {table}"
            );
            Statement { text: format!("{start}, password='{password}')"), shown: format!("{start}, password='***')") }
        };
        let before = std::iter::once(REDACTION.to_owned().into()).chain(parts.iter().enumerate().map(view));
        let views = Vec::from_iter((0..parts.len()).map(|index| format!("select * from {word}_{index}")));
        let query = format!("select {} from ({})", values.join(", "), views.join(" union all "));
        Ok(Remote::Reading(Reading { before: before.collect(), query }))
    }
}
