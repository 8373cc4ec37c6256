//! ChunJun's Kafka plugins.

use samovar_model::Problem;
use serde_json::{Map, json};

use super::Part;
use super::columns::Column;
use crate::codes;
use crate::options::Converted;

pub fn reader(part: &mut Part) -> Converted<()> {
    let options = part.options;
    options.ignore("addMessage|blankIgnore");
    let (connection, columns) =
        (part.connections.kafka(options.get("consumerSettings"))?, Column::all(options.get("column"))?);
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
