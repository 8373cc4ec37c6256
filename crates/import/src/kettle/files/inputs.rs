//! Delimited text and text of fixed widths. All is read as text, and formulas do the rest.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use samovar_model::template::escaped;
use serde_json::{Map, Value, json};

use super::columns::{Column, columns, limit, parse, repeat};
use super::places::Reader;
use crate::draft::on;
use crate::kettle::fields::sources::typed;
use crate::kettle::flow::Flow;
use crate::kettle::values::{Kind, given, literal, varying};
use crate::kettle::xml::Xml;
use crate::options::Converted;

/// Kettle writes a character by its code, as in `$[01]`.
pub fn delimiter(xml: Xml) -> Converted<String> {
    let text = varying(xml.text("separator"));
    match text.strip_prefix("$[").and_then(|rest| rest.strip_suffix(']')) {
        Some(code) if code.len() == 2 && code.chars().all(|digit| digit.is_ascii_hexdigit()) => {
            Ok(format!("\\u00{code}"))
        }
        _ if text.contains("$[") || (text.contains('\\') && text.len() > 1) => Err(xml.lacking("separator")),
        _ => Ok(text),
    }
}

/// A quote or an escape.
fn mark(xml: Xml, path: &str) -> Converted<String> {
    let text = varying(xml.text(path));
    if text.len() > 1 && !text.contains("${") { Err(xml.lacking(path)) } else { Ok(text) }
}

fn delimited(own: Xml, columns: &[Column]) -> Converted<Value> {
    own.needed("separator")?;
    let fields = Vec::from_iter(columns.iter().map(|(field, _)| field.clone()));
    Ok(json!({
        "type": "text-input", "fields": typed(&fields, |_| Kind::Text), "delimiter": delimiter(own)?, "quote": mark(own, "enclosure")?,
        "encoding": given(own, "encoding"), "long-lines": true,
    }))
}

/// A number for each of the columns, from its `tag`.
fn measures(columns: &[Column], tag: &str, plus: i64) -> Converted<Map<String, Value>> {
    let measure = |(field, xml): &Column| {
        let number = xml.number(tag)?.map(|number| number.saturating_add(plus)).filter(|number| *number > 0);
        Ok((escaped(&field.name), number.ok_or_else(|| xml.lacking(tag))?.into()))
    };
    columns.iter().map(measure).collect()
}

pub fn csv(flow: &mut Flow) -> Converted<()> {
    let own = flow.xml;
    own.ignore("buffer_size|lazy_conversion|add_filename_result|parallel|format|schemaDefinition|filename");
    let is_from_field = !own.text("filename_field").is_empty() && !flow.inputs.is_empty();
    let mut reader = match is_from_field {
        true => Reader::of_field(flow, "filename_field", json!({}))?.without_input(flow),
        false => Reader::of_file(flow)?,
    };
    let columns = columns(flow)?;
    reader.tagged(flow, own.flag("include_filename"), "filename_field", "path");
    reader.tagged(flow, true, "rownum_field", "number");
    let mut settings = delimited(own, &columns)?;
    settings["match-header"] = on(own.flag("header")).into();
    // Kettle would take the next line for the rest of a short one.
    settings["short-lines"] = on(!own.flag("newline_possible")).into();
    settings["keep-empty-lines"] = on(columns.len() == 1).into();
    settings["null-text"] = "".into();
    reader.add(flow, settings);
    columns.iter().try_for_each(|column| parse(flow, column, column.0.quoted()))
}

pub fn fixed(flow: &mut Flow) -> Converted<()> {
    let own = flow.xml;
    own.ignore("line_width|buffer_size|lazy_conversion|parallel|file_type|add_to_result_filenames");
    let (reader, columns) = (Reader::of_file(flow)?, columns(flow)?);
    let widths = measures(&columns, "width", 0)?;
    let line_bytes =
        (!own.flag("line_feed")).then(|| widths.values().filter_map(Value::as_i64).fold(0, i64::saturating_add));
    let settings = json!({
        "type": "text-input", "widths": widths, "in-bytes": true, "line-bytes": line_bytes, "short-lines": true, "encoding": given(own, "encoding"),
        "header-lines": own.flag("header").then_some(1), "trim": false,
    });
    reader.add(flow, settings);
    columns.iter().try_for_each(|column| parse(flow, column, column.0.quoted()))
}

