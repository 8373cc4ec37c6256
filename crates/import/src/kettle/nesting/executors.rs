//! The steps that run a transformation or a job for their rows.

use samovar_model::Problem;
use samovar_model::template::escaped;
use serde_json::{Value, json};

use crate::codes;
use crate::kettle::fields::sources::{declared, typed};
use crate::kettle::flow::{Flow, Rows};
use crate::kettle::links::Link;
use crate::kettle::values::{Field, Kind, template, varying};
use crate::options::Converted;

/// What Kettle tells of a run: each by the middle of its tag, with its formula if Samovar knows it.
const FIGURES: [(&str, Kind, &str); 14] = [
    ("time", Kind::Integer, "run_ms"),
    ("result", Kind::Boolean, "run_succeeded"),
    ("errors", Kind::Integer, "bigint(if(run_succeeded, 0, 1))"),
    ("lines_read", Kind::Integer, ""),
    ("lines_written", Kind::Integer, ""),
    ("lines_input", Kind::Integer, ""),
    ("lines_output", Kind::Integer, ""),
    ("lines_rejected", Kind::Integer, ""),
    ("lines_updated", Kind::Integer, ""),
    ("lines_deleted", Kind::Integer, ""),
    ("files_retrieved", Kind::Integer, ""),
    ("exit_status", Kind::Integer, "bigint(0)"),
    ("log_text", Kind::Text, ""),
    ("log_channelid", Kind::Text, ""),
];

pub fn convert(flow: &mut Flow, is_job: bool) -> Converted<()> {
    let (xml, passed) = (flow.xml, flow.rows.clone());
    let mut link = Link::of(xml, flow.servers.root, is_job, flow.origin)?;
    xml.ignore("run_configuration|result_files_file_name_field");
    let target = |kind: &str| xml.text(&format!("{kind}_target_step|{kind}_target_transform")).to_owned();
    let (told, taken) = (target("execution_result"), target("result_rows"));
    let mut given = Vec::new();
    for pair in xml.all("parameters/variablemapping|parameters/variable_mapping") {
        let (field, constant) = (pair.text("field"), template(pair.text("input")));
        let formula = if field.is_empty() {
            constant
        } else {
            format!("coalesce({}, {constant})", flow.rows.field(field).text()?)
        };
        given.push((pair.text("variable"), formula));
    }
    let fields = xml.all("result_rows_field").into_iter().map(declared).collect::<Converted<Vec<_>>>()?;
    let (size, by) =
        (varying(xml.text("group_size").trim()), Some(escaped(xml.text("group_field"))).filter(|by| !by.is_empty()));
    let is_sized = !size.is_empty() && !size.starts_with('-');
    flow.add(json!({
        "type": "run-each",
        "run": link.run,
        "parameters": link.parameters(given.into_iter()),
        "own-defaults": (xml.word("parameters/inherit_all_vars") == "n").then_some(true),
        "rows": if is_sized { size.parse::<u64>().map_or(size.as_str().into(), Value::from) } else { 0.into() },
        "by": by.filter(|_| !is_sized),
        "fields": typed(if taken.is_empty() { &[] } else { &fields }, |field| field.kind),
        "ignore-failures": (!told.is_empty()).then_some(true),
    }));
    flow.notes.extend(link.notes);

    let named = FIGURES
        .iter()
        .map(|(tag, kind, formula)| (Field::new(xml.text(&format!("execution_{tag}_field")), *kind), *formula));
    let named = Vec::from_iter(named.filter(|(field, _)| !field.name.is_empty()));
    let is_short = !told.is_empty() && named.iter().any(|(_, formula)| formula.is_empty());
    flow.notes.extend(is_short.then(|| Problem::new(codes::FIGURES_UNKNOWN)));
    let figure = |(field, formula): (Field, &str)| {
        let formula =
            if formula.is_empty() { format!("cast(null as {})", field.kind.name()) } else { formula.to_owned() };
        (field, formula)
    };
    let (figures, results) =
        (named.into_iter().map(figure).collect(), fields.iter().map(|field| (field.clone(), field.quoted())).collect());
    let ran = flow.rows.port.clone();
    for (target, condition, fields) in [(told, "run_row <= 1", figures), (taken, "run_row >= 1", results)] {
        if !target.is_empty() {
            flow.add_after(std::slice::from_ref(&ran), json!({ "type": "filter", "condition": condition }));
            flow.project(fields);
            flow.branches.push((target, flow.rows.clone()));
        }
    }
    let copy = xml.text("executors_output_step|executors_output_transform");
    flow.branches.push((copy.to_owned(), passed));
    flow.rows = Rows { port: ran, ..Rows::default() };
    Ok(())
}
