//! The steps that turn fields into rows, rows into fields, or one row into many.

use indexmap::IndexSet;
use samovar_model::template::escaped;
use serde_json::{Map, json};

use super::groups;
use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind, literal, template, varying};
use crate::kettle::xml::Xml;
use crate::options::Converted;

/// Kettle fills the new fields in the order of its list, whatever their names.
pub fn normalise(flow: &mut Flow) -> Converted<()> {
    let (mut turned, mut labels, mut values) = (Vec::<Field>::new(), Map::new(), Vec::<Field>::new());
    for xml in flow.xml.all("fields/field") {
        let (mut field, name) = (flow.field(xml, "name")?, xml.needed("norm")?);
        match values.iter_mut().find(|value| value.name == name) {
            Some(value) if value.kind != field.kind => value.kind = Kind::Unknown,
            Some(_) => {}
            None => values.push(field.named(name)),
        }
        if turned.iter().any(|earlier| earlier.is(&field.name)) {
            let copy = field.named(&flow.rows.free(&format!("_{}", field.name)));
            flow.set(copy.clone(), field.quoted());
            field = copy;
        }
        labels.insert(escaped(&field.name), escaped(xml.text("value")).into());
        turned.push(field);
    }
    let most = labels.values().map(|label| labels.values().filter(|other| *other == label).count()).max();
    if most != Some(values.len()) {
        return Err(flow.xml.lacking("fields"));
    }
    flow.rows.fields.retain(|field| !turned.iter().any(|turned| turned.is(&field.name)));
    let mut names = Vec::new();
    for field in [Field::new(flow.xml.needed("typefield")?, Kind::Text)].into_iter().chain(values) {
        let field = field.named(&flow.rows.free(&field.name));
        names.push(escaped(&field.name));
        flow.rows.set(field);
    }
    flow.add(json!({ "type": "unpivot", "fields": labels, "key": names[0], "values": names[1..] }));
    Ok(())
}

/// One of the denormaliser's new fields, from the rows whose key is its own.
fn pivoted(flow: &Flow, xml: Xml, key: &str) -> Converted<(Field, String)> {
    xml.ignore("target_precision|target_decimal_symbol|target_grouping_symbol|target_currency_symbol");
    let (mut source, mask) = (flow.field(xml, "field_name")?, xml.text("target_format"));
    let (kind, length) = (Kind::of(xml, "target_type")?.or(source.kind), xml.number("target_length")?);
    let target = Field { length: length.filter(|length| *length > 0), ..Field::new(xml.needed("target_name")?, kind) };
    if kind.is_time() && !mask.is_empty() {
        source.mask = mask.to_owned();
    }
    let (test, mut value) = (format!("{key} = {}", template(xml.text("key_value"))), source.value());
    if let Ok(null) = xml.needed("target_null_string") {
        value = format!("if(lower({}) = lower({}), null, {value})", source.text()?, literal(null));
    }
    // The rows of other keys need not convert.
    let own = format!("if({test}, {}, null)", source.converted(&value, kind)?);
    let formula = match xml.word("target_aggregation_type").as_str() {
        "" | "-" | "none" => format!("last({}) filter (where {test})", if source.kind == kind { value } else { own }),
        function @ ("sum" | "min" | "max") => format!("{function}({own})"),
        "average" => groups::average(&own, kind),
        "count_all" => Field::new("", Kind::Integer).converted(&format!("count_if({test})"), kind)?,
        "concat_comma" if kind == Kind::Text => format!("string_agg({own}, ',')"),
        _ => return Err(xml.lacking("target_aggregation_type")),
    };
    Ok((target, formula))
}

/// The other fields are those of a group's last row.
pub fn denormalise(flow: &mut Flow) -> Converted<()> {
    let (key, listed) = (flow.field(flow.xml, "key_field")?, flow.xml.all("fields/field"));
    let (text, mut rows, mut fields) = (key.bare_text()?, flow.rows.clone(), Vec::new());
    let sources = listed.iter().map(|xml| flow.rows.field(xml.text("field_name")).name);
    let mut spent: IndexSet<_> = sources.chain([key.name]).collect();
    rows.fields.retain(|field| !spent.contains(&field.name));
    for xml in listed {
        let (field, formula) = pivoted(flow, xml, &text)?;
        let field = field.named(&rows.free(&field.name));
        spent.retain(|name| !field.is(name));
        rows.set(field.clone());
        fields.push((field, formula));
    }
    let helpers = groups::runs(flow);
    groups::keeping(flow, "last-row", helpers.get(1..).unwrap_or_default(), fields);
    flow.drop(&Vec::from_iter(spent.into_iter().chain(helpers)));
    Ok(())
}

