//! Text files. Formulas make the text of each field, and the output only joins them.

use samovar_model::Problem;
use samovar_model::template::escaped;
use serde_json::{Value, json};

use super::codes;
use super::inputs::delimiter;
use super::places::path;
use crate::draft::on;
use crate::kettle::flow::Flow;
use crate::kettle::values::{DATE_MASK, Field, Kind, given, literal, trimmed, varying};
use crate::kettle::xml::Xml;
use crate::options::{self, Converted};

struct Written {
    name: String,
    formula: String,
    /// Only those are quoted by force.
    is_text: bool,
}

/// Only text is filled up to its length, and cut to it.
fn padded(text: String, length: Option<i64>) -> String {
    length.map(|length| format!("rpad({text}, {length})")).unwrap_or(text)
}

/// As Java writes the value, whatever its mask.
fn dumped(field: &Field) -> Converted<String> {
    match field.kind {
        Kind::Text => Ok(field.quoted()),
        Kind::Date | Kind::Timestamp | Kind::BigNumber => Err(field.unfit()),
        _ => Ok(format!("string({})", field.quoted())),
    }
}

fn listed(flow: &mut Flow, xml: Xml) -> Converted<Written> {
    let (own, name) = (flow.xml, xml.needed("name")?);
    let (form, incoming) = (Field::declared(name, xml)?, flow.rows.field(name));
    // The type in the list only tells what Kettle found there once.
    let kind = incoming.kind.or(form.kind);
    let Field { point, group, currency, length, precision, .. } = form.clone();
    let rounding = Some(xml.word("roundingType")).filter(|own| !own.is_empty()).unwrap_or(incoming.rounding.clone());
    let field = Field { point, group, currency, length, precision, rounding, ..incoming.styled(&form) };
    // Steps have attributes since version 7.
    let is_old = !own.all("cluster_schema").is_empty() && own.all("attributes").is_empty();
    xml.ignore("trim_type");
    let formula = match kind {
        _ if own.flag("file/fast_dump") => dumped(&Field { kind, ..field.clone() })?,
        Kind::Text | Kind::Unknown => {
            let text = trimmed(field.text()?, xml, "trim_type")?;
            if field.length.is_some() { padded(format!("coalesce({text}, '')"), field.length) } else { text }
        }
        Kind::Integer if is_old && field.pads && field.mask.is_empty() && field.length.is_none() => {
            if flow.notes.is_empty() {
                flow.notes.push(Problem::new(codes::SPACE_FOR_SIGN));
            }
            format!("concat(if({0} < 0, '', ' '), string({0}))", field.quoted())
        }
        _ => field.text()?,
    };
    let formula = match xml.text("nullif|null_string") {
        "" => formula,
        instead => format!("if({} is null, {}, {formula})", field.value(), literal(instead)),
    };
    Ok(Written { name: name.to_owned(), formula, is_text: matches!(kind, Kind::Text | Kind::Unknown) })
}

/// Only the output can tell whether such a field is text, and so is quoted by force.
fn is_left_to_output(own: Xml, field: &Field) -> bool {
    field.kind == Kind::Unknown && field.mask.is_empty() && own.flag("enclosure_forced")
}

fn unlisted(own: Xml, field: &Field) -> Converted<Written> {
    let formula = match field.kind {
        _ if own.flag("file/fast_dump") => dumped(field)?,
        Kind::Text => padded(field.text()?, field.length),
        Kind::Unknown if is_left_to_output(own, field) => field.quoted(),
        _ => field.text()?,
    };
    Ok(Written { name: field.name.clone(), formula, is_text: matches!(field.kind, Kind::Text | Kind::Unknown) })
}

fn extension(own: Xml) -> String {
    given(own, "file/extention|file/extension").map(|text| format!(".{text}")).unwrap_or_default()
}

/// What Kettle puts after the name: the time by a mask, and then the rest.
fn suffixes(own: Xml, is_split: bool) -> Converted<(String, String)> {
    let when = |tag, text| if own.flag(tag) { text } else { "" };
    let usual = [when("file/add_date", "_yyyyMMdd"), when("file/add_time", "_HHmmss")].concat();
    let mask = Some(own.text("file/date_time_format")).filter(|mask| own.flag("file/SpecifyFormat") & !mask.is_empty());
    let extension = match own.word("compression").as_str() {
        "" | "none" => extension(own),
        "gzip" => extension(own) + ".gz",
        "zip" if !own.flag("file/append") => ".zip".to_owned(),
        _ => return Err(own.lacking("compression")),
    };
    let rest = [when("file/split", "_0"), if is_split { "_{n}" } else { "" }, &extension].concat();
    Ok((mask.map_or(usual, str::to_owned), rest))
}

/// Kettle counts the lines of the header and the footer too.
fn rows_per_file(own: Xml) -> Converted<Option<i64>> {
    let Some(lines) = own.number("file/splitevery")?.filter(|lines| *lines > 0) else { return Ok(None) };
    let rows = lines - i64::from(own.flag("header")) - i64::from(own.flag("footer"));
    if rows > 0 { Ok(Some(rows)) } else { Err(own.lacking("file/splitevery")) }
}

