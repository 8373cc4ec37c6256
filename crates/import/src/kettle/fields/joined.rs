//! The steps that make one value of the texts of several fields.

use super::is_hop;
use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind, literal, template, trimmed};
use crate::kettle::xml::Xml;
use crate::options::Converted;

/// As Kettle writes a field to a text file: text is cut or padded to its length, and enclosed where it must be.
fn as_in_a_file(own: Xml, field: &Field, mut text: String) -> String {
    let [separator, quote] = ["separator", "enclosure"].map(|path| template(own.text(path)));
    let plain = text.clone();
    if let Some(length) = field.length {
        text = format!("rpad({text}, {length})");
    }
    if !own.text("enclosure").is_empty() {
        let enclosed = format!("concat({quote}, replace({text}, {quote}, concat({quote}, {quote})), {quote})");
        let marks = [&quote, &separator].into_iter().filter(|mark| *mark != "''");
        let has_mark = Vec::from_iter(marks.map(|mark| format!("contains({text}, {mark})"))).join(" or ");
        if own.flag("enclosure_forced") {
            text = enclosed;
        } else if !own.flag("enclosure_fix_disabled") {
            text = format!("if({has_mark}, {enclosed}, {text})");
        }
    }
    match field.kind {
        Kind::Text => text,
        Kind::Unknown if text != plain => {
            format!(
                "if_text({}, {}, {plain})",
                field.quoted(),
                as_in_a_file(own, &field.of_kind(Kind::Text), field.value())
            )
        }
        _ => plain,
    }
}

pub fn concat(flow: &mut Flow) -> Converted<()> {
    let (own, listed, is_hop) = (flow.xml, flow.xml.all("fields/field"), is_hop(flow));
    own.ignore("format|encoding|create_parent_folder|fileNameField|enclosure|enclosure_forced|enclosure_fix_disabled");
    own.ignore(
        "file/name|file/extention|file/add_to_result_filenames|file/do_not_open_new_file_init|file/date_time_format",
    );
    if own.number("file/splitevery")?.is_some_and(|rows| rows > 0) {
        return Err(own.lacking("file/splitevery"));
    }
    let is_bare = is_hop || own.flag("file/fast_dump");
    let mut parts = Vec::new();
    if listed.is_empty() {
        for field in flow.rows.all()? {
            parts.push((field.text()?, field, ""));
        }
    }
    for xml in listed {
        let (form, mut field) = (Field::declared("", xml)?, flow.field(xml, "name")?);
        if !is_bare {
            field = Field { length: form.length, precision: form.precision, ..field.styled(&form) };
        }
        parts.push((trimmed(field.text()?, xml, "trim_type")?, field, xml.text("nullif")));
    }
    let (skips_empty, is_enclosed) = (own.flag("skip_value_empty"), own.flag("force_enclosure"));
    let texts = parts.iter().map(|(text, field, instead)| {
        let text = if is_bare { text.clone() } else { as_in_a_file(own, field, text.clone()) };
        let text = format!("coalesce({text}, {})", literal(instead));
        let text = if skips_empty { format!("nullif({text}, '')") } else { text };
        if is_enclosed { format!("concat({0}, {text}, {0})", literal(own.text("enclosure"))) } else { text }
    });
    let formula = format!("concat_ws({}, {})", template(own.text("separator")), Vec::from_iter(texts).join(", "));
    let length = own.number("ConcatFields/targetFieldLength")?.filter(|length| *length > 0);
    let (name, mut removed) = (own.needed("ConcatFields/targetFieldName")?, Vec::new());
    if own.flag("ConcatFields/removeSelectedFields") {
        removed.extend(parts.into_iter().map(|(_, field, _)| field.name));
    }
    let target = Field { length, ..Field::new(&flow.rows.free(name), Kind::Text) };
    // A field that is removed leaves its name to the new one.
    let is_heir = removed.iter().any(|old| target.named(name).is(old));
    let made = if is_heir { target.named(&flow.rows.free("_joined")) } else { target.clone() };
    flow.append(made.clone(), formula);
    flow.drop(&removed);
    if is_heir {
        flow.set(target.named(name), made.quoted());
        flow.drop(&[made.name]);
    }
    Ok(())
}

pub fn checksum(flow: &mut Flow) -> Converted<()> {
    let (xml, listed) = (flow.xml, flow.fields("fields/field/name"));
    let fields = if listed.is_empty() { flow.rows.all()? } else { listed };
    // By the fields' masks, or as Java spells their values.
    let is_masked = match xml.word("evaluationMethod").as_str() {
        "" => !is_hop(flow) && xml.word("oldChecksumBehaviour") != "n",
        method => method == "pentaho_strings",
    };
    xml.ignore("oldChecksumBehaviour");
    let text = |field: &Field| match field.kind {
        _ if is_masked => Ok(format!("coalesce({}, 'null')", field.text_of(&field.quoted())?)),
        Kind::Text => Ok(field.quoted()),
        Kind::Integer | Kind::Number | Kind::Boolean => Ok(format!("string({})", field.quoted())),
        _ => Err(field.unfit()),
    };
    let texts = fields.iter().map(text).collect::<Converted<Vec<_>>>()?.join(", ");
    let mut joined = format!("concat_ws({}, {texts})", template(xml.text("fieldSeparatorString")));
    if !is_masked {
        joined = format!("if(coalesce({texts}) is null, null, {joined})");
    }
    let (method, form, is_mangled) = (xml.word("checksumtype"), xml.word("resultType"), xml.flag("compatibilityMode"));
    let digits = match method.as_str() {
        "crc32" | "adler32" => format!("{method}({joined})"),
        "md5" => format!("md5({joined})"),
        "sha-1" => format!("sha1({joined})"),
        "sha-256" | "sha-384" | "sha-512" => format!("sha2({joined}, {})", &method[4..]),
        _ => return Err(xml.lacking("checksumtype")),
    };
    let (kind, formula) = match form.as_str() {
        _ if method.ends_with("32") => (Kind::Integer, digits),
        "hexadecimal" if is_mangled => return Err(xml.lacking("compatibilityMode")),
        "hexadecimal" => (Kind::Text, digits),
        "binary" => (Kind::Binary, format!("unhex({digits})")),
        _ => (Kind::Text, format!("array_join(bytes(unhex({digits})), '-')")),
    };
    flow.append(Field::new(xml.needed("resultfieldName")?, kind), formula);
    Ok(())
}
