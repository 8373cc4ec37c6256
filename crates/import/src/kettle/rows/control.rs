//! The steps that speak to the log or the job, or that hold up or stop the run.

use samovar_model::template::escaped;
use samovar_model::{Problem, secrets};
use serde_json::{Map, json};

use super::drawing::{DOWNSTREAM, Drawing, UPSTREAM};
use super::{codes, groups};
use crate::kettle::KettleStep;
use crate::kettle::flow::Flow;
use crate::kettle::values::{given, varying};
use crate::kettle::xml::Xml;
use crate::options::Converted;

/// Our steps that only work on rows.
#[rustfmt::skip]
const SELF_CONTAINED: [&str; 23] = [
    "rows", "generate-rows", "formula", "select", "script", "sequence", "filter", "sort", "group", "sql", "join", "union",
    "unique", "unpivot", "split-rows", "repeat-rows", "ancestors", "compare", "sample", "if-empty", "delay", "log-rows", "abort",
];

/// A number, or the text that gives it by a variable.
fn count(xml: Xml, path: &str) -> serde_json::Value {
    xml.number(path).map_or_else(|_| json!(varying(xml.text(path))), |count| json!(count.unwrap_or(0).max(0)))
}

/// With no input it gives no row.
pub fn dummy(flow: &mut Flow) -> Converted<()> {
    if flow.inputs.is_empty() { flow.start_seeded(0.into()) } else { flow.merge() }
}

pub fn log(flow: &mut Flow) -> Converted<()> {
    let (xml, fields) = (flow.xml, flow.fields("fields/field/name"));
    xml.ignore("displayHeader|limitRowsNumber");
    let limit = xml.flag("limitRows").then(|| count(xml, "limitRowsNumber"));
    let (level, limit) = match xml.word("loglevel").trim_start_matches("log_level_") {
        "nothing" => (None, Some(json!(0))),
        "error" => (Some("error"), limit),
        "detailed" | "debug" | "rowlevel" => (Some("debug"), limit),
        _ => (None, limit),
    };
    let (fields, message) = (Vec::from_iter(fields.iter().map(|field| escaped(&field.name))), given(xml, "logmessage"));
    flow.add(json!({ "type": "log-rows", "fields": fields, "message": message, "level": level, "limit": limit }));
    Ok(())
}

pub fn result(flow: &mut Flow) -> Converted<()> {
    flow.end(flow.rows.clone(), json!({ "type": "result-output" }));
    Ok(())
}

/// The defaults count only if there is no row.
pub fn variables(flow: &mut Flow) -> Converted<()> {
    let (mut variables, mut defaults, is_formatted) = (Map::new(), Map::new(), flow.xml.flag("use_formatting"));
    for xml in flow.xml.all("fields/field") {
        xml.ignore("variable_type");
        let (field, name) = (flow.field(xml, "field_name")?, escaped(xml.needed("variable_name")?));
        // A password becomes a parameter.
        let kept = |value: String| {
            if secrets::is_secret(&name) && !value.starts_with("${") { format!("${{{name}}}") } else { value }
        };
        defaults.extend(given(xml, "default_value").map(|value| (name.clone(), kept(value).into())));
        variables.insert(name, if is_formatted { field.text()? } else { field.bare_text()? }.into());
    }
    if !variables.is_empty() {
        let settings =
            json!({ "type": "set-variables", "variables": variables, "optional": true, "defaults": defaults });
        flow.end(flow.rows.clone(), settings);
    }
    Ok(())
}

/// Kettle can also stop without an error, and leave whatever it has written.
pub fn abort(flow: &mut Flow) -> Converted<()> {
    let xml = flow.xml;
    xml.ignore("always_log_rows");
    match (xml.word("abort_option").as_str(), xml.word("abort_with_error").as_str()) {
        ("", "n") => return Err(xml.lacking("abort_with_error")),
        ("" | "abort_with_error", _) => {}
        _ => return Err(xml.lacking("abort_option")),
    }
    let after = Some(count(xml, "row_threshold")).filter(|count| *count != 0);
    flow.add(json!({ "type": "abort", "message": given(xml, "message"), "after": after }));
    Ok(())
}

pub fn delay(flow: &mut Flow) -> Converted<()> {
    let unit =
        Some(flow.xml.word("scaletime")).filter(|unit| ["milliseconds", "minutes", "hours"].contains(&unit.as_str()));
    flow.add(json!({ "type": "delay", "wait": count(flow.xml, "timeout"), "unit": unit }));
    Ok(())
}

pub fn if_empty(flow: &mut Flow) -> Converted<()> {
    flow.add(json!({ "type": "if-empty" }));
    Ok(())
}

/// Fails if a later step could rely on what is written by an earlier one, or by one up to those that are `awaited`.
fn awaits_no_write<'a>(flow: &Flow<'a, '_>, awaited: &[&'a str]) -> Converted<()> {
    let becomes = |step: &Xml| KettleStep::of(*step).map_or("", |known| known.becomes);
    let has_database = |step: &Xml| step.settings().lines().any(|line| line.starts_with("connection:"));
    let is_apart = |step: &Xml| SELF_CONTAINED.contains(&becomes(step)) && !has_database(step);
    let drawing = Drawing::around(flow);
    let (earlier, later) = (drawing.reached(awaited, UPSTREAM), drawing.reached(&[], DOWNSTREAM));
    // Any setting may hold a variable. Files are all published together.
    let setter = earlier.iter().find(|step| becomes(step) == "set-variables");
    let writer = earlier.iter().find(|step| !is_apart(step) && !becomes(step).ends_with("-input"));
    let user = later.iter().find(|step| has_database(step) || !(is_apart(step) || becomes(step).ends_with("-output")));
    match setter.zip(later.iter().find(|step| step.text("name") != drawing.name)).or(writer.zip(user)) {
        Some((earlier, later)) => Err(Problem::new(codes::WAITS_FOR_A_WRITE)
            .arg("earlier", earlier.text("name"))
            .arg("later", later.text("name"))),
        None => Ok(()),
    }
}

pub fn block(flow: &mut Flow) -> Converted<()> {
    flow.xml.ignore("directory|prefix|cache_size|compress");
    awaits_no_write(flow, &[])?;
    if flow.xml.flag("pass_all_rows") {
        // A sort gives no row before it has all.
        let row = flow.number("_row");
        flow.add(json!({ "type": "sort", "by": [row] }));
        flow.drop(&[row]);
    } else {
        groups::keeping(flow, "last-row", &[], Vec::new());
    }
    Ok(())
}

pub fn wait(flow: &mut Flow) -> Converted<()> {
    flow.xml.ignore("steps|transforms");
    flow.notes.push(Problem::new(codes::WAIT_NOT_NEEDED));
    awaits_no_write(flow, &flow.xml.texts("steps/step/name|transforms/transform/name"))
}
