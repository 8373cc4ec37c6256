//! Delimited text.

use serde_json::json;

use crate::kettle::fields::sources::{declared, typed};
use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind, literal, trimmed, varying};
use crate::kettle::xml::Xml;
use crate::options::Converted;

fn given(xml: Xml, path: &str) -> Option<String> {
    Some(varying(xml.text(path))).filter(|text| !text.is_empty())
}

/// Kettle writes a character by its code, as in `$[01]`.
fn delimiter(xml: Xml) -> Converted<String> {
    let text = varying(xml.needed("separator")?).replace('\\', "\\u005c");
    match text.strip_prefix("$[").and_then(|rest| rest.strip_suffix(']')) {
        Some(code) if code.len() == 2 && code.chars().all(|digit| digit.is_ascii_hexdigit()) => {
            Ok(format!("\\u00{code}"))
        }
        _ if text.contains("$[") => Err(xml.lacking("separator")),
        _ => Ok(text),
    }
}

fn path(text: &str) -> String {
    varying(text.strip_prefix("file://").unwrap_or(text))
}

/// Its fields are the file's columns by position, whatever the header says.
pub fn csv_input(flow: &mut Flow) -> Converted<()> {
    let (own, columns) = (flow.xml, flow.xml.all("fields/field"));
    own.ignore("buffer_size|lazy_conversion|add_filename_result|parallel|newline_possible|format");
    let fields = columns.iter().copied().map(declared).collect::<Converted<Vec<_>>>()?;
    let types = typed(&fields, |_| Kind::Text);
    if types.is_empty() || types.len() < fields.len() {
        return Err(own.lacking("fields"));
    }
    let settings = json!({
        "type": "csv-input", "path": path(own.needed("filename")?), "delimiter": delimiter(own)?, "quote": varying(own.text("enclosure")), "encoding": given(own, "encoding"),
        "header": false, "skip-lines": u8::from(own.flag("header")), "infer": false, "null-text": "", "keep-empty-rows": true,
    });
    flow.start(settings, Some(fields.clone()))?;
    flow.add(json!({ "type": "select", "names": Vec::from_iter(types.keys()), "drop-unnamed": true }));
    for (field, xml) in fields.into_iter().zip(columns) {
        let formula = field.parsed(&trimmed(field.quoted(), xml, "trim_type")?)?;
        if formula != field.quoted() {
            flow.set(field, formula);
        }
    }
    Ok(())
}

/// To the field's length, to which only text is cut.
fn padded(text: String, field: &Field) -> String {
    match field.length {
        Some(length) if field.kind == Kind::Text => format!("rpad({text}, {length})"),
        Some(length) => format!("if(length({text}) < {length}, rpad({text}, {length}), {text})"),
        None => text,
    }
}

pub fn text_output(flow: &mut Flow) -> Converted<()> {
    let (own, passed) = (flow.xml, flow.rows.clone());
    own.ignore("create_parent_folder|fileNameField|file/add_to_result_filenames|file/do_not_open_new_file_init|file/date_time_format|enclosure_fix_disabled");
    let odd = [
        ("enclosure", own.text("enclosure") != "\""),
        ("file/splitevery", own.number("file/splitevery")?.is_some_and(|rows| rows > 0)),
        ("format", !["dos", "unix"].contains(&own.word("format").as_str())),
    ];
    if let Some((path, _)) = odd.into_iter().find(|(_, is_odd)| *is_odd) {
        return Err(own.lacking(path));
    }
    let (listed, mut texts) = (own.all("fields/field"), Vec::new());
    if listed.is_empty() {
        for field in passed.all()? {
            texts.push((
                Field::new(&field.name, Kind::Text),
                if field.kind == Kind::Text { padded(field.text()?, &field) } else { field.text()? },
            ));
        }
    }
    for xml in listed {
        let (form, field) = (Field::declared("", xml)?, flow.field(xml, "name")?);
        let field = Field { kind: field.kind.or(form.kind), mask: field.mask, ..form.named(&field.name) }.styled(&form);
        let mut text = trimmed(field.text()?, xml, "trim_type")?;
        text = padded(text, &field);
        let instead = xml.text("nullif");
        texts.push((
            Field::new(&field.name, Kind::Text),
            if instead.is_empty() {
                text
            } else {
                format!("if({} is null, {}, {text})", field.value(), literal(instead))
            },
        ));
    }
    flow.project(texts);
    let name = path(own.needed("file/name")?)
        + &given(own, "file/extention").map(|ending| format!(".{ending}")).unwrap_or_default();
    let settings = json!({
        "type": "csv-output", "path": name, "delimiter": delimiter(own)?, "encoding": given(own, "encoding"), "header": own.flag("header"), "quote-blanks": false,
        "crlf": own.word("format") == "dos",
    });
    flow.end(passed, settings);
    Ok(())
}
