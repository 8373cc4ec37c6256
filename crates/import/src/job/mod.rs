//! The JSON of ChunJun, DataX and Addax: one reader and one writer, whose columns meet by position.

mod columns;
mod controls;
mod databases;
mod files;
mod hbase;
mod hive;
mod kafka;
mod streams;

use std::collections::BTreeMap;

use regex::{Captures, Regex};
use samovar_model::{Problem, Result};
use serde_json::Value;

use crate::connections::Connections;
use crate::draft::Draft;
use crate::options::{self, Converted, Options};
use crate::{Imported, Request, codes};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    ChunJun,
    /// Also Addax.
    DataX,
}

/// The conversion of one plugin.
pub struct Part<'a, 'b> {
    options: &'a Options<'a>,
    draft: &'a mut Draft,
    connections: &'a mut Connections<'b>,
    dialect: Dialect,
    /// How many copies of the reader the job has.
    channels: u64,
    /// The writer's options.
    writer: &'a Value,
}

type Convert = fn(&mut Part) -> Converted<()>;

pub struct Plugin {
    /// Without `reader` or `writer`.
    pub names: &'static [&'static str],
    /// The type of the step that each becomes.
    pub reader: Option<(&'static str, Convert)>,
    pub writer: Option<(&'static str, Convert)>,
}

pub const PLUGINS: &[Plugin] = &[
    Plugin {
        names: &["mysql", "postgresql", "greenplum", "oracle", "sqlserver", "dm", "vertica11", "sqlite", "rdbms"],
        reader: Some(("table-input", databases::reader)),
        writer: Some(("table-output", databases::writer)),
    },
    Plugin {
        names: &["stream"],
        reader: Some(("generate-rows", streams::reader)),
        writer: Some(("log-rows", streams::writer)),
    },
    Plugin {
        names: &["txtfile"],
        reader: Some(("csv-input", files::text_reader)),
        writer: Some(("csv-output", files::text_writer)),
    },
    Plugin {
        names: &["hdfs"],
        reader: Some(("csv-input, orc-input, parquet-input", files::hdfs_reader)),
        writer: Some(("csv-output, orc-output, parquet-output", files::hdfs_writer)),
    },
    Plugin { names: &["hive"], reader: None, writer: Some(("hive-output", hive::writer)) },
    Plugin {
        names: &["kafka"],
        reader: Some(("kafka-input", kafka::reader)),
        writer: Some(("kafka-output", kafka::writer)),
    },
    Plugin {
        names: &["hbase", "hbase2", "hbase14", "hbase11x"],
        reader: Some(("hbase-input", hbase::reader)),
        writer: Some(("hbase-output", hbase::writer)),
    },
];

/// What only ChunJun's jobs have.
const CHUNJUNS: [&str; 21] = [
    "bytes",
    "readerChannel",
    "writerChannel",
    "rebalance",
    "restore",
    "dirty",
    "log",
    "metricPluginConf",
    "metricPluginConfig",
    "customSql",
    "increColumn",
    "allReplace",
    "updateKey",
    "uniqueKey",
    "tablesColumn",
    "consumerSettings",
    "producerSettings",
    "rowkeyExpress",
    "fullColumnName",
    "permitsPerSecond",
    "filterRegex",
];

fn is_of_chunjun(value: &Value) -> bool {
    let is_telling = |(key, value): (&String, &Value)| match key.as_str() {
        "sliceRecordCount" => value.is_array(),
        // DataX refuses a share above 1.
        "percentage" => options::text(value).and_then(|text| text.parse().ok()).is_some_and(|share: f64| share > 1.0),
        "writeMode" => value.as_str().is_some_and(|mode| mode.eq_ignore_ascii_case("overwrite")),
        "name" => value.as_str().is_some_and(|name| {
            ["source", "sink"].iter().any(|ending| name.ends_with(ending) && name != *ending && !name.contains('_'))
        }),
        "parameter" if !value["connection"].is_null() && value["column"][0].is_object() => true,
        "column" => false,
        key => CHUNJUNS.contains(&key) || is_of_chunjun(value),
    };
    value.as_array().into_iter().flatten().any(is_of_chunjun) || value.as_object().into_iter().flatten().any(is_telling)
}

/// `text` with the `given` values for `${name}`, and for DataX's `$name`.
fn filled(text: &str, given: &BTreeMap<String, String>) -> Result<String> {
    let reference = Regex::new(r"\$\{([\w.]+)\}|\$([A-Za-z_][A-Za-z0-9_]*)").map_err(Problem::internal)?;
    let fill = |found: &Captures| match found
        .get(1)
        .or(found.get(2))
        .and_then(|name| given.get(name.as_str()))
        .map(|value| Value::from(value.as_str()).to_string())
    {
        Some(quoted) => quoted[1..quoted.len() - 1].to_owned(),
        None => found[0].to_owned(),
    };
    Ok(reference.replace_all(text, fill).into_owned())
}

/// Gives DataX's `$name` its braces. A `$` within a word, as in Oracle's `v$session`, starts no parameter.
fn brace(value: &mut Value, bare: &Regex) {
    match value {
        Value::String(text) => *text = bare.replace_all(text, "${before}$${${name}}").into_owned(),
        Value::Array(items) => items.iter_mut().for_each(|item| brace(item, bare)),
        Value::Object(members) => {
            members.iter_mut().filter(|(key, _)| *key != "password").for_each(|(_, member)| brace(member, bare))
        }
        _ => {}
    }
}

pub fn convert(text: &str, request: Request) -> Result<Imported> {
    let bad = |cause: serde_json::Error| {
        let words = cause.to_string();
        Problem {
            column: Some(cause.column() as u64),
            ..Problem::because(codes::BAD_JOB_JSON, words.split(" at line").next().unwrap_or_default())
                .line(cause.line() as u64)
        }
    };
    let mut whole: Value = serde_json::from_str(&filled(text, request.given)?).map_err(bad)?;
    let dialect = request.dialect.unwrap_or(if is_of_chunjun(&whole) { Dialect::ChunJun } else { Dialect::DataX });
    if dialect == Dialect::DataX {
        brace(
            &mut whole,
            &Regex::new(r"(?<before>^|[^A-Za-z0-9$])\$(?<name>[A-Za-z_][A-Za-z0-9_]*)").map_err(Problem::internal)?,
        );
    }
    let (job, mut draft, mut connections) =
        (&whole["job"], Draft::new(request.language), Connections(request.connections));
    let content = options::list(&job["content"])
        .first()
        .copied()
        .filter(|content| content["reader"].is_object() && content["writer"].is_object());
    let content = content.ok_or_else(|| Problem::new(codes::NOT_A_JOB))?;
    draft.note(Problem::new(codes::DIALECT_CHOSEN).arg("name", format!("{dialect:?}")));
    let add = |role: &str, draft: &mut Draft, connections: &mut Connections| {
        let (plugin, name) = (&content[role], options::text(&content[role]["name"]).unwrap_or_default());
        draft.attempt(role, &name, plugin, |draft| {
            let lower = Options::of(plugin).needed("name")?.to_lowercase();
            let stem = [role, if role == "reader" { "source" } else { "sink" }]
                .iter()
                .find_map(|ending| lower.strip_suffix(ending));
            let known = PLUGINS.iter().find(|known| stem.is_some_and(|stem| known.names.contains(&stem)));
            let (_, convert) = known
                .and_then(|known| if role == "reader" { known.reader } else { known.writer })
                .ok_or_else(|| Problem::new(codes::PLUGIN_LACKING).arg("name", &name))?;
            let options = &Options::of(&plugin["parameter"]);
            let (channels, writer) = (controls::channels(&job["setting"]), &content["writer"]["parameter"]);
            convert(&mut Part { options, draft, connections, dialect, channels, writer })?;
            options.finish()
        });
    };
    add("reader", &mut draft, &mut connections);
    let around = job.as_object().into_iter().flatten().filter(|(key, _)| key.ends_with("Handler"));
    let others =
        content.as_object().into_iter().flatten().filter(|(key, _)| !["reader", "writer"].contains(&key.as_str()));
    for (key, value) in others.chain(around).filter(|(_, value)| !options::is_blank(value)) {
        draft.attempt("transformer", key, value, |_| Err(Problem::new(codes::PLUGIN_LACKING).arg("name", key)));
    }
    draft.attempt("setting", "setting", &job["setting"], |draft| {
        controls::convert(&job["setting"], content, dialect, draft, &mut connections)
    });
    add("writer", &mut draft, &mut connections);
    let mut imported = draft.finish()?;
    let used = request
        .given
        .keys()
        .filter(|name| text.contains(&format!("${name}")) || text.contains(&format!("${{{name}}}")));
    used.for_each(|name| _ = imported.document.parameters_mut().entry(name.clone()).or_default());
    Ok(imported)
}
