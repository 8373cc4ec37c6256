//! The steps that work on text.

use samovar_model::Problem;
use samovar_model::template::escaped;
use samovar_step::formula::patterns;
use serde_json::{Map, json};

use super::sources::declared;
use super::{codes, is_hop};
use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind, literal, template, trimmed};
use crate::kettle::xml::Xml;
use crate::options::Converted;

fn varies(text: &str) -> bool {
    template(text) != literal(text)
}

/// The pattern at `path` between `around`, as a formula.
fn pattern(xml: Xml, path: &str, [before, after]: [&str; 2], has_variables: bool) -> Converted<String> {
    let whole = format!("{before}{}{after}", xml.text(path));
    if has_variables && varies(&whole) {
        return Ok(template(&whole));
    }
    patterns::compile(&whole).map(|_| literal(&whole)).map_err(|_| xml.lacking(path))
}

/// The formula of a pattern that matches only `text`, between `around`.
fn exactly(text: &str, [before, after]: [&str; 2]) -> String {
    if !varies(text) {
        return literal(&format!("{before}{}{after}", regex::escape(text)));
    }
    let [before, after] = [format!("{before}\\Q"), format!("\\E{after}")].map(|part| literal(&part));
    format!(r"concat({before}, replace({}, '\\E', '\\E\\\\E\\Q'), {after})", template(text))
}

pub fn replace(flow: &mut Flow) -> Converted<()> {
    for xml in flow.xml.all("fields/field") {
        let (field, sought) = (flow.field(xml, "in_stream_name")?, xml.text("replace_string"));
        let (is_pattern, has_case, is_word) =
            (xml.flag("use_regex"), xml.flag("case_sensitive"), xml.flag("whole_word"));
        let (written, source, text) =
            (xml.text("replace_by_string"), xml.text("replace_field_by_string"), field.as_text()?);
        // Here classes are only ASCII's and letter case is Unicode's. In Java one option decides both.
        let has_cases = sought.chars().any(|sign| !sign.is_ascii() && (sign.is_lowercase() || sign.is_uppercase()));
        let differs = if xml.flag("is_unicode") { is_pattern && sought.contains('\\') } else { has_cases && !has_case };
        if differs {
            return Err(xml.lacking("replace_string"));
        }
        let source = Some(flow.rows.field(source)).filter(|_| !xml.flag("set_empty_string") && !source.is_empty());
        let written = if xml.flag("set_empty_string") || source.is_some() { "" } else { written };
        // Kettle's releases differ in whether `$` and a backslash are then plain text.
        if !is_pattern && !is_hop(flow) && written.replace("${", "").replace("$[", "").contains(['$', '\\']) {
            return Err(xml.lacking("replace_by_string"));
        }
        let by = source.as_ref().map_or_else(|| Ok(template(written)), |source| source.text_of(&source.quoted()))?;
        let (flags, edge) = (if has_case { "" } else { "(?i)" }, if is_word { "\\b" } else { "" });
        let sought_between = |open: &str, close: &str| {
            let around = [format!("{flags}{open}{edge}"), format!("{edge}{close}")];
            let around = [around[0].as_str(), around[1].as_str()];
            if is_pattern { pattern(xml, "replace_string", around, true) } else { Ok(exactly(sought, around)) }
        };
        let mut formula = if is_pattern || (source.is_none() && !written.contains(['$', '%', '\\'])) {
            format!("regexp_replace({text}, {}, {by})", sought_between("", "")?)
        } else {
            format!(
                r"regexp_replace({text}, {}, replace(replace({by}, '\\', '\\\\'), '$', '\\$'))",
                sought_between("", "")?
            )
        };
        if source.is_some() {
            // A NULL replaces only the whole.
            formula = format!(
                "coalesce({formula}, if(regexp_like({text}, {}), null, {text}))",
                sought_between("\\A(?:", ")\\z")?
            );
        }
        flow.put(&field, xml.text("out_stream_name"), formula);
    }
    Ok(())
}

