//! The steps that order rows, or choose among them by their order.

use samovar_model::Problem;
use samovar_model::template::escaped;
use serde_json::json;

use super::{codes, groups};
use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind, varying};
use crate::kettle::xml::Xml;
use crate::options::Converted;

/// Each key comes with the element that gives its direction.
fn sort_by(flow: &mut Flow, keys: &[(String, Xml)]) {
    let by = keys.iter().map(|(key, xml)| format!("{key}{}", if xml.flag("ascending") { "" } else { " desc" }));
    if !keys.is_empty() {
        flow.add(json!({ "type": "sort", "by": Vec::from_iter(by) }));
    }
}

pub fn sort(flow: &mut Flow) -> Converted<()> {
    flow.xml.ignore("directory|prefix|sort_prefix|sort_size|free_memory|compress|compress_variable|compress_variables");
    let mut keys = Vec::new();
    for xml in flow.xml.all("fields/field") {
        xml.ignore("collator_strength|presorted");
        let field = Field { ignores_case: xml.word("case_sensitive") == "n", ..flow.field(xml, "name")? };
        keys.push((field.compared(), xml));
        flow.rows.set(field);
    }
    sort_by(flow, &keys);
    if !keys.is_empty() && flow.xml.flag("unique_rows") {
        let by = Vec::from_iter(keys.iter().map(|(key, _)| key));
        flow.add(json!({ "type": "unique", "by": by, "neighbours": true }));
    }
    Ok(())
}

pub fn merge(flow: &mut Flow) -> Converted<()> {
    let keys = flow.xml.all("fields/field").into_iter().map(|xml| Ok((flow.field(xml, "name")?.compared(), xml)));
    let keys = keys.collect::<Converted<Vec<_>>>()?;
    sort_by(flow, &keys);
    Ok(())
}

/// With none listed, all fields, if they are known.
fn compared(flow: &mut Flow) -> Converted<Vec<Field>> {
    let listed = flow.xml.all("fields/field");
    if listed.is_empty() {
        flow.notes.extend((!flow.rows.is_known).then(|| Problem::new(codes::EMPTY_TEXT_IS_DISTINCT)));
        return Ok(flow.rows.all().unwrap_or_default());
    }
    let field = |xml: Xml| Ok(Field { ignores_case: xml.flag("case_insensitive"), ..flow.field(xml, "name")? });
    listed.into_iter().map(field).collect()
}

/// Without an error hop Kettle just leaves the duplicates out.
fn rejects(flow: &Flow) -> bool {
    flow.xml.ignore("error_description|store_values");
    flow.xml.flag("reject_duplicate_row") && flow.error_hop.is_some()
}

fn add_unique(flow: &mut Flow, keys: &[Field], is_of_neighbours: bool, count: Option<String>) {
    let by = Vec::from_iter(keys.iter().map(Field::compared));
    let (rejects, reason) = (rejects(flow), flow.xml.text("error_description"));
    flow.add(json!({
        "type": "unique",
        "by": by,
        "neighbours": is_of_neighbours.then_some(true),
        "count": count.as_deref().map(escaped),
        "reject": rejects.then_some(true),
        "reason": (rejects && !reason.is_empty()).then(|| varying(reason)),
    }));
    count.iter().for_each(|name| flow.rows.set(Field::new(name, Kind::Integer)));
}

pub fn unique(flow: &mut Flow) -> Converted<()> {
    let (keys, counter) = (compared(flow)?, flow.xml.text("count_field"));
    let count = (flow.xml.flag("count_rows") && !counter.is_empty()).then(|| flow.rows.free(counter));
    add_unique(flow, &keys, true, count);
    Ok(())
}

/// As a group where it can be, since that spills.
pub fn unique_of_all(flow: &mut Flow) -> Converted<()> {
    let keys = Vec::from_iter(compared(flow)?.into_iter().map(|key| Field { ignores_case: false, ..key }));
    if rejects(flow) || keys.is_empty() {
        add_unique(flow, &keys, false, None);
    } else {
        groups::empty_as_null(flow, &keys);
        groups::keeping(flow, "first-row", &Vec::from_iter(keys.into_iter().map(|key| key.name)), Vec::new());
    }
    Ok(())
}

pub fn analytic(flow: &mut Flow) -> Converted<()> {
    let [row, run] = flow.runs(&Vec::from_iter(flow.fields("group/field/name").iter().map(Field::compared)));
    let mut listed = String::new();
    for xml in flow.xml.all("fields/field") {
        let (field, function, distance) =
            (flow.field(xml, "subject")?, xml.word("type"), xml.number("valuefield")?.unwrap_or(0));
        if !["lead", "lag"].contains(&function.as_str()) || distance < 0 {
            return Err(xml.lacking("type"));
        }
        let new = field.named(&flow.rows.free(xml.needed("aggregate")?));
        listed += &format!(
            ", {function}({}, {distance}) over (partition by {run} order by {row}) as {}",
            field.quoted(),
            new.quoted()
        );
        flow.rows.set(new);
    }
    flow.query(format!("select *{listed} from t order by {row}"));
    flow.drop(&[row, run]);
    Ok(())
}

/// The rows whose numbers are listed, as in `1,3..7`.
pub fn numbered(flow: &mut Flow) -> Converted<()> {
    let (xml, name) = (flow.xml, flow.xml.text("linenumfield"));
    let row = flow.number(if name.is_empty() { "_row" } else { name });
    let number = flow.rows.field(&row).quoted();
    let is_bound = |text: &str| {
        let variable = text.strip_prefix("${").and_then(|text| text.strip_suffix('}'));
        variable.map_or(text.parse::<u32>().is_ok(), |name| !name.contains('}'))
    };
    let test = |part: &str| match part.split_once("..").unwrap_or((part, part)) {
        (first, last) if !is_bound(first) || !is_bound(last) => Err(xml.lacking("linesrange")),
        (first, last) if first == last => Ok(format!("{number} = {first}")),
        (first, last) => Ok(format!("{number} between {first} and {last}")),
    };
    let tests = varying(xml.text("linesrange")).split(',').map(test).collect::<Converted<Vec<_>>>()?;
    flow.add(json!({ "type": "filter", "condition": tests.join(" or ") }));
    flow.drop(name.is_empty().then_some(row).as_slice());
    Ok(())
}

pub fn sample(flow: &mut Flow) -> Converted<()> {
    let [size, seed] = ["reservoir_sampling/sample_size|sample_size", "reservoir_sampling/seed|seed"];
    // Java takes the lowest 48 bits of a seed.
    let seed = flow
        .xml
        .number(seed)
        .map_or_else(|_| json!(varying(flow.xml.text(seed))), |seed| json!(seed.map(|seed| seed & ((1 << 48) - 1))));
    match flow.xml.number(size) {
        Ok(Some(0)) => {}
        Ok(Some(..0)) => flow.add(json!({ "type": "filter", "condition": "false" })),
        Ok(Some(size)) => flow.add(json!({ "type": "sample", "size": size, "seed": seed })),
        _ => flow.add(json!({ "type": "sample", "size": varying(flow.xml.needed(size)?), "seed": seed })),
    }
    Ok(())
}
