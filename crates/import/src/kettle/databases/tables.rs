//! The steps that read and write tables.

use samovar_model::Problem;
use samovar_model::template::escaped;
use serde_json::{Map, Value, json};

use crate::codes;
use crate::formulas::raw;
use crate::kettle::fields::sources::typed;
use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind, varying};
use crate::kettle::xml::Xml;
use crate::options::Converted;

fn connection(flow: &mut Flow) -> Converted<String> {
    let name = flow.servers.connection(flow.xml.needed("connection")?);
    flow.notes.extend(flow.servers.take_notes());
    name
}

fn table(xml: Xml) -> Converted<String> {
    let parts = [xml.text("schema|lookup/schema"), xml.needed("table|lookup/table")?];
    Ok(varying(&Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(".")).replace(['"', '`'], ""))
}

pub fn input(flow: &mut Flow) -> Converted<()> {
    let xml = flow.xml;
    xml.ignore("lazy_conversion_active|cached_row_meta_active|row-meta");
    let sql = xml.needed("sql")?.trim().trim_end_matches(';');
    let sql = if xml.flag("variables_active") { raw(&varying(sql)) } else { escaped(sql) };
    let (connection, limit) = (connection(flow)?, xml.number("limit")?.filter(|limit| *limit > 0));
    flow.start(json!({ "type": "table-input", "connection": connection, "sql": sql }), None)?;
    limit.into_iter().for_each(|limit| flow.query(format!("select * from t limit {limit}")));
    Ok(())
}

/// Each column, and the field that fills it.
fn write(flow: &mut Flow, columns: Vec<(&str, Field)>, mut settings: Value) -> Converted<()> {
    flow.xml.ignore("commit|use_batch");
    let passed = flow.rows.clone();
    if columns.is_empty() {
        flow.notes.push(Problem::new(codes::EMPTY_TEXT_STAYS));
    } else {
        flow.project(columns.into_iter().map(|(column, field)| (field.named(column), field.value())).collect());
    }
    (settings["type"], settings["connection"], settings["table"]) =
        ("table-output".into(), connection(flow)?.into(), table(flow.xml)?.into());
    flow.end(passed, settings);
    Ok(())
}

pub fn output(flow: &mut Flow) -> Converted<()> {
    let xml = flow.xml;
    xml.ignore("fields|partitioning_field|partitioning_daily|partitioning_monthly|tablename_field|tablename_in_table|return_field");
    let columns = match xml.flag("specify_fields") {
        true => xml
            .all("fields/field")
            .into_iter()
            .map(|pair| Ok((pair.needed("column_name")?, flow.field(pair, "stream_name")?)))
            .collect::<Converted<_>>()?,
        false => Vec::new(),
    };
    let all = flow.rows.all().unwrap_or_default();
    let columns = if columns.is_empty() {
        all.iter().map(|field| (field.name.as_str(), field.clone())).collect()
    } else {
        columns
    };
    write(flow, columns, json!({ "mode": xml.flag("truncate").then_some("replace-all") }))
}

fn keys<'a>(flow: &Flow<'a, '_>) -> Converted<Vec<(&'a str, Field)>> {
    let key = |xml: Xml<'a>| {
        if xml.word("condition") == "=" {
            Ok((xml.needed("field")?, flow.field(xml, "name")?))
        } else {
            Err(xml.lacking("condition"))
        }
    };
    flow.xml.needed("lookup/key/field")?;
    flow.xml.all("lookup/key").into_iter().map(key).collect()
}

/// Its values may repeat its keys, but not change them.
fn by_key(flow: &mut Flow, mode: &str) -> Converted<()> {
    let mut columns = keys(flow)?;
    let (names, mut repeated) = (Vec::from_iter(columns.iter().map(|(column, _)| escaped(column))), 0);
    for xml in flow.xml.all("lookup/value") {
        let (column, field, is_kept) =
            (xml.needed("name")?, flow.field(xml, "rename|name")?, xml.word("update") == "n");
        match columns[..names.len()].iter().find(|(key, _)| key.eq_ignore_ascii_case(column)) {
            Some((_, key)) if key.is(&field.name) => repeated += 1,
            None if !is_kept => columns.push((column, field)),
            _ => return Err(xml.lacking(if is_kept { "update" } else { "name" })),
        }
    }
    // Kettle inserts only the values.
    if mode == "upsert" && repeated < names.len() {
        return Err(flow.xml.lacking("lookup/key/field"));
    }
    write(flow, columns, json!({ "mode": mode, "keys": names }))
}

pub fn upsert(flow: &mut Flow) -> Converted<()> {
    by_key(flow, "upsert")
}

pub fn update(flow: &mut Flow) -> Converted<()> {
    flow.xml.ignore("skip_lookup");
    by_key(flow, "update")
}

pub fn delete(flow: &mut Flow) -> Converted<()> {
    by_key(flow, "delete")
}

pub fn lookup(flow: &mut Flow) -> Converted<()> {
    let own = flow.xml;
    own.ignore("cache|cache_load_all|cache_size");
    let (keys, mut columns) = (
        Map::from_iter(keys(flow)?.into_iter().map(|(column, field)| (escaped(column), escaped(&field.name).into()))),
        Vec::new(),
    );
    for xml in own.all("lookup/value") {
        let (column, kind) = (xml.needed("name")?, Kind::of(xml, "type")?);
        columns.push((column, Field::new(xml.needed("rename|name")?, kind)));
    }
    let (before, order) = (flow.rows.all()?, Some(own.text("lookup/orderby")).filter(|order| !order.is_empty()));
    let (missing, is_strict) =
        (own.flag("lookup/eat_row_on_failure").then_some("drop"), own.flag("lookup/fail_on_multiple"));
    let settings = json!({
        "type": "table-lookup", "connection": connection(flow)?, "table": table(own)?, "keys": keys, "columns": Vec::from_iter(columns.iter().map(|(column, _)| escaped(column))),
        "missing": missing, "order-by": order.filter(|_| !is_strict).map(escaped),
    });
    flow.add(settings);
    columns.into_iter().for_each(|(_, field)| flow.rows.set(field.named(&flow.rows.free(&field.name))));
    flow.add(
        json!({ "type": "select", "names": Vec::from_iter(flow.rows.fields.iter().map(|field| escaped(&field.name))) }),
    );
    let known =
        Vec::from_iter(flow.rows.fields[before.len()..].iter().filter(|field| field.kind != Kind::Unknown).cloned());
    flow.add(json!({ "type": "select", "cast": typed(&known, |field| field.kind) }));
    Ok(())
}
