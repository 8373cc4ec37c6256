//! Which rows go to which of the next steps.

use indexmap::IndexMap;
use serde_json::json;

use super::drawing::Drawing;
use crate::kettle::conditions;
use crate::kettle::flow::{Flow, Rows};
use crate::kettle::values::{Field, Kind, literal};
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

/// The next steps that are not named as targets get no rows.
fn leave_out_others(flow: &mut Flow) {
    let mut others = Drawing::around(flow).targets();
    others.retain(|target| !flow.branches.iter().any(|(name, _)| name == target));
    if !others.is_empty() {
        let none = branch(flow, "false".to_owned());
        flow.branches.extend(others.into_iter().map(|target| (target.to_owned(), none.clone())));
    }
}

pub fn filter(flow: &mut Flow) -> Converted<()> {
    let (xml, steps) = (flow.xml, Drawing::around(flow).steps());
    let condition =
        conditions::formula(xml.all("compare/condition").pop().ok_or_else(|| xml.lacking("compare"))?, &flow.rows)?;
    // A target that has been deleted counts as none.
    let [yes, no] = ["send_true_to", "send_false_to"]
        .map(|path| Some(xml.text(path).to_owned()).filter(|name| steps.iter().any(|step| step.text("name") == name)));
    let is_same = yes.is_some() && yes == no;
    flow.add(json!({ "type": "filter", "condition": if is_same { "true" } else { &condition } }));
    let rest = Rows { port: format!("{}.rest", flow.rows.port), ..flow.rows.clone() };
    flow.branches.extend(yes.zip(Some(flow.rows.clone())).into_iter().chain(no.zip(Some(rest))));
    if !flow.branches.is_empty() {
        leave_out_others(flow);
    }
    Ok(())
}

/// A row goes to all the targets of its value. Of the values that it contains, the first counts.
pub fn switch(flow: &mut Flow) -> Converted<()> {
    let (xml, field, by_part) = (flow.xml, flow.field(flow.xml, "fieldname")?, flow.xml.flag("use_contains"));
    let kind = Kind::of(xml, "case_value_type")?.or(Kind::Text);
    if by_part && kind != Kind::Text {
        return Err(xml.lacking("use_contains"));
    }
    let [mask, point, group] =
        ["case_value_format", "case_value_decimal", "case_value_group"].map(|path| xml.text(path).to_owned());
    let (form, cases) = (Field { mask, point, group, ..Field::new("", kind) }, xml.all("cases/case"));
    let mut value = field.converted(&field.value(), kind)?;
    if by_part {
        let parts = cases.iter().filter_map(|case| case.needed("value").ok()).map(literal);
        let found = String::from_iter(parts.map(|part| format!(" when contains({value}, {part}) then {part}")));
        value = if found.is_empty() { value } else { format!("(case{found} else {value} end)") };
    }
    let mut tests = IndexMap::<_, Vec<_>>::new();
    for case in cases {
        let test = format!("({value} is not distinct from {})", form.constant(case.text("value"))?);
        tests.entry(case.text("target_step|target_transform")).or_default().push(test);
    }
    let any = Vec::from_iter(tests.values().flatten().map(String::as_str).chain(["false"])).join(" or ");
    tests.entry(xml.text("default_target_step|default_target_transform")).or_default().push(format!("not ({any})"));
    for (target, tests) in tests.into_iter().filter(|(target, _)| !target.is_empty()) {
        let rows = branch(flow, tests.join(" or "));
        flow.branches.push((target.to_owned(), rows));
    }
    leave_out_others(flow);
    Ok(())
}