/// Places below zero count from the end, the first of them nearer to it.
pub fn cut(flow: &mut Flow) -> Converted<()> {
    for xml in flow.xml.all("fields/field") {
        let place = |path| Converted::Ok(xml.number(path)?.unwrap_or(0).clamp(-1_000_000_000, 1_000_000_000));
        let (field, from, to) = (flow.field(xml, "in_stream_name")?, place("cut_from")?, place("cut_to")?);
        let text = field.as_text()?;
        let formula = match (from, to) {
            (0, ..0) => format!("right({text}, {})", -to),
            (..0, ..0) => format!("left(right({text}, {0}), least(length({text}), {0}) - {1})", -to, -from),
            (0, 0) | (..0, _) | (_, ..0) => text,
            _ => format!("substr({text}, {}, {})", from + 1, (to - from).max(0)),
        };
        flow.put(&field, xml.text("out_stream_name"), formula);
    }
    Ok(())
}

pub fn operations(flow: &mut Flow) -> Converted<()> {
    for xml in flow.xml.all("fields/field") {
        let field = flow.field(xml, "in_stream_name")?;
        let mut text = trimmed(field.as_text()?, xml, "trim_type")?;
        let (filler, width) = (xml.text("pad_char"), xml.text("pad_len").trim());
        let padding = |text: &str| {
            let width = if varies(width) {
                format!("int({})", template(width))
            } else {
                width.parse::<u16>().ok()?.to_string()
            };
            Some(format!("repeat({0}, ceil(({width} - length({text})) / length({0})))", template(filler)))
        };
        for path in ["lower_upper", "padding_type", "init_cap", "mask_xml", "digits", "remove_special_characters"] {
            let without = |signs: &str| format!("translate({text}, {}, '')", literal(signs));
            text = match xml.word(path).as_str() {
                "" | "none" | "no" | "n" => continue,
                case @ ("lower" | "upper") => format!("{case}({text})"),
                "left" if !filler.is_empty() => {
                    padding(&text).map_or(text.clone(), |padding| format!("concat({padding}, {text})"))
                }
                "right" if !filler.is_empty() => {
                    padding(&text).map_or(text.clone(), |padding| format!("concat({text}, {padding})"))
                }
                "yes" | "y" => format!("capitalize({text})"),
                "escapexml" => format!("escape_xml({text})"),
                "cdata" => format!("concat('<![CDATA[', {text}, ']]>')"),
                "escapesql" => format!(r"replace({text}, '\'', '\'\'')"),
                "digits_only" => format!("regexp_replace({text}, '\\\\D', '')"),
                "remove_digits" => format!("regexp_replace({text}, '\\\\d', '')"),
                "cr" => without("\r"),
                "lf" => without("\n"),
                "crlf" => without("\r\n"),
                "tab" => without("\t"),
                "espace" => without(" "),
                _ => return Err(xml.lacking(path)),
            };
        }
        flow.put(&field, xml.text("out_stream_name"), text);
    }
    Ok(())
}

/// A part of a text as the field's value, with what `xml` takes for NULL, and puts in its place.
fn taken(field: &Field, part: String, xml: Xml) -> Converted<String> {
    let mut text = format!("nullif({}, '')", trimmed(part, xml, "trimtype")?);
    let [null_text, instead] = ["nullif", "ifnull"].map(|path| xml.text(path));
    if !instead.is_empty() {
        text = format!("coalesce({text}, {})", literal(instead));
    }
    if !null_text.is_empty() {
        text = format!("if(lower(rtrim({text})) = {}, null, {text})", literal(null_text.to_lowercase().trim_end()));
    }
    field.parsed(&text)
}

