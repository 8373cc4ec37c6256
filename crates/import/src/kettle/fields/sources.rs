//! The steps that make rows without reading any.

use samovar_model::Problem;
use samovar_model::template::escaped;
use serde_json::{Map, Value, json};

use super::{codes, edits};
use crate::kettle::flow::{Flow, Rows};
use crate::kettle::values::{Field, Kind, literal, quoted, template, trimmed, varying};
use crate::kettle::xml::Xml;
use crate::options::Converted;

/// A row needs a field, so rows that have none in Kettle have this one.
pub const SEED: &str = "_empty";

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

/// Ends any step's conversion: the fields that it has made get their origin, and then the seed is not needed.
pub fn drop_seed(flow: &mut Flow) {
    let all = flow.branches.iter_mut().map(|(_, rows)| rows).chain([&mut flow.rows]).flat_map(|rows| &mut rows.fields);
    all.filter(|field| field.origin.is_empty()).for_each(|field| field.origin = flow.xml.text("name").to_owned());
    if flow.rows.fields.len() > 1 && flow.rows.find(SEED).is_some() {
        flow.drop(&[SEED]);
    }
}

fn on_any_rows(flow: &mut Flow, add: fn(&mut Flow) -> Converted<()>) -> Converted<()> {
    if flow.inputs.is_empty() { on_new_rows(flow, 1.into(), add) } else { flow.merge().and_then(|()| add(flow)) }
}

pub fn grid(flow: &mut Flow) -> Converted<()> {
    let (columns, lines) = (flow.xml.all("fields/field"), flow.xml.all("data/line"));
    if columns.is_empty() {
        return on_new_rows(flow, lines.len().into(), |_| Ok(()));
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

/// The formula of a time such as `last month end`. A week starts on Sunday.
fn edge(name: &str) -> Option<String> {
    let is_american = name.ends_with(" us");
    let (period, side) = name.trim_end_matches(" us").rsplit_once(' ')?;
    let (when, unit) = period.split_once(' ').unwrap_or((period, "day"));
    let is_end = ["start", "end"].iter().position(|known| *known == side)? as i64;
    let count = match when {
        "yesterday" | "last" | "prev" => is_end - 1,
        "today" | "this" => is_end,
        "tomorrow" | "next" => is_end + 1,
        _ => return None,
    };
    let first = match unit {
        "day" => "current_date()".to_owned(),
        "week" if is_american => "date_sub(current_date(), dayofweek(current_date()) - 1)".to_owned(),
        "month" | "quarter" | "year" => format!("trunc(current_date(), '{unit}')"),
        _ => return None,
    };
    Some(format!("timestampadd({unit}, {count}, {first}){}", ["", " - interval 1 millisecond"][is_end as usize]))
}

pub fn system(flow: &mut Flow) -> Converted<()> {
    on_any_rows(flow, |flow| {
        let root = flow.servers.root;
        for xml in flow.xml.all("fields/field") {
            let (kind, formula) = match xml.word("type").as_str() {
                "system date (fixed)" | "system date (variable)" => (Kind::Date, "timestamp(now())".to_owned()),
                "transformation name" | "pipeline name" => (Kind::Text, literal(root.text("info/name"))),
                "copy of step" | "copy of transform" => (Kind::Integer, "bigint(0)".to_owned()),
                // Only a log table counts the runs.
                "batch id" if root.text("info/log/trans-log-table/table|info/log/table").is_empty() => {
                    (Kind::Integer, "bigint(0)".to_owned())
                }
                name if let Some(Ok(number)) = name.strip_prefix("command line argument ").map(str::parse::<u8>) => {
                    flow.notes
                        .push(Problem::new(codes::ARGUMENT_IS_PARAMETER).arg("name", format!("argument{number}")));
                    (Kind::Text, format!("'${{argument{number}}}'"))
                }
                name => (Kind::Date, edge(name).ok_or_else(|| xml.lacking("type"))?),
            };
            flow.append(Field::new(xml.needed("name")?, kind), formula);
        }
        Ok(())
    })
}

pub fn random(flow: &mut Flow) -> Converted<()> {
    on_any_rows(flow, |flow| {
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
    })
}

pub fn result(flow: &mut Flow) -> Converted<()> {
    let fields = flow.xml.all("fields/field").into_iter().map(declared).collect::<Converted<Vec<_>>>()?;
    if fields.is_empty() {
        return Err(flow.xml.lacking("fields"));
    }
    flow.start(json!({ "type": "result-input", "fields": typed(&fields, |field| field.kind) }), Some(fields))
}
