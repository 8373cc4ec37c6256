//! The relational plugins.

use samovar_model::{Problem, names};
use serde_json::{Value, json};

use super::columns::Column;
use super::{Dialect, Part};
use crate::codes;
use crate::connections::database_of;
use crate::formulas::{field, raw};
use crate::options::{self, Converted, Options};

/// One entry of `connection`.
struct Server {
    connection: String,
    scheme: &'static str,
    tables: Vec<String>,
    queries: Vec<String>,
}

/// A name without its quotes, unless it is more than a name.
fn plain(name: &str) -> Option<String> {
    let bare = name.trim().replace(['`', '"', '[', ']'], "");
    let is_quoted = bare.len() < name.trim().len();
    let is_name = names::is_word(&bare)
        && !bare.starts_with(|first: char| first.is_ascii_digit())
        && !["null", "true", "false", "sysdate", "current_date", "current_timestamp"]
            .contains(&bare.to_lowercase().as_str());
    (is_name
        || (is_quoted
            && !bare.contains(['(', ',', '\''])
            && name.trim().starts_with(['`', '"', '['])
            && name.trim().len() == bare.len() + 2))
        .then_some(bare)
}

fn table(name: &str) -> String {
    name.replace(['`', '"', '[', ']'], "")
}

fn servers(part: &mut Part) -> Converted<Vec<Server>> {
    let own = part.options;
    own.ignore("fetchSize|queryTimeOut|queryTimeout|connectTimeOut|batchSize|batchByteSize|flushIntervalMills|requestAccumulatorInterval|semantic|driverClassName");
    let server = |entry: &Value| {
        let entry = Options::of(entry);
        entry.ignore("driver");
        // Further URLs stand by for the first.
        let url = entry
            .texts("jdbcUrl")
            .into_iter()
            .next()
            .ok_or_else(|| Problem::new(codes::OPTION_NEEDED).arg("name", "jdbcUrl"))?;
        let url = match url.split_once(";DatabaseName=") {
            Some((place, database)) if place.contains("pivotal:greenplum") => {
                format!("{place}/{database}").replace("pivotal:greenplum", "postgresql")
            }
            _ => url.replace("jtds:sqlserver", "sqlserver"),
        };
        let login = |key| entry.text(key).or(own.text(key));
        let (connection, schema) =
            (part.connections.database(&url, login("username"), login("password"))?, login("schema"));
        let tables = entry
            .texts("table")
            .into_iter()
            .map(|name| schema.iter().fold(name, |name, schema| format!("{schema}.{name}")))
            .collect();
        let server = Server {
            connection,
            scheme: database_of(&url).unwrap_or_default(),
            tables,
            queries: entry.texts("querySql"),
        };
        entry.finish().map(|()| server)
    };
    let servers = options::list(own.get("connection")).into_iter().map(server).collect::<Converted<Vec<_>>>()?;
    if servers.is_empty() { Err(Problem::new(codes::OPTION_NEEDED).arg("name", "connection")) } else { Ok(servers) }
}

/// The column of an incremental read, and the condition that `startLocation` stands for.
fn incremental(part: &mut Part, columns: &[Column], scheme: &str) -> Converted<(Option<String>, Option<String>)> {
    let options = part.options;
    options.ignore("useMaxFunc");
    let (start, is_polling, pause) =
        (options.text("startLocation"), options.flag("polling"), options.number("pollingInterval")?);
    let Some(written) = options.text("increColumn") else { return Ok((None, None)) };
    let found = columns
        .iter()
        .enumerate()
        .find(|(place, column)| place.to_string() == written || column.name.as_ref() == Some(&written));
    let name = found.and_then(|(_, column)| column.name.clone()).unwrap_or(written);
    let is_time = found.is_some_and(|(_, column)| ["date", "time"].iter().any(|word| column.kind.contains(word)));
    let bound = start.map(|start| match (start.parse::<i128>().is_ok(), is_time, scheme) {
        _ if start.contains(',') || (start.contains("${") && is_time) => Err(options.lacking("startLocation")),
        (true, true, "mysql" | "mariadb") => Ok(format!("from_unixtime({start} / 1000)")),
        (true, true, "postgresql") => Ok(format!("to_timestamp({start} / 1000.0)")),
        (true, true, _) => Err(options.lacking("startLocation")),
        (true, false, _)
            if found.is_none_or(|(_, column)| !column.kind.contains("char") && column.kind != "string") =>
        {
            Ok(start)
        }
        _ => Ok(format!("'{}'", start.replace('\'', "''"))),
    });
    if is_polling {
        part.draft
            .controls
            .insert("restore".to_owned(), json!({ "stream": true, "poll-seconds": pause.unwrap_or(5000.0) / 1000.0 }));
    }
    part.draft.note(Problem::new(codes::WATERMARK_KEPT));
    let condition = bound.transpose()?.map(|bound| format!("{name} > {bound}"));
    Ok((Some(name), condition))
}