/// So many rows in turn become one, with the other fields of the last.
pub fn flatten(flow: &mut Flow) -> Converted<()> {
    let (source, names) = (flow.field(flow.xml, "field_name")?, flow.xml.texts("fields/field/name"));
    if names.is_empty() {
        return Err(flow.xml.lacking("fields"));
    }
    let (row, group, count) = (flow.number("_row"), flow.rows.free("_group"), names.len());
    flow.set(Field::new(&group, Kind::Integer), format!("({row} - 1) div {count}"));
    let fields = Vec::from_iter(names.iter().enumerate().map(|(place, name)| {
        let name = if source.is(name) { (*name).to_owned() } else { flow.rows.free(name) };
        (source.named(&name), format!("last({}) filter (where ({row} - 1) % {count} = {place})", source.quoted()))
    }));
    groups::keeping(flow, "last-row", std::slice::from_ref(&group), fields);
    let spent = (!names.iter().any(|name| source.is(name))).then_some(source.name);
    flow.drop(&Vec::from_iter(spent.into_iter().chain([row, group])));
    Ok(())
}

pub fn split(flow: &mut Flow) -> Converted<()> {
    let (xml, delimiter) = (flow.xml, flow.xml.needed("delimiter")?);
    let (text, into) = (flow.field(xml, "splitfield")?.as_text()?, flow.rows.free(xml.needed("newfield")?));
    let mut settings = match xml.flag("delimiter_is_regex") {
        false if delimiter.contains("$[") => {
            let pattern = template(&format!("\\Q{delimiter}\\E"));
            json!({ "type": "split-rows", "value": format!("split({text}, {pattern})") })
        }
        true => json!({ "type": "split-rows", "value": format!("split({text}, {})", template(delimiter)) }),
        false => json!({ "type": "split-rows", "value": text, "delimiter": varying(delimiter) }),
    };
    settings["into"] = escaped(&into).into();
    flow.claim(Field::new(&into, Kind::Text));
    xml.ignore("rownum_field");
    let (restarts, number) =
        (xml.flag("resetrownumber"), xml.flag("rownum").then(|| xml.needed("rownum_field")).transpose()?);
    if let Some(number) = number.filter(|_| restarts).map(|name| flow.rows.free(name)) {
        settings["number"] = escaped(&number).into();
        flow.claim(Field::new(&number, Kind::Integer));
    }
    flow.add(settings);
    if let Some(name) = number.filter(|_| !restarts) {
        flow.number(name);
    }
    Ok(())
}

/// The original comes first, with the number 0.
pub fn clone(flow: &mut Flow) -> Converted<()> {
    let xml = flow.xml;
    xml.ignore("nrclones|nrclonefield|cloneflagfield|clonenumfield");
    let times = match (xml.flag("nrcloneinfield"), xml.number("nrclones")) {
        (true, _) => {
            let field = flow.field(xml, "nrclonefield")?;
            format!("if({0} < 0, 0, {0}) + 1", field.converted(&field.value(), Kind::Integer)?)
        }
        (false, Ok(count)) => count.unwrap_or(0).max(0).saturating_add(1).to_string(),
        (false, Err(_)) => format!("greatest(try_cast({} as bigint), 0) + 1", template(xml.text("nrclones"))),
    };
    let (adds_flag, adds_number) = (xml.flag("addcloneflag"), xml.flag("addclonenum"));
    let number = (adds_flag || adds_number).then(|| flow.rows.free("_copy"));
    flow.add(json!({ "type": "repeat-rows", "times": times, "number": number }));
    let Some(number) = number else { return Ok(()) };
    if adds_flag {
        flow.append(Field::new(xml.needed("cloneflagfield")?, Kind::Boolean), format!("{number} > 1"));
    }
    if adds_number {
        flow.append(Field::new(xml.needed("clonenumfield")?, Kind::Integer), format!("{number} - 1"));
    }
    flow.drop(&[number]);
    Ok(())
}

/// Of a child's several rows the last counts.
pub fn closure(flow: &mut Flow) -> Converted<()> {
    let (parent, child) = (flow.field(flow.xml, "parent_id_field")?, flow.field(flow.xml, "child_id_field")?);
    let above = if flow.xml.flag("is_root_zero") { format!("nullif({}, 0)", parent.quoted()) } else { parent.value() };
    let distance = Field::new(flow.xml.needed("distance_field")?, Kind::Integer);
    flow.group(vec![child.clone()], vec![(parent.named("_parent"), format!("last({above})"))]);
    let [id, ancestor, levels] = [&child, &parent, &distance].map(|field| escaped(&field.name));
    flow.add(json!({ "type": "ancestors", "id": id, "parent": "_parent", "ancestor": ancestor, "distance": levels }));
    flow.add(json!({ "type": "select", "fields": [ancestor, id, levels] }));
    flow.rows.fields = vec![parent, child, distance];
    Ok(())
}