/// As the settings `only`, `skip` and `until`. At a position they ignore case.
fn filters(own: Xml, settings: &mut Value) -> Converted<()> {
    for filter in own.all("filters/filter") {
        let written = filter.text("filter_string");
        let text = match written.strip_prefix("Base64: ") {
            Some(coded) => BASE64_STANDARD.decode(coded.trim()).ok().and_then(|bytes| String::from_utf8(bytes).ok()),
            None => Some(written.to_owned()),
        };
        let text = text.filter(|text| !varying(text).contains("${")).ok_or_else(|| filter.lacking("filter_string"))?;
        let pattern = match filter.number("filter_position")? {
            Some(position @ 0..) => format!("^.{{{position}}}(?i:{})", regex::escape(&text)),
            _ => regex::escape(&text),
        };
        let key = match (filter.flag("filter_is_positive"), filter.flag("filter_is_last_line")) {
            (true, _) if text.is_empty() => return Err(filter.lacking("filter_string")),
            _ if text.is_empty() => continue,
            (true, _) => "only",
            (false, true) => "until",
            (false, false) => "skip",
        };
        settings[key] = settings[key].as_str().map_or(pattern.clone(), |before| format!("{before}|{pattern}")).into();
    }
    Ok(())
}

/// The text of a cell, or what stands for one that is blank or says that it is NULL.
fn or_default((field, xml): &Column) -> String {
    let (cell, null, default) = (field.quoted(), xml.text("nullif|null_string"), xml.text("ifnull|if_null_value"));
    let is_null = match null {
        "" => format!("rtrim({cell}) = ''"),
        null => {
            format!("{cell} = '' or lower(rtrim({cell})) = {}", literal(&null.trim_end_matches(' ').to_lowercase()))
        }
    };
    format!("if({is_null}, {}, {cell})", if default.is_empty() { "null".to_owned() } else { literal(default) })
}

pub fn text(flow: &mut Flow) -> Converted<()> {
    let own = flow.xml;
    own.ignore("format|add_to_result_filenames|enclosure_breaks|nr_wraps|nr_lines_per_page|nr_lines_doc_header|schema_definition");
    own.ignore("accept_field|accept_stepname|accept_transform_name|passing_through_fields");
    own.ignore("bad_line_files_extension|error_line_files_extension|line_number_files_extension|error_line_skipped");
    let is_tolerant = own.flag("error_ignored");
    if !is_tolerant {
        own.ignore("skip_bad_files|file_error_field|file_error_message_field|error_count_field|error_fields_field|error_text_field");
        own.ignore("bad_line_files_destination_directory|error_line_files_destination_directory|line_number_files_destination_directory");
    }
    if !["", "none", "gzip", "zip"].contains(&own.word("compression|file/compression").as_str()) {
        return Err(own.lacking("compression|file/compression"));
    }
    let mut reader = match own.flag("accept_filenames") {
        true if own.flag("passing_through_fields") => Reader::of_field(flow, "accept_field", json!({}))?,
        true => Reader::of_field(flow, "accept_field", json!({}))?.without_input(flow),
        false => Reader::of_list(flow, is_tolerant, false)?,
    };
    let mut columns = columns(flow)?;
    for (field, _) in &mut columns {
        (field.is_lenient, field.language) = (own.word("date_format_lenient") != "n", own.word("date_format_locale"));
    }
    reader.name_and_number(flow, own.flag("rownumByFile"));
    reader.about_file(flow);

    let mut settings = if own.word("file_type|file/type") == "fixed" {
        own.ignore("separator|enclosure|escapechar");
        json!({
            "type": "text-input", "widths": measures(&columns, "length", 0)?, "starts": measures(&columns, "position", 1)?,
            "in-bytes": on(own.word("length") == "bytes"), "encoding": given(own, "encoding"), "long-lines": true, "trim": false,
        })
    } else {
        own.ignore("length|fields/field/position");
        let mut settings = delimited(own, &columns)?;
        settings["escape"] = Some(mark(own, "escapechar")?).filter(|escape| !escape.is_empty()).into();
        settings
    };
    let lines = |flag, tag| own.number(tag).map(|count| own.flag(flag).then(|| count.unwrap_or(1).max(0)));
    let header = lines("header", "nr_headerlines")?.map(|count| count.max(1));
    settings["header-lines"] = header.into();
    settings["footer-lines"] = lines("footer", "nr_footerlines")?.into();
    settings["keep-empty-lines"] = on(!own.flag("noempty")).into();
    settings["short-lines"] = true.into();
    filters(own, &mut settings)?;
    reader.add(flow, settings);

    columns.iter().try_for_each(|column| parse(flow, column, or_default(column)))?;
    if is_tolerant && columns.iter().any(|(field, _)| ![Kind::Text, Kind::Boolean].contains(&field.kind)) {
        // A row that is left out takes no number.
        if !own.flag("error_line_skipped") || own.flag("rownum") {
            return Err(own.lacking("error_ignored"));
        }
        let rows = flow.rows.clone();
        flow.add_after(&[format!("{}.errors", rows.port)], json!({ "type": "log-rows" }));
        flow.rows = rows;
    }
    repeat(flow, &columns);
    limit(flow, header.unwrap_or(0))
}
