//! The entries that run a transformation or a job.

use samovar_model::names;
use serde_json::{Map, Value, json};

use super::{Actions, Entry};
use crate::kettle::fields::system;
use crate::kettle::links::Link;
use crate::kettle::values::{given, varying};
use crate::kettle::xml::Xml;
use crate::options::Converted;

/// Those of the entry's arguments that its transformation may read, as parameters. Kettle's tags count from 0.
fn arguments(xml: Xml, link: &Link) -> Converted<Map<String, Value>> {
    let mut passed = Map::new();
    for (place, (kind, parameter)) in system::arguments().enumerate() {
        let (value, takes_rows) = (given(xml, &format!("argument{place}")), xml.flag("arg_from_previous"));
        match link.may_hold(&format!(">{kind}<")) {
            true if takes_rows => return Err(xml.lacking("arg_from_previous")),
            true => passed.extend(value.map(|value| (parameter, value.into()))),
            false => {}
        }
    }
    Ok(passed)
}

pub fn call(entry: &mut Entry, kind: &str) -> Actions {
    let (xml, is_loop) = (entry.xml, entry.xml.flag("exec_per_row"));
    let mut link = Link::of(xml, entry.servers.root, kind == "workflow", entry.origin)?;
    xml.ignore(
        "clear_files|create_parent_folder|follow_abort_remote|logging_remote_work|expand_remote_job|pass_export",
    );
    xml.ignore("run_configuration|params_from_previous");
    if xml.word("wait_until_finished") == "n" && !xml.text("slave_server_name").is_empty() {
        return Err(xml.lacking("wait_until_finished"));
    }
    let given = xml.all("parameters/parameter");
    let odd = given
        .iter()
        .find(|xml| is_loop && !xml.text("stream_name").is_empty() && !names::is_word(xml.text("stream_name")));
    if let Some(odd) = odd {
        return Err(odd.lacking("stream_name"));
    }
    let value = |xml: &Xml| match (xml.text("stream_name").trim(), varying(xml.text("value"))) {
        ("", value) => value,
        (field, _) if is_loop => format!("${{{field}}}"),
        _ => String::new(),
    };
    let mut parameters = link.parameters(given.iter().map(|xml| (xml.text("name"), value(xml))));
    if kind == "pipeline" {
        parameters.extend(arguments(xml, &link)?);
    }
    let clears_rows = xml.flag("clear_rows") && !is_loop;
    let action = json!({
        "type": if is_loop { "loop" } else { kind },
        "each": is_loop.then(|| json!({ "result-row": true })),
        "run": link.run,
        "parameters": parameters,
        "own-defaults": (xml.word("parameters/pass_all_parameters") == "n").then_some(true),
        "clear-rows": clears_rows.then_some(true),
    });
    entry.notes.extend(link.notes);
    Ok(vec![action])
}
