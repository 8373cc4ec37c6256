//! ChunJun's Hive writer.

use samovar_model::project::Connection;
use samovar_model::secrets;
use serde_json::{Value, json};

use super::columns::Column;
use super::{Part, files};
use crate::connections::Connections;
use crate::options::Converted;

/// Of a writer's `tablesColumn`, which may be JSON in a text, the only table and its columns.
pub fn only_table(listed: &Value) -> Option<(String, Value)> {
    let listed: Value =
        listed.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| listed.clone());
    listed.as_object().filter(|tables| tables.len() == 1)?.clone().into_iter().next()
}

pub fn writer(part: &mut Part) -> Converted<()> {
    let options = part.options;
    options.ignore("defaultFS|defaultFs|maxFileSize|rowGroupSize|enableDictionary|autoCreateTable|column|print");
    let (table, columns) = only_table(options.get("tablesColumn")).ok_or_else(|| options.lacking("tablesColumn"))?;
    let table = options.text("schema").iter().fold(table.clone(), |table, database| format!("{database}.{table}"));
    let mask = match options.word("partitionType").as_str() {
        "" | "day" => "yyyyMMdd",
        "hour" => "yyyyMMddHH",
        "minute" => "yyyyMMddHHmm",
        _ => return Err(options.lacking("partitionType")),
    };
    let (format, load) = (options.word("fileType"), options.word("writeMode"));
    if !["text", "orc", "parquet"].contains(&format.as_str()) || !["", "append", "overwrite"].contains(&load.as_str()) {
        return Err(options.lacking(if ["", "append", "overwrite"].contains(&load.as_str()) {
            "fileType"
        } else {
            "writeMode"
        }));
    }
    let url =
        options.text("username").iter().fold(options.needed("jdbcUrl")?, |url, user| format!("{url};user={user}"));
    if secrets::masked(&url) != url {
        return Err(options.lacking("jdbcUrl"));
    }
    let connection = part.connections.add(
        "hive",
        Connection { url, hadoop: Connections::hadoop(options)?, ..Connection::default() },
        options.text("password"),
    );
    part.declare(&Column::all(&columns)?)?;
    let (delimiter, encoding) = (options.text("fieldDelimiter"), options.text("encoding|charsetName"));
    let text = [("delimiter", delimiter), ("encoding", encoding)]
        .into_iter()
        .filter(|_| format == "text")
        .filter_map(|(key, value)| Some((key, value?)));
    let settings = json!({
        "type": "hive-output", "connection": connection, "table": table, "create": { "format": format, "compression": files::compression(part, &format)? },
        "partition": format!("{}=${{schedule_time:{mask}}}", options.text("partition").unwrap_or_else(|| "pt".to_owned())),
        "load": Some(load).filter(|load| load == "overwrite"), "text": Value::from_iter(text),
    });
    part.draft.then("writer", settings);
    Ok(())
}
