//! Which rows go where: to some of the next steps, to the log, or on to the job.

use samovar_model::template::escaped;
use serde_json::{Map, json};

use crate::kettle::conditions;
use crate::kettle::flow::{Flow, Rows};
use crate::kettle::values::{Field, Kind, template};
use crate::options::{self, Converted};

/// The rows that meet `condition`. The flow stays where it is.
fn branch(flow: &mut Flow, condition: String) -> Rows {
    let all = flow.rows.clone();
    flow.add(json!({ "type": "filter", "condition": condition }));
    std::mem::replace(&mut flow.rows, all)
}

/// For each of the next steps: its branch, or a copy of the rows, or every so many of them in turn.
pub fn outputs(flow: &mut Flow, targets: &[&str]) -> Converted<Vec<Rows>> {
    if !flow.branches.is_empty() {
        let of = |target: &&str| {
            let own = flow.branches.iter().find(|(name, _)| name == target).map(|(_, rows)| rows.clone());
            own.ok_or_else(|| options::lacking("hop", &(*target).into()))
        };
        return targets.iter().map(of).collect();
    } else if targets.len() < 2 || flow.xml.word("distribute") == "n" {
        return Ok(vec![flow.rows.clone(); targets.len()]);
    }
    let (row, numbered) = (flow.number("_row"), flow.rows.clone());
    let dealt = |turn| {
        flow.rows = numbered.clone();
        flow.rows = branch(flow, format!("({row} - 1) % {} = {turn}", targets.len()));
        flow.drop(&[&row]);
        flow.rows.clone()
    };
    Ok((0..targets.len()).map(dealt).collect())
}

pub fn filter(flow: &mut Flow) -> Converted<()> {
    let xml = flow.xml;
    let condition =
        conditions::formula(xml.all("compare/condition").pop().ok_or_else(|| xml.lacking("compare"))?, &flow.rows)?;
    flow.add(json!({ "type": "filter", "condition": condition }));
    let rest = Rows { port: format!("{}.rest", flow.rows.port), ..flow.rows.clone() };
    let [yes, no] = ["send_true_to", "send_false_to"].map(|path| xml.text(path).to_owned());
    if yes == no && !yes.is_empty() {
        return Err(xml.lacking("send_false_to"));
    }
    flow.branches.extend([(yes, flow.rows.clone()), (no, rest)].into_iter().filter(|(name, _)| !name.is_empty()));
    Ok(())
}

pub fn switch(flow: &mut Flow) -> Converted<()> {
    let (xml, field) = (flow.xml, flow.field(flow.xml, "fieldname")?);
    let kind = Kind::of(xml, "case_value_type")?.or(Kind::Text);
    if field.kind.or(kind) != kind {
        return Err(field.unfit());
    }
    let [mask, point, group] =
        ["case_value_format", "case_value_decimal", "case_value_group"].map(|path| xml.text(path).to_owned());
    let (form, mut tests) =
        (Field { mask, point, group, ..Field::new("", kind) }, indexmap::IndexMap::<_, Vec<_>>::new());
    for case in xml.all("cases/case") {
        let test = format!("({} is not distinct from {})", field.value(), form.constant(case.text("value"))?);
        tests.entry(case.text("target_step|target_transform")).or_default().push(test);
    }
    let any = Vec::from_iter(tests.values().flatten().map(String::as_str).chain(["false"])).join(" or ");
    tests.entry(xml.text("default_target_step|default_target_transform")).or_default().push(format!("not ({any})"));
    for (target, tests) in tests {
        let rows = if target.is_empty() { Rows::default() } else { branch(flow, tests.join(" or ")) };
        flow.branches.push((target.to_owned(), rows));
    }
    Ok(())
}

pub fn log(flow: &mut Flow) -> Converted<()> {
    let (xml, passed, fields) = (flow.xml, flow.rows.clone(), flow.fields("fields/field/name"));
    xml.ignore("displayHeader|logmessage");
    let is_quiet =
        ["detailed", "debug", "rowlevel", "nothing"].iter().any(|level| xml.word("loglevel").ends_with(level));
    let limit = xml.number("limitRowsNumber")?.filter(|_| xml.flag("limitRows")).map(|limit| limit.max(0));
    xml.ignore("limitRows");
    if !fields.is_empty() {
        flow.add(
            json!({ "type": "select", "fields": Vec::from_iter(fields.iter().map(|field| escaped(&field.name))) }),
        );
    }
    flow.end(passed, json!({ "type": "log-rows", "limit": if is_quiet { Some(0) } else { limit } }));
    Ok(())
}

pub fn result(flow: &mut Flow) -> Converted<()> {
    flow.end(flow.rows.clone(), json!({ "type": "result-output" }));
    Ok(())
}

pub fn variables(flow: &mut Flow) -> Converted<()> {
    let (mut variables, is_formatted) = (Map::new(), flow.xml.flag("use_formatting"));
    for xml in flow.xml.all("fields/field") {
        xml.ignore("variable_type");
        let field = flow.field(xml, "field_name")?;
        let text = if is_formatted { field.text()? } else { field.as_text()? };
        let otherwise = template(xml.text("default_value"));
        variables.insert(escaped(xml.needed("variable_name")?), format!("coalesce({text}, {otherwise})").into());
    }
    flow.end(flow.rows.clone(), json!({ "type": "set-variables", "variables": variables }));
    Ok(())
}