/// The parts take the place of the whole.
pub fn split(flow: &mut Flow) -> Converted<()> {
    let own = flow.xml;
    let (mut whole, delimiter, enclosure) =
        (flow.field(own, "splitfield")?, own.needed("delimiter")?, own.text("enclosure"));
    let (is_by_id, keeps_whole) =
        (own.texts("fields/field/id").first().is_some_and(|id| !id.is_empty()), own.flag("keep_split_field"));
    if (is_by_id && !enclosure.is_empty())
        || ((is_by_id || !enclosure.is_empty()) && (varies(delimiter) || varies(enclosure)))
    {
        return Err(own.lacking("enclosure"));
    }
    let mut place = flow
        .rows
        .fields
        .iter()
        .position(|field| field.is(&whole.name))
        .map_or(flow.rows.fields.len(), |place| place + 1);
    if !keeps_whole && own.texts("fields/field/name").iter().any(|name| whole.is(name)) {
        let aside = whole.named(&flow.rows.free("_whole"));
        flow.add(json!({ "type": "select", "rename": { escaped(&whole.name): aside.name } }));
        flow.rows.fields.iter_mut().filter(|field| field.is(&whole.name)).for_each(|field| *field = aside.clone());
        whole = aside;
    }
    let (text, mut formulas, mut rows) = (whole.as_text()?, Map::new(), flow.rows.clone());
    let [mark, quote] = [delimiter, enclosure].map(regex::escape);
    for (index, xml) in own.all("fields/field").into_iter().enumerate() {
        let (field, id, group) = (declared(xml)?, regex::escape(xml.text("id")), 1 + u8::from(xml.flag("idrem")));
        let part = if is_by_id {
            format!(
                "regexp_extract({text}, {}, {group})",
                literal(&format!("(?s)(?:\\A|{mark})({id}(.*?))(?:{mark}|\\z)"))
            )
        } else if enclosure.is_empty() {
            format!("split_part({text}, {}, {})", template(delimiter), index + 1)
        } else {
            let part = literal(&format!("(?s)({quote}.*?{quote}|.*?){mark}"));
            format!("regexp_extract_all(concat({text}, {}), {part})[{index}]", literal(delimiter))
        };
        let field = field.named(&rows.free(&field.name));
        formulas.insert(escaped(&field.name), taken(&field, part, xml)?.into());
        rows.fields.insert(place, field);
        place += 1;
    }
    flow.add(json!({ "type": "formula", "fields": formulas, "after": escaped(&whole.name) }));
    rows.fields[place - formulas.len()..place].iter().for_each(|field| flow.keep_apart(&field.name));
    flow.rows.fields = rows.fields;
    flow.drop(&Vec::from_iter((!keeps_whole).then_some(&whole.name)));
    Ok(())
}

/// RegexEval: whether the whole text matches, and a field for each group.
pub fn groups(flow: &mut Flow) -> Converted<()> {
    let own = flow.xml;
    own.ignore("unicode|fields");
    let options = [("caseinsensitive", 'i'), ("comment", 'x'), ("dotall", 's'), ("multiline", 'm')];
    let mut flags = String::from_iter(options.into_iter().filter(|(path, _)| own.flag(path)).map(|(_, flag)| flag));
    flags += if own.flag("unix") { "-R" } else { "" };
    // A comment lasts to the end of its line.
    let close = if own.flag("comment") { "\n)\\z" } else { ")\\z" };
    let pattern = pattern(own, "script", [&format!("\\A(?{flags}:"), close], own.flag("usevar"))?;
    let (matcher, replaces, mut fields) = (flow.field(own, "matcher")?, own.flag("replacefields"), Vec::new());
    let text = matcher.text()?;
    if let Ok(name) = own.needed("resultfieldname") {
        fields.push((Field::new(name, Kind::Boolean), format!("coalesce(regexp_like({text}, {pattern}), false)")));
    }
    let listed = if own.flag("allowcapturegroups") { own.all("fields/field") } else { Vec::new() };
    for (place, xml) in listed.into_iter().enumerate() {
        let (field, mut part) = (declared(xml)?, format!("regexp_extract({text}, {pattern}, {})", place + 1));
        match flow.rows.find(&field.name).or(Some(&matcher).filter(|matcher| matcher.is(&field.name))) {
            Some(old) if replaces => part = format!("coalesce(nullif({part}, ''), {})", old.text()?),
            None if replaces && !flow.rows.is_known => {
                flow.notes.push(Problem::new(codes::FIELD_TAKEN_AS_NEW).arg("name", &field.name))
            }
            _ => {}
        }
        fields.push((field.clone(), taken(&field, part, xml)?));
    }
    // The text itself is replaced last.
    fields.sort_by_key(|(field, _)| replaces && field.is(&matcher.name));
    for (field, formula) in fields {
        if replaces { flow.set(field, formula) } else { flow.append(field, formula) }
    }
    Ok(())
}
