//! The steps that give all the fields or all the rows of several inputs. Their NULL keys match each other.

use samovar_model::Problem;
use samovar_transforms::SEED;
use serde_json::{Map, Value, json};

use crate::codes;
use crate::kettle::conditions;
use crate::kettle::flow::{Flow, Rows};
use crate::kettle::values::Field;
use crate::options::Converted;

/// Goes on with the fields so far, then those of `right`.
fn join(flow: &mut Flow, right: Rows, mut settings: Value) {
    let mut spare = Vec::new();
    for field in &right.fields {
        let name = flow.rows.free(&field.name);
        spare.extend((field.is(SEED) && !field.is(&name)).then(|| name.clone()));
        flow.rows.set(field.named(&name));
    }
    flow.rows.is_known &= right.is_known;
    (settings["all-fields"], settings["keep-order"]) = (true.into(), true.into());
    flow.add_after(&[flow.rows.port.clone(), right.port], settings);
    flow.drop(&spare);
}

/// Each of `sides` comes with its keys. They compare as those of the first do.
fn on_keys(flow: &mut Flow, sides: Vec<(Rows, Vec<&str>)>) -> Converted<()> {
    let kind = flow.xml.word("join_type");
    let kind = ["inner", "left", "right", "full"].into_iter().find(|known| *known == kind.trim_end_matches(" outer"));
    let ruling = Vec::from_iter(sides.iter().take(1).flat_map(|(rows, keys)| keys.iter().map(|key| rows.field(key))));
    let kind = kind.ok_or_else(|| flow.xml.lacking("join_type"))?;
    if ruling.is_empty() || sides.iter().any(|(_, keys)| keys.len() != ruling.len()) {
        return Err(flow.xml.lacking("keys"));
    }
    let helpers = |side: usize| Vec::from_iter((1..=ruling.len()).map(|number| format!("_key{}_{number}", side + 1)));
    let (count, keeps_right) = (sides.len(), ["right", "full"].contains(&kind));
    for (side, (rows, keys)) in sides.into_iter().enumerate() {
        let left = std::mem::replace(&mut flow.rows, rows);
        for ((key, ruling), helper) in keys.into_iter().zip(&ruling).zip(helpers(side)) {
            let key = flow.rows.field(key);
            flow.set(key.named(&helper), Field { ignores_case: ruling.ignores_case, ..key.clone() }.compared());
        }
        if side > 0 {
            let (right, pairs) = (std::mem::replace(&mut flow.rows, left), helpers(0).into_iter().zip(helpers(side)));
            let keys = Map::from_iter(pairs.clone().map(|(left, right)| (left, right.into())));
            join(flow, right, json!({ "type": "join", "kind": kind, "keys": keys, "match-nulls": true }));
            for (left, right) in pairs.filter(|_| keeps_right) {
                flow.set(Field::default().named(&left), format!("coalesce({left}, {right})"));
            }
        }
    }
    if keeps_right {
        flow.add(json!({ "type": "sort", "by": helpers(0) }));
    }
    flow.drop(&Vec::from_iter((0..count).flat_map(helpers)));
    Ok(())
}

pub fn merge(flow: &mut Flow) -> Converted<()> {
    let (xml, left, right) = (flow.xml, flow.take("step1|transform1")?, flow.take("step2|transform2")?);
    on_keys(flow, vec![(left, xml.texts("keys_1/key")), (right, xml.texts("keys_2/key"))])
}

pub fn multiway(flow: &mut Flow) -> Converted<()> {
    flow.xml.ignore("number_input");
    let mut sides = Vec::new();
    for (place, keys) in flow.xml.texts("keys/key").into_iter().enumerate() {
        sides.push((flow.take(&format!("step{place}|transform{place}"))?, keys.split(',').map(str::trim).collect()));
    }
    on_keys(flow, sides)
}

pub fn cross(flow: &mut Flow) -> Converted<()> {
    flow.xml.ignore("directory|prefix|cache_size");
    let main = flow.take("main").ok();
    let mut inputs = main.into_iter().chain(std::mem::take(&mut flow.inputs).into_iter().map(|(_, rows)| rows));
    flow.rows = inputs.next().ok_or_else(|| Problem::new(codes::INPUTS_LACKING).arg("count", 0))?;
    inputs.for_each(|right| join(flow, right, json!({ "type": "join", "kind": "cross" })));
    let condition = flow.xml.all("compare/condition").pop().map(|xml| conditions::formula(xml, &flow.rows));
    match (
        condition.transpose()?.filter(|formula| formula != "true"),
        flow.steps.iter_mut().rfind(|step| step["type"] == "join"),
    ) {
        (Some(condition), Some(last)) => last["condition"] = condition.into(),
        (Some(condition), None) => flow.add(json!({ "type": "filter", "condition": condition })),
        (None, _) => {}
    }
    Ok(())
}

pub fn append(flow: &mut Flow) -> Converted<()> {
    let (head, tail) = (flow.take("head_name")?, flow.take("tail_name")?);
    flow.rows = head.clone();
    flow.add_after(&[head.port, tail.port], json!({ "type": "union", "mapping": "by-position" }));
    Ok(())
}
