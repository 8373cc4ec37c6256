//! The entries that run a transformation or a job.

use samovar_model::names;
use serde_json::json;

use super::{Actions, Entry};
use crate::kettle::links::Link;
use crate::kettle::values::varying;
use crate::kettle::xml::Xml;

/// How a transformation reads the arguments that these tags give it.
const ARGUMENTS: (&str, &str) = (
    "argument0|argument1|argument2|argument3|argument4|argument5|argument6|argument7|argument8|argument9",
    "command line argument",
);

pub fn call(entry: &mut Entry, kind: &str) -> Actions {
    let (xml, is_loop) = (entry.xml, entry.xml.flag("exec_per_row"));
    let mut link = Link::of(xml, entry.servers.root, kind == "workflow", entry.origin)?;
    xml.ignore(
        "clear_files|create_parent_folder|follow_abort_remote|logging_remote_work|expand_remote_job|pass_export",
    );
    xml.ignore("run_configuration|params_from_previous");
    if xml.word("wait_until_finished") == "n" && !xml.text("slave_server_name").is_empty() {
        return Err(xml.lacking("wait_until_finished"));
    } else if kind == "pipeline" && !link.may_hold(ARGUMENTS.1) {
        xml.ignore(ARGUMENTS.0);
        xml.ignore("arg_from_previous");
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
    let clears_rows = xml.flag("clear_rows") && !is_loop;
    let action = json!({
        "type": if is_loop { "loop" } else { kind },
        "each": is_loop.then(|| json!({ "result-row": true })),
        "run": link.run,
        "parameters": link.parameters(given.iter().map(|xml| (xml.text("name"), value(xml)))),
        "own-defaults": (xml.word("parameters/pass_all_parameters") == "n").then_some(true),
        "clear-rows": clears_rows.then_some(true),
    });
    entry.notes.extend(link.notes);
    Ok(vec![action])
}
