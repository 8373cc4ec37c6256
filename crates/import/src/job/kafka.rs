//! ChunJun's Kafka plugins.

use samovar_model::Problem;
use serde_json::{Map, json};

use super::columns::Column;
use super::{Part, hive};
use crate::codes;
use crate::options::{self, Converted};

pub fn reader(part: &mut Part) -> Converted<()> {
    let options = part.options;
    options.ignore("addMessage|blankIgnore");
    let (connection, mut columns) =
        (part.connections.kafka(options.get("consumerSettings"))?, Column::all(options.get("column"))?);
    // Without columns of its own, a message's keys meet those of a Hive table by name.
    if let Some((_, wanted)) = hive::only_table(&part.writer["tablesColumn"]).filter(|_| columns.is_empty()) {
        columns = Column::all(&wanted)?;
        // That one would get the whole message.
        if columns.iter().any(|column| column.name.as_deref() == Some("message")) && options.word("codec") == "json" {
            return Err(options::lacking("tablesColumn", &"message".into()));
        }
    }
    let (group, topics) = (options.text("groupId"), options.texts("topics|topic").join(","));
    let start = match options.word("mode").as_str() {
        "" | "group-offsets" if group.is_some() => "group",
        "" | "group-offsets" | "latest-offset" => "latest",
        "earliest-offset" => "earliest",
        _ => return Err(options.lacking("mode")),
    };
    options.ignore("offset|timestamp");
    let field = |column: &Column| {
        let name =
            column.name.clone().filter(|_| column.constant.is_none()).ok_or_else(|| options.lacking("column"))?;
        Ok((name, if column.mask.is_some() { column.parsing()? } else { column.field_type()?.into() }))
    };
    let (format, fields) = match options.word("codec").as_str() {
        "" | "text" => ("raw", json!({ "message": "string" })),
        "json" if !columns.is_empty() => ("json", columns.iter().map(field).collect::<Converted<Map<_, _>>>()?.into()),
        _ => return Err(options.lacking("codec")),
    };
    part.draft.note(Problem::new(codes::OFFSETS_IN_TARGET));
    part.draft.input(json!({
        "type": "kafka-input", "connection": connection, "topics": topics, "group": group, "start": start, "continuous": true, "format": format, "fields": fields,
        "encoding": options.text("encoding"),
    }));
    Ok(())
}

pub fn writer(part: &mut Part) -> Converted<()> {
    let options = part.options;
    options.ignore("dataCompelOrder|timezone|column");
    let (connection, topic) = (part.connections.kafka(options.get("producerSettings"))?, options.needed("topic")?);
    part.rename(&options.texts("tableFields"));
    part.draft.then("writer", json!({ "type": "kafka-output", "connection": connection, "topic": topic }));
    Ok(())
}
