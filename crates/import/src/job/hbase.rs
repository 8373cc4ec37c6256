//! The HBase plugins. Both tools store numbers as Java's bytes.

use serde_json::{Map, Value, json};

use super::Part;
use super::columns::Column;
use crate::formulas::{field, literal};
use crate::options::{self, Converted, Options};

const KEY: &str = "rowkey";

/// Its type, and whether its cells hold that as bytes. Times have a form in each tool that Samovar does not write.
fn stored(column: &Column) -> Converted<(String, bool)> {
    match column.field_type()? {
        kind if ["date", "timestamp"].contains(&kind.as_str()) || column.mask.is_some() => {
            Err(options::lacking("type", &column.kind.as_str().into()))
        }
        kind => Ok((kind.clone(), !["string", "binary"].contains(&kind.as_str()))),
    }
}

fn common(part: &mut Part) -> Converted<Value> {
    let options = part.options;
    options.ignore("scanCacheSize|scanBatchSize|walFlag|writeBufferSize");
    if !["", "normal"].contains(&options.word("mode").as_str())
        || !["", "utf-8", "utf8"].contains(&options.word("encoding").as_str())
    {
        return Err(options.lacking(if ["", "normal"].contains(&options.word("mode").as_str()) {
            "encoding"
        } else {
            "mode"
        }));
    }
    Ok(json!({ "connection": part.connections.hbase(options.get("hbaseConfig"))?, "table": options.needed("table")? }))
}

pub fn reader(part: &mut Part) -> Converted<()> {
    let (options, mut settings) = (part.options, common(part)?);
    let (columns, range, mut fields, mut as_bytes) =
        (Column::all(options.get("column"))?, Options::of(options.get("range")), Map::new(), Vec::new());
    for column in columns.iter().filter(|column| column.constant.is_none()) {
        let (name, (kind, is_bytes)) = (column.name.clone().ok_or_else(|| options.lacking("column"))?, stored(column)?);
        as_bytes.extend(is_bytes.then(|| name.clone()));
        fields.insert(name, kind.into());
    }
    let [start, stop] = ["startRowkey", "endRowkey"].map(|key| range.text(key).or(options.text(key)));
    if (range.flag("isBinaryRowkey") | options.flag("isBinaryRowkey"))
        && [&start, &stop].into_iter().flatten().any(|key| key.contains("\\x"))
    {
        return Err(options::lacking("isBinaryRowkey", &true.into()));
    }
    range.finish()?;
    for (key, value) in [
        ("type", json!("hbase-input")),
        ("fields", fields.into()),
        ("as-bytes", json!(as_bytes)),
        ("start", json!(start)),
        ("stop", json!(stop)),
    ] {
        settings[key] = value;
    }
    part.draft.input(settings);
    part.arrange(&columns, |_, column| Ok(field(column.name.as_deref().unwrap_or(KEY))), |_| Ok(Value::Null))
}

/// Of ChunJun's `rowkeyExpress`, with `$(family:qualifier)` and `md5(…)`.
fn expression(text: &str, name_of: &dyn Fn(&str) -> Option<String>) -> Option<String> {
    if let Some(inner) =
        text.strip_prefix("md5(").and_then(|rest| rest.strip_suffix(')')).filter(|inner| !inner.contains("md5("))
    {
        return Some(format!("md5({})", expression(inner, name_of)?));
    }
    let mut pieces = Some(text).filter(|text| !text.contains("md5("))?.split("$(");
    let mut parts = vec![literal(pieces.next()?)];
    for piece in pieces {
        let (name, rest) = piece.split_once(')')?;
        parts.extend([format!("string({})", field(&name_of(name)?)), literal(rest)]);
    }
    parts.retain(|part| part != "''");
    Some(format!("concat({})", parts.join(", ")))
}

pub fn writer(part: &mut Part) -> Converted<()> {
    let (options, mut settings) = (part.options, common(part)?);
    let (columns, keys) = (Column::all(options.get("column"))?, options.get("rowkeyExpress|rowkeyColumn"));
    let parts = if keys.is_array() { Column::all(keys)? } else { Vec::new() };
    let numbered = |index: usize| format!("column{}", index + 1);
    let source = |(place, column): (usize, &Column)| numbered(column.index.unwrap_or(place));
    let width = columns
        .iter()
        .chain(&parts)
        .filter_map(|column| Some(column.index? + 1))
        .chain([columns.len()])
        .max()
        .filter(|width| *width <= 10_000);
    part.draft.then("numbered", json!({ "type": "select", "names": Vec::from_iter((0..width.ok_or_else(|| options.lacking("column"))?).map(numbered)), "drop-unnamed": true }));
    let piece = |column: &Column| match (&column.constant, column.index, column.kind.as_str()) {
        (Some(text), _, "string") => Some(literal(text)),
        (None, Some(index), "string") => Some(format!("string({})", numbered(index))),
        _ => None,
    };
    let key = match keys.as_str() {
        Some(text) => expression(text, &|name| {
            columns.iter().enumerate().find(|(_, column)| column.name.as_deref() == Some(name)).map(source)
        }),
        None => parts
            .iter()
            .map(piece)
            .collect::<Option<Vec<_>>>()
            .filter(|all| !all.is_empty())
            .map(|all| format!("concat({})", all.join(", "))),
    };
    let (mut formulas, mut mapped, mut casts, mut as_bytes) = (Map::new(), Map::new(), Map::new(), Vec::new());
    for (place, column) in columns.iter().enumerate() {
        let name = column
            .name
            .clone()
            .filter(|name| name.contains(':') && column.constant.is_none())
            .ok_or_else(|| options.lacking("column"))?;
        let (kind, is_bytes) = stored(column)?;
        as_bytes.extend(is_bytes.then(|| name.clone()));
        formulas.insert(name.clone(), source((place, column)).into());
        casts.insert(name.clone(), kind.into());
        mapped.insert(name.clone(), name.into());
    }
    if !["", "skip"].contains(&options.word("nullMode").as_str()) {
        return Err(options.lacking("nullMode"));
    }
    part.draft.then("cells", json!({ "type": "formula", "fields": formulas }));
    part.draft.then("typed", json!({ "type": "select", "cast": casts }));
    let key = key.ok_or_else(|| options.lacking("rowkeyExpress|rowkeyColumn"))?;
    for (name, value) in [
        ("type", json!("hbase-output")),
        ("row-key", json!(key)),
        ("columns", mapped.into()),
        ("as-bytes", json!(as_bytes)),
        ("nulls", json!("keep")),
    ] {
        settings[name] = value;
    }
    part.draft.then("writer", settings);
    Ok(())
}
