//! The plugins that make rows up, and that print them.

use serde_json::{Value, json};

use super::columns::Column;
use super::{Dialect, Part};
use crate::formulas::literal;
use crate::options::{self, Converted};

const NUMBER: &str = "row";

/// DataX's `least, most`, both included.
fn within(range: &str, column: &Column) -> Option<String> {
    let (least, most) = range.split_once(',')?;
    let [least, most] = [least, most].map(str::trim);
    let between = |least: &str, most: &str| format!("({least} + floor(rand() * ({most} - {least} + 1)))");
    if column.kind == "date" {
        let [least, most] = [least, most].map(|time| format!("unix_timestamp({})", literal(time)));
        return Some(format!("cast(timestamp_seconds({}) as timestamp)", between(&least, &most)));
    }
    let (low, high) = (least.parse::<u32>().ok()?, most.parse::<u32>().ok().filter(|high| *high > 0)?);
    Some(match column.field_type().ok()?.as_str() {
        "bigint" | "int" => format!("bigint{}", between(least, most)),
        "double" => format!("{low} + rand() * ({high} - {low})"),
        // The odds of false and of true.
        "boolean" => format!("rand() * ({low} + {high}) >= {low}"),
        "string" => format!("left(repeat(md5(uuid()), {}), {})", high / 32 + 1, between(least, most)),
        _ => return None,
    })
}

fn random(column: &Column) -> Converted<String> {
    if let Some(range) = &column.range {
        return within(range, column).ok_or_else(|| options::lacking("random", &range.as_str().into()));
    }
    Ok(match column.field_type()?.as_str() {
        _ if column.kind == "id" => format!("(`{NUMBER}`)"),
        "string" => "left(uuid(), 8)".to_owned(),
        "binary" => "unhex(left(uuid(), 8))".to_owned(),
        "boolean" => "rand() < 0.5".to_owned(),
        "date" => "date_sub(current_date(), cast(rand() * 10000 as int))".to_owned(),
        "timestamp" => {
            "cast(timestamp_seconds(unix_timestamp() - cast(rand() * 1e9 as bigint)) as timestamp)".to_owned()
        }
        kind => format!("cast(rand() * 9 as {kind})"),
    })
}

pub fn reader(part: &mut Part) -> Converted<()> {
    let options = part.options;
    let counts = options
        .texts("sliceRecordCount")
        .into_iter()
        .map(|count| count.trim().parse::<u64>().ok().filter(|count| *count > 0));
    let copies = if part.dialect == Dialect::DataX { part.channels } else { 1 };
    // Without a count it never ends, and so would never commit.
    let count =
        counts.reduce(|sum, count| sum?.checked_add(count?)).flatten().and_then(|count| count.checked_mul(copies));
    let count = count.ok_or_else(|| options::lacking("sliceRecordCount", options.get("sliceRecordCount")))?;
    if let Some(rate) = options.number("permitsPerSecond")?.filter(|rate| *rate >= 1.0) {
        part.draft.controls.insert("speed".to_owned(), json!({ "rows-per-second": rate as u64 }));
    }
    part.draft.input(json!({ "type": "generate-rows", "count": count, "field": NUMBER }));
    part.arrange(&Column::all(options.get("column"))?, |_, column| random(column), |_| Ok(Value::Null))
}

pub fn writer(part: &mut Part) -> Converted<()> {
    part.options.ignore("column|encoding|fieldDelimiter|visible");
    let is_silent = part.options.word("print") == "false";
    part.draft.then("writer", json!({ "type": "log-rows", "limit": is_silent.then_some(0) }));
    Ok(())
}