/// The settings that say where the rows go, and the formula of each row's file if they have their own.
fn target(flow: &Flow) -> Converted<(Value, Option<String>)> {
    let (own, rows) = (flow.xml, rows_per_file(flow.xml)?);
    let ((mask, rest), is_by_field) = (suffixes(own, rows.is_some())?, own.flag("fileNameInField"));
    // Of several files, Kettle closes only the last with these.
    let odd = [
        ("endedLine", (is_by_field || rows.is_some()) && !own.word("endedLine").is_empty()),
        ("footer", is_by_field && own.flag("footer")),
        ("file/splitevery", is_by_field && rows.is_some()),
    ];
    if let Some((tag, _)) = odd.into_iter().find(|(_, is_odd)| *is_odd) {
        return Err(own.lacking(tag));
    } else if !is_by_field {
        let time = if mask.is_empty() { mask } else { format!("{{now:{mask}}}") };
        let name = [path(own.needed("file/name")?)?, time, rest].concat();
        return Ok((json!({ "path": name, "rows-per-file": rows }), None));
    }
    let mut parts = vec![flow.field(own, "fileNameField")?.as_text()?];
    parts.extend((!mask.is_empty()).then(|| format!("date_format(now(), {})", literal(&mask))));
    parts.extend((!rest.is_empty()).then(|| crate::formulas::literal(&rest)));
    Ok((json!({ "path": ".", "any-folder": true }), Some(parts.join(" || "))))
}

pub fn text(flow: &mut Flow) -> Converted<()> {
    let (own, passed) = (flow.xml, flow.rows.clone());
    own.ignore("create_parent_folder|fileNameField|file/name|file/add_to_result_filenames|schema_definition");
    let (mut settings, file) = target(flow)?;
    let fields = own.all("fields/field");
    let written = match fields.is_empty() {
        true => passed.fields.iter().map(|field| unlisted(own, field)).collect::<Converted<Vec<_>>>()?,
        false => fields.iter().map(|xml| listed(flow, *xml)).collect::<Converted<_>>()?,
    };
    let as_text = |written: &Written| (Field::new(&written.name, Kind::Text), written.formula.clone());
    let mut texts = Vec::from_iter(written.iter().map(as_text));
    let file_field = passed.free("_file");
    let file = file.map(|formula| (Field::new(&file_field, Kind::Text), formula));
    settings["file-field"] = file.as_ref().map(|_| file_field).into();
    let names = if passed.is_known || !fields.is_empty() {
        texts.extend(file);
        flow.project(texts);
        Vec::from_iter(flow.rows.fields.iter().map(|field| field.name.clone()))
    } else {
        file.into_iter().chain(texts).for_each(|(field, formula)| flow.set(field, formula));
        Vec::from_iter(written.iter().map(|written| written.name.clone()))
    };
    if fields.is_empty() && (!passed.is_known || passed.fields.iter().any(|field| is_left_to_output(own, field))) {
        flow.notes.push(Problem::new(codes::WRITTEN_BY_TYPE));
        if !own.flag("file/fast_dump") {
            (settings["time-mask"], settings["true-text"], settings["false-text"]) =
                (DATE_MASK.into(), "Y".into(), "N".into());
        }
    }
    let (has_header, has_footer) = (own.flag("header"), own.flag("footer"));
    let twice = written.iter().zip(&names).find(|(written, name)| written.name != **name);
    if let Some((written, _)) = twice.filter(|_| has_header || has_footer) {
        return Err(options::lacking("name", &written.name.as_str().into()));
    }

    let (quote, is_padded) = (varying(own.text("enclosure")), own.flag("file/pad"));
    let is_forced = own.flag("enclosure_forced") && !quote.is_empty();
    if is_forced && is_padded && has_header {
        return Err(own.lacking("file/pad"));
    }
    let quotes_text = is_forced && !is_padded;
    let quotes_at_need = own.word("enclosure_fix_disabled") == "n";
    let unquoted = written.iter().zip(&names).filter(|(written, _)| quotes_text && !written.is_text);
    let ending = given(own, "endedLine").filter(|line| !line.trim().is_empty());
    let layout = json!({
        "type": "text-output", "zipped-suffix": (own.word("compression") == "zip").then(|| extension(own)),
        "append": on(own.flag("file/append")), "delimiter": delimiter(own)?, "quote": if quotes_text || quotes_at_need { quote } else { String::new() },
        "quote-text": on(quotes_text), "unquoted": Vec::from_iter(unquoted.map(|(_, name)| escaped(name))), "header": has_header, "footer": on(has_footer),
        "no-rows": if own.flag("file/do_not_open_new_file_init") && ending.is_none() { "no-file" } else { "bare" }, "ending": ending, "encoding": given(own, "encoding"),
        "line-end": match own.word("format").as_str() { "dos" => "crlf", "cr" => "cr", "none" => "none", _ => "lf" },
    });
    settings.as_object_mut().into_iter().zip(layout.as_object()).for_each(|(all, more)| all.extend(more.clone()));
    flow.end(passed, settings);
    Ok(())
}
