//! The steps that make rows without reading any.

use samovar_model::template::escaped;
use serde_json::{Map, Value, json};

use super::edits;
use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind, quoted, template, trimmed, varying};
use crate::kettle::xml::Xml;
use crate::options::Converted;

/// A row needs a field, so rows that have none in Kettle have this one.
const SEED: &str = "_empty";

pub fn declared(xml: Xml) -> Converted<Field> {
    Field::declared(xml.needed("name")?, xml).map(|field| Field { kind: field.kind.or(Kind::Text), ..field })
}

/// `fields` as a setting, each of the type that `kind` gives it.
pub fn typed(fields: &[Field], kind: impl Fn(&Field) -> Kind) -> Map<String, Value> {
    fields.iter().map(|field| (escaped(&field.name), kind(field).name().into())).collect()
}

/// Adds its fields to `count` rows that have none.
fn on_new_rows(flow: &mut Flow, count: Value, add: fn(&mut Flow) -> Converted<()>) -> Converted<()> {
    flow.start(
        json!({ "type": "generate-rows", "count": count, "field": SEED }),
        Some(vec![Field::new(SEED, Kind::Integer)]),
    )?;
    add(flow)
}

pub fn drop_seed(flow: &mut Flow) {
    if flow.rows.fields.len() > 1 && flow.rows.find(SEED).is_some() {
        flow.drop(&[SEED]);
    }
}

fn on_any_rows(flow: &mut Flow, add: fn(&mut Flow) -> Converted<()>) -> Converted<()> {
    if flow.inputs.is_empty() { on_new_rows(flow, 1.into(), add) } else { flow.merge().and_then(|()| add(flow)) }
}

pub fn grid(flow: &mut Flow) -> Converted<()> {
    let columns = flow.xml.all("fields/field");
    let fields = columns.iter().copied().map(declared).collect::<Converted<Vec<_>>>()?;
    let blanks =
        Vec::from_iter(columns.iter().zip(&fields).map(|(xml, field)| (xml.flag("set_empty_string"), field.kind)));
    let row = |line: Xml| {
        let mut items = line.texts("item").into_iter();
        let cell = |(is_blank, kind): &(bool, Kind)| match items.next().unwrap_or_default() {
            _ if *is_blank => json!(""),
            "" => Value::Null,
            text => escaped(if *kind == Kind::Text { text } else { text.trim() }).into(),
        };
        Vec::from_iter(blanks.iter().map(cell))
    };
    let (types, rows) = (
        typed(&fields, |field| if field.is_plain() { field.kind } else { Kind::Text }),
        Vec::from_iter(flow.xml.all("data/line").into_iter().map(row)),
    );
    if types.is_empty() || types.len() < fields.len() {
        return Err(flow.xml.lacking("fields"));
    }
    flow.start(json!({ "type": "rows", "fields": types, "rows": rows }), Some(fields.clone()))?;
    fields
        .into_iter()
        .filter(|field| !field.is_plain())
        .try_for_each(|field| field.parsed(&quoted(&field.name)).map(|formula| flow.set(field, formula)))
}

pub fn generator(flow: &mut Flow) -> Converted<()> {
    flow.xml.ignore("interval_in_ms|row_time_field|last_time_field");
    let limit = flow.xml.needed("limit")?;
    on_new_rows(flow, limit.trim().parse::<u64>().map_or_else(|_| varying(limit).into(), Value::from), edits::constants)
}

pub fn variables(flow: &mut Flow) -> Converted<()> {
    on_any_rows(flow, |flow| {
        for xml in flow.xml.all("fields/field") {
            let field = declared(xml)?;
            let formula = field.parsed(&trimmed(template(xml.text("variable")), xml, "trim_type")?)?;
            flow.append(field, formula);
        }
        Ok(())
    })
}

pub fn system(flow: &mut Flow) -> Converted<()> {
    on_any_rows(flow, |flow| {
        for xml in flow.xml.all("fields/field") {
            let day = |days: i32| format!("date_add(current_date(), {days})");
            let month = |months: i32| format!("add_months(trunc(current_date(), 'MM'), {months})");
            let start = |date: String| format!("cast({date} as timestamp)");
            let before = |date: String| format!("{} - interval 1 millisecond", start(date));
            let formula = match xml.word("type").as_str() {
                "system date (fixed)" | "system date (variable)" => "cast(now() as timestamp)".to_owned(),
                "yesterday start" => start(day(-1)),
                "yesterday end" => before(day(0)),
                "today start" => start(day(0)),
                "today end" => before(day(1)),
                "tomorrow start" => start(day(1)),
                "tomorrow end" => before(day(2)),
                "last month start" => start(month(-1)),
                "last month end" => before(month(0)),
                "this month start" => start(month(0)),
                "this month end" => before(month(1)),
                "next month start" => start(month(1)),
                "next month end" => before(month(2)),
                _ => return Err(xml.lacking("type")),
            };
            flow.append(Field::new(xml.needed("name")?, Kind::Date), formula);
        }
        Ok(())
    })
}

pub fn result(flow: &mut Flow) -> Converted<()> {
    let fields = flow.xml.all("fields/field").into_iter().map(declared).collect::<Converted<Vec<_>>>()?;
    if fields.is_empty() {
        return Err(flow.xml.lacking("fields"));
    }
    flow.start(json!({ "type": "result-input", "fields": typed(&fields, |field| field.kind) }), Some(fields))
}
