//! The steps that give rows the technical keys of a dimension.

use samovar_model::template::escaped;
use serde_json::{Map, Value, json};

use super::reads;
use super::tables::{self, Database};
use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind, varying};
use crate::options::Converted;

/// Each column of the natural key, and its field.
fn keys(flow: &Flow) -> Converted<Vec<(String, Field)>> {
    flow.xml.needed("fields/key/lookup")?;
    flow.xml
        .all("fields/key")
        .into_iter()
        .map(|xml| Ok((tables::column(xml, "lookup")?, flow.field(xml, "name")?)))
        .collect()
}

fn technical_key(flow: &Flow) -> Converted<(String, Field)> {
    let name = flow.rows.free(flow.xml.needed("fields/return/rename|fields/return/name")?);
    Ok((tables::column(flow.xml, "fields/return/name")?, Field::new(&name, Kind::Integer)))
}

/// The settings that both steps have. Kettle counts on from the largest key where a database lacks the chosen way.
fn common(flow: &mut Flow) -> Converted<(Database, Value)> {
    let (xml, database) = (flow.xml, Database::of(flow)?);
    xml.ignore("commit|cache_size|preload_cache|preloadCache|useBatch|sequence|fields/return/use_autoinc");
    let (method, has_sequences) =
        (xml.word("fields/return/creation_method"), !database.is_mysql() && database.scheme != "sqlite");
    if !["", "tablemax", "autoinc", "sequence"].contains(&method.as_str()) {
        return Err(xml.lacking("fields/return/creation_method"));
    }
    let sequence = (method == "sequence" && has_sequences).then(|| xml.needed("sequence")).transpose()?;
    let ((column, field), keys) = (technical_key(flow)?, keys(flow)?);
    let settings = json!({
        "type": "dimension", "connection": database.connection, "table": tables::table(flow)?,
        "keys": Map::from_iter(keys.into_iter().map(|(column, field)| (column, escaped(&field.name).into()))),
        "technical-key": column, "field": escaped(&field.name),
        "auto-increment": (method == "autoinc" && database.scheme != "oracle").then_some(true),
        "sequence": sequence.map(|name| tables::schema(flow) + &varying(name)), "empty-as-null": true, "round": true,
    });
    Ok((database, settings))
}

fn add(flow: &mut Flow, settings: Value) -> Converted<()> {
    let (_, field) = technical_key(flow)?;
    flow.add(settings);
    flow.claim(field);
    Ok(())
}

pub fn combination(flow: &mut Flow) -> Converted<()> {
    let (xml, (_, mut settings)) = (flow.xml, common(flow)?);
    xml.ignore("crcfield");
    settings["inserted-at"] = json!(tables::column(xml, "last_update_field|fields/return/last_update_field").ok());
    let replaced = if xml.flag("replace") { keys(flow)? } else { Vec::new() };
    add(flow, settings)?;
    flow.drop(&Vec::from_iter(replaced.into_iter().map(|(_, field)| field.name)));
    Ok(())
}

fn look_up(flow: &mut Flow, at: &str, unknown: u8) -> Converted<()> {
    let (xml, (column, field)) = (flow.xml, technical_key(flow)?);
    xml.ignore("fields/field/update|fields/return/version|min_year|max_year");
    let equal = keys(flow)?.into_iter().map(|(column, field)| json!({ "column": column, "value": field.value() }));
    let valid = [("fields/date/from", "at-most"), ("fields/date/to", "greater")]
        .map(|(path, is)| Ok(json!({ "column": tables::column(xml, path)?, "is": is, "value": at })));
    let conditions = equal.map(Ok).chain(valid).collect::<Converted<Vec<_>>>()?;
    let mut added = vec![(column, field, unknown.to_string())];
    for xml in xml.all("fields/field") {
        added.push((
            tables::column(xml, "lookup")?,
            Field::new(xml.needed("name|lookup")?, Kind::Unknown),
            String::new(),
        ));
    }
    reads::look_up(flow, added, json!({ "conditions": conditions, "any-match": true }))
}

pub fn dimension(flow: &mut Flow) -> Converted<()> {
    let (xml, (database, mut settings)) = (flow.xml, common(flow)?);
    xml.ignore("fields/field/type|start_date_field_name|start_date_alternative");
    let counts_from_one = settings["auto-increment"] == true && (database.is_mysql() || database.scheme == "sqlite");
    let (unknown, at) =
        (u8::from(counts_from_one), flow.field(xml, "fields/date/name").ok().map(|field| field.quoted()));
    let other_start =
        if xml.flag("use_start_date_alternative") { xml.word("start_date_alternative") } else { String::new() };
    let year = |path: &str, usual: i64| xml.number(path).map(|year| year.unwrap_or(usual));
    let (starts, earliest) = match other_start.as_str() {
        "" | "none" => (None, format!("'{:04}-01-01'", year("min_year", 1900)?)),
        "sysdate" if at.is_none() => (None, "now()".to_owned()),
        "column_value" if xml.flag("update") => {
            let start = flow.field(xml, "start_date_field_name")?.quoted();
            (Some(start.clone()), start)
        }
        _ => return Err(xml.lacking("start_date_alternative")),
    };
    if !xml.flag("update") {
        return look_up(flow, at.as_deref().unwrap_or("cast(now() as timestamp)"), unknown);
    }
    xml.ignore("min_year");
    let mut history = json!({
        "valid-from": tables::column(xml, "fields/date/from")?, "valid-to": tables::column(xml, "fields/date/to")?,
        "version": tables::column(xml, "fields/return/version").ok(), "at": at, "starts": starts, "earliest": earliest,
        "latest": format!("'{:04}-12-31 23:59:59.999'", year("max_year", 2199)?),
    });
    let (mut inserted, mut updated) = (Vec::new(), Vec::new());
    for xml in xml.all("fields/field") {
        let (column, way) = (tables::column(xml, "lookup")?, xml.word("update").replace([' ', '_'], ""));
        let name = json!(escaped(xml.text("name")));
        match way.as_str() {
            "" | "n" | "insert" => settings["versioned"][column] = name,
            "y" | "update" => settings["overwritten"][column] = name,
            "punchthrough" => settings["punched-through"][column] = name,
            "lastversion" if history["current"].is_null() => history["current"] = column.into(),
            "dateinserted" | "dateupdated" | "dateinsertedorupdated" => {
                inserted.extend(way.contains("inserted").then(|| column.clone()));
                updated.extend(way.contains("updated").then_some(column));
            }
            _ => return Err(xml.lacking("update")),
        }
    }
    history.as_object_mut().into_iter().for_each(|history| history.retain(|_, value| !value.is_null()));
    (settings["history"], settings["inserted-at"], settings["updated-at"]) = (history, inserted.into(), updated.into());
    settings["unknown-key"] = json!((!xml.flag("unknown_row_check_disabled")).then_some(unknown));
    add(flow, settings)
}
