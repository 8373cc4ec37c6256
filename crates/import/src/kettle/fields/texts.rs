//! The steps that work on text.

use super::sources::declared;
use crate::kettle::flow::Flow;
use crate::kettle::values::{literal, template, trimmed};
use crate::options::Converted;

pub fn replace(flow: &mut Flow) -> Converted<()> {
    for xml in flow.xml.all("fields/field") {
        let (field, sought, by) =
            (flow.field(xml, "in_stream_name")?, xml.needed("replace_string")?, xml.text("replace_by_string"));
        let (by, is_pattern) = (if xml.flag("set_empty_string") { "" } else { by }, xml.flag("use_regex"));
        // Here classes are only ASCII's and letter case is Unicode's. In Java one option decides both.
        let has_cases = sought.chars().any(|sign| !sign.is_ascii() && (sign.is_lowercase() || sign.is_uppercase()));
        let differs = if xml.flag("is_unicode") {
            is_pattern && sought.contains('\\')
        } else {
            has_cases && !xml.flag("case_sensitive")
        };
        if differs || template(sought) != literal(sought) {
            return Err(xml.lacking("replace_string"));
        }
        let pattern = if is_pattern { sought.to_owned() } else { regex::escape(sought) };
        let pattern = literal(&if xml.flag("case_sensitive") { pattern } else { format!("(?i){pattern}") });
        // Releases differ in whether `$` and a backslash are then plain text.
        if !is_pattern && by.replace("${", "").contains(['$', '\\']) {
            return Err(xml.lacking("replace_by_string"));
        }
        let is_escaped = !is_pattern && template(by) != literal(by);
        let by = if is_escaped {
            format!(r"replace(replace({}, '\\', '\\\\'), '$', '\\$')", template(by))
        } else {
            template(by)
        };
        flow.put(&field, xml.text("out_stream_name"), format!("regexp_replace({}, {pattern}, {by})", field.as_text()?));
    }
    Ok(())
}

pub fn cut(flow: &mut Flow) -> Converted<()> {
    for xml in flow.xml.all("fields/field") {
        let (field, from, to) = (
            flow.field(xml, "in_stream_name")?,
            xml.number("cut_from")?.unwrap_or(0),
            xml.number("cut_to")?.unwrap_or(0),
        );
        if from < 0 || to < from || to > i64::from(i32::MAX - 1) {
            return Err(xml.lacking("cut_to"));
        }
        flow.put(
            &field,
            xml.text("out_stream_name"),
            format!("substr({}, {}, {})", field.as_text()?, from + 1, to - from),
        );
    }
    Ok(())
}

pub fn operations(flow: &mut Flow) -> Converted<()> {
    for xml in flow.xml.all("fields/field") {
        let field = flow.field(xml, "in_stream_name")?;
        let mut text = trimmed(field.as_text()?, xml, "trim_type")?;
        let (filler, width) = (xml.text("pad_char"), xml.text("pad_len").trim().parse::<u16>());
        for path in ["lower_upper", "padding_type", "digits", "remove_special_characters"] {
            let without = |signs: &str| format!("translate({text}, {}, '')", literal(signs));
            text = match (xml.word(path).as_str(), &width) {
                ("" | "none", _) => continue,
                (case @ ("lower" | "upper"), _) => format!("{case}({text})"),
                (side @ ("left" | "right"), Ok(width)) if filler.chars().count() == 1 => {
                    format!(
                        "if(length({text}) < {width}, {}pad({text}, {width}, {}), {text})",
                        &side[..1],
                        literal(filler)
                    )
                }
                ("digits_only", _) => format!("regexp_replace({text}, '\\\\D', '')"),
                ("remove_digits", _) => format!("regexp_replace({text}, '\\\\d', '')"),
                ("cr", _) => without("\r"),
                ("lf", _) => without("\n"),
                ("crlf", _) => without("\r\n"),
                ("tab", _) => without("\t"),
                ("espace", _) => without(" "),
                _ => return Err(xml.lacking(path)),
            };
        }
        flow.put(&field, xml.text("out_stream_name"), text);
    }
    Ok(())
}

/// The parts take the place of the whole.
pub fn split(flow: &mut Flow) -> Converted<()> {
    let (whole, delimiter) = (flow.field(flow.xml, "splitfield")?, flow.xml.needed("delimiter")?);
    let mut parts = Vec::new();
    for (place, xml) in flow.xml.all("fields/field").into_iter().enumerate() {
        let (field, part) =
            (declared(xml)?, format!("split_part({}, {}, {})", whole.as_text()?, template(delimiter), place + 1));
        let formula = field.parsed(&format!("nullif({}, '')", trimmed(part, xml, "trimtype")?))?;
        parts.push((field, formula));
    }
    let kept = flow.rows.all()?.into_iter().flat_map(|field| {
        if field.is(&whole.name) { std::mem::take(&mut parts) } else { vec![(field.clone(), field.quoted())] }
    });
    flow.project(kept.collect());
    Ok(())
}