pub fn reader(part: &mut Part) -> Converted<()> {
    let (options, servers) = (part.options, servers(part)?);
    // A table is split by its primary key, whatever these say.
    options.ignore("splitPk|splitStrategy");
    let (mut columns, custom) = (Column::all(options.get("column"))?, options.text("customSql|querySql"));
    if columns.iter().any(|column| column.mask.is_some() || (column.name.is_none() && column.constant.is_none())) {
        return Err(options.lacking("column"));
    }
    let (tracked, bound) = incremental(part, &columns, servers[0].scheme)?;
    let conditions = Vec::from_iter([options.text("where"), bound].into_iter().flatten());
    let condition =
        conditions.into_iter().reduce(|own, bound| format!("({own}) and {bound}")).map(|condition| raw(&condition));
    let is_plain =
        columns.iter().all(|column| column.constant.is_some() || column.name.as_deref().and_then(plain).is_some());
    let order = options.text("orderByColumn").filter(|_| tracked.is_none()).map(|column| format!(" order by {column}"));
    let listed = Vec::from_iter(columns.iter().filter_map(|column| column.name.as_deref())).join(", ");
    let query = |from: &str| {
        let condition = condition.as_ref().map(|condition| format!(" where {condition}")).unwrap_or_default();
        format!(
            "select {} from {}{condition}{}",
            if is_plain { "*".to_owned() } else { raw(&listed) },
            raw(from),
            order.as_deref().unwrap_or_default()
        )
    };
    let (incremental, has_own_query) =
        (tracked.map(|column| json!({ "column": column })), servers.iter().any(|server| !server.queries.is_empty()));
    for Server { connection, tables, queries, .. } in &servers {
        let sources: Vec<_> = match &custom {
            _ if has_own_query => queries.iter().map(|sql| ("sql", raw(sql))).collect(),
            Some(sql) if condition.is_none() && order.is_none() && is_plain => vec![("sql", raw(sql))],
            Some(sql) => vec![("sql", query(&format!("({sql}) q")))],
            None if is_plain && order.is_none() => tables.iter().map(|name| ("table", table(name))).collect(),
            None => tables.iter().map(|name| ("sql", query(name))).collect(),
        };
        if sources.is_empty() {
            return Err(Problem::new(codes::OPTION_NEEDED).arg("name", "table"));
        }
        for (key, source) in sources {
            let condition = condition.as_ref().filter(|_| key == "table");
            part.draft.input(json!({ "type": "table-input", "connection": connection, key: source, "where": condition, "incremental": incremental }));
        }
    }
    // DataX takes a query's columns as they come.
    if has_own_query || (part.dialect == Dialect::DataX && custom.is_some()) {
        columns.clear();
    } else if !is_plain {
        return if columns.iter().any(|column| column.constant.is_some()) {
            Err(options.lacking("column"))
        } else {
            Ok(())
        };
    }
    part.arrange(
        &columns,
        |_, column| Ok(field(&column.name.as_deref().and_then(plain).unwrap_or_default())),
        |_| Ok(Value::Null),
    )
}

/// Of `uniqueKey`, a list; or of `updateKey`, an object with one.
fn keys(options: &Options) -> Converted<Vec<String>> {
    let given = options.get("uniqueKey|updateKey");
    match *given.as_object().map_or(vec![given], |named| named.values().collect()) {
        [] => Ok(Vec::new()),
        [only] => Ok(options::list(only).into_iter().filter_map(options::text).collect()),
        _ => Err(options.lacking("uniqueKey|updateKey")),
    }
}

pub fn writer(part: &mut Part) -> Converted<()> {
    let (options, servers) = (part.options, servers(part)?);
    options.ignore("insertSqlMode|fieldDelim|nullDelim|fullColumn");
    let [Server { connection, scheme, tables, .. }] = servers.as_slice() else {
        return Err(options.lacking("connection"));
    };
    let [name] = tables.as_slice() else { return Err(options.lacking("connection")) };
    let own = |column: Column| {
        column.name.as_deref().and_then(plain).filter(|_| column.constant.is_none() && column.mask.is_none())
    };
    let names: Option<Vec<_>> = Column::all(options.get("column"))?.into_iter().map(own).collect();
    let (names, written, mut keys) =
        (names.ok_or_else(|| options.lacking("column"))?, options.word("writeMode|mode"), keys(options)?);
    let (word, listed) = written.trim_end_matches(')').split_once('(').unwrap_or((&written, ""));
    keys.extend(listed.split(',').filter_map(plain));
    let null_keeps_value = !options.flag("allReplace") && word.trim() == "update" && part.dialect == Dialect::ChunJun;
    let mode = match word.trim() {
        "" | "insert" => None,
        "update" | "replace" => Some("upsert"),
        _ => return Err(options.lacking("writeMode|mode")),
    };
    (word == "replace").then(|| part.draft.note(Problem::new(codes::REPLACE_IS_UPSERT)));
    let [session, before, after] = ["session", "preSql", "postSql"]
        .map(|key| Vec::from_iter(options.texts(key).iter().map(|sql| raw(&sql.replace("@table", name)))));
    // Only these get DataX's statements. A writer here relies on its own encoding, zone and transaction.
    let has_sessions = part.dialect == Dialect::DataX && ["mysql", "mariadb", "oracle"].contains(scheme);
    let is_ours =
        |sql: &String| ["names", "character", "zone", "commit"].iter().any(|word| sql.to_lowercase().contains(word));
    if session.iter().any(|sql| !has_sessions || is_ours(sql)) {
        return Err(options.lacking("session"));
    }
    let before = [session, before].concat();
    part.rename(&names);
    let mapping = names.is_empty().then_some("by-position");
    let settings = json!({
        "type": "table-output", "connection": connection, "table": table(name), "mode": mode, "keys": mode.map(|_| keys), "mapping": mapping,
        "null-keeps-value": null_keeps_value.then_some(true), "pre-sql": before, "post-sql": after,
    });
    part.draft.then("writer", settings);
    Ok(())
}
