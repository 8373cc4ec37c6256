//! The steps that make rows without reading any.

use samovar_model::template::escaped;
use serde_json::{Map, Value, json};

use super::edits;
use crate::kettle::flow::{Flow, Rows};
use crate::kettle::values::{Field, Kind, quoted, template, trimmed, varying};
use crate::kettle::xml::Xml;
use crate::options::Converted;

pub fn declared(xml: Xml) -> Converted<Field> {
    Field::declared(xml.needed("name")?, xml).map(|field| Field { kind: field.kind.or(Kind::Text), ..field })
}

/// `fields` as a setting, each of the type that `kind` gives it.
pub fn typed(fields: &[Field], kind: impl Fn(&Field) -> Kind) -> Map<String, Value> {
    fields.iter().map(|field| (escaped(&field.name), kind(field).name().into())).collect()
}

/// Goes on with the step's inputs, or with one row if it has none.
pub fn any_rows(flow: &mut Flow) -> Converted<()> {
    if flow.inputs.is_empty() { flow.start_seeded(1.into()) } else { flow.merge() }
}

pub fn grid(flow: &mut Flow) -> Converted<()> {
    let (columns, lines) = (flow.xml.all("fields/field"), flow.xml.all("data/line"));
    if columns.is_empty() {
        return flow.start_seeded(lines.len().into());
    }
    let mut named = Rows::default();
    for xml in &columns {
        let field = declared(*xml)?;
        named.set(field.named(&named.free(&field.name)));
    }
    let fields = named.fields;
    let forms = Vec::from_iter(
        columns
            .iter()
            .zip(&fields)
            .map(|(xml, field)| (xml.flag("set_empty_string"), xml.text("field_null_if"), field.kind)),
    );
    let row = |line: Xml| {
        let mut items = line.texts("item").into_iter();
        let cell = |(is_blank, null_text, kind): &(bool, &str, Kind)| match items.next().unwrap_or_default() {
            _ if *is_blank => json!(""),
            text if text.is_empty() || text == *null_text => Value::Null,
            text => escaped(if *kind == Kind::Text { text } else { text.trim() }).into(),
        };
        Vec::from_iter(forms.iter().map(cell))
    };
    let (types, rows) = (
        typed(&fields, |field| if field.is_plain() { field.kind } else { Kind::Text }),
        Vec::from_iter(lines.into_iter().map(row)),
    );
    flow.start(json!({ "type": "rows", "fields": types, "rows": rows }), Some(fields.clone()))?;
    fields
        .into_iter()
        .filter(|field| !field.is_plain())
        .try_for_each(|field| field.parsed(&quoted(&field.name)).map(|formula| flow.set(field, formula)))
}

pub fn generator(flow: &mut Flow) -> Converted<()> {
    flow.xml.ignore("interval_in_ms|row_time_field|last_time_field");
    let limit = flow.xml.needed("limit")?;
    flow.start_seeded(limit.trim().parse::<u64>().map_or_else(|_| varying(limit).into(), Value::from))?;
    edits::constants(flow)
}

pub fn variables(flow: &mut Flow) -> Converted<()> {
    any_rows(flow)?;
    for xml in flow.xml.all("fields/field") {
        let field = declared(xml)?;
        let formula = field.parsed(&trimmed(template(xml.text("variable")), xml, "trim_type")?)?;
        flow.append(field, formula);
    }
    Ok(())
}

pub fn random(flow: &mut Flow) -> Converted<()> {
    any_rows(flow)?;
    for xml in flow.xml.all("fields/field") {
        let (kind, length, precision, formula) = match xml.word("type").as_str() {
            "random number" => (Kind::Number, 10, Some(5), "rand()"),
            "random integer" => (Kind::Integer, 10, None, "floor(rand() * 4294967296) - 2147483648"),
            "random string" => (Kind::Text, 13, None, "left(md5(uuid()), 13)"),
            "random uuid" | "random uuid4" => (Kind::Text, 36, None, "uuid()"),
            "random machmacmd5" => (Kind::Text, 100, None, "md5(uuid())"),
            "random machmacsha1" => (Kind::Text, 100, None, "sha1(uuid())"),
            _ => return Err(xml.lacking("type")),
        };
        flow.append(
            Field { length: Some(length), precision, ..Field::new(xml.needed("name")?, kind) },
            formula.to_owned(),
        );
    }
    Ok(())
}

pub fn result(flow: &mut Flow) -> Converted<()> {
    let fields = flow.xml.all("fields/field").into_iter().map(declared).collect::<Converted<Vec<_>>>()?;
    flow.start(
        json!({ "type": "result-input", "fields": typed(&fields, |field| field.kind) }),
        Some(fields).filter(|fields| !fields.is_empty()),
    )
}
