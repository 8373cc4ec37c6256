//! Sub-transformations.

use indexmap::IndexMap;
use samovar_model::template::escaped;
use serde_json::{Map, Value, json};

use crate::kettle::databases::servers::Servers;
use crate::kettle::fields::sources::{declared, typed};
use crate::kettle::file::Origin;
use crate::kettle::flow::{Flow, Rows};
use crate::kettle::graph;
use crate::kettle::links::Link;
use crate::kettle::values::varying;
use crate::kettle::xml::{self, Asked, Xml};
use crate::options::Converted;

/// How many sub-transformations deep their fields are followed.
const MAX_DEPTH: usize = 3;

/// Each old name and its new one.
fn renames<'a>(mapping: Xml<'a>) -> Vec<(&'a str, &'a str)> {
    let pairs = mapping.all("connector").into_iter().map(|pair| (pair.text("parent"), pair.text("child")));
    pairs.filter(|(old, new)| old != new && !old.is_empty() && !new.is_empty()).collect()
}

fn rename(rows: &mut Rows, pairs: &[(&str, &str)]) -> Map<String, Value> {
    for field in &mut rows.fields {
        if let Some((_, new)) = pairs.iter().find(|(old, _)| field.is(old)) {
            field.name = (*new).to_owned();
        }
    }
    pairs.iter().map(|(old, new)| (escaped(old), escaped(new).into())).collect()
}

/// The rows that leave the linked file by `output`, or by its only one, when it gets `entering`.
fn leaving(link: &Link, output: &str, entering: Rows, outer: &Origin) -> Option<Rows> {
    let depth = outer.entering.as_ref().map_or(0, |(_, depth)| depth + 1);
    let (file, text) = link.file.as_ref().filter(|_| depth < MAX_DEPTH)?;
    let (parsed, asked, mut connections) = (xml::parse(text).ok()?, Asked::default(), IndexMap::new());
    let (root, origin) = (
        Xml::of(parsed.root_element(), &asked),
        Origin { file: file.clone(), entering: Some((entering, depth)), ..outer.clone() },
    );
    let (_, mut all) =
        graph::convert(root, &mut Servers::new(root, file, outer.given, &mut connections), &origin).ok()?;
    let is_it = |step: &Xml| step.text("type") == "MappingOutput" && ["", step.text("name")].contains(&output);
    all.remove(root.all("step|transform").into_iter().find(is_it)?.text("name"))
}

pub fn call(flow: &mut Flow) -> Converted<()> {
    let xml = flow.xml;
    xml.ignore("allow_multiple_input|allow_multiple_output|runConfiguration");
    let (mut link, outputs) =
        (Link::of(xml, flow.servers.root, false, flow.origin)?, xml.all("mappings/output/mapping"));
    if outputs.len() > 1 {
        return Err(crate::options::lacking("allow_multiple_output", &"Y".into()));
    }
    // The main one takes the inputs that no other names.
    let mut mappings = xml.all("mappings/input/mapping");
    mappings.sort_by_key(|mapping| mapping.flag("main_path"));
    let (mut inputs, mut names, mut back) = (Vec::new(), Vec::new(), Vec::new());
    for mapping in mappings {
        let (pairs, source, target) = (
            renames(mapping),
            mapping.text("input_step|input_transform"),
            mapping.text("output_step|output_transform"),
        );
        mapping.ignore("description|main_path|rename_on_output");
        match flow.inputs.iter().position(|(name, _)| name == source) {
            Some(place) => flow.rows = flow.inputs.remove(place).1,
            None if flow.inputs.is_empty() => continue,
            None => flow.merge()?,
        }
        if !pairs.is_empty() {
            let renamed = rename(&mut flow.rows, &pairs);
            flow.add(json!({ "type": "select", "rename": renamed }));
        }
        back.extend(pairs.into_iter().filter(|_| mapping.flag("rename_on_output")).map(|(old, new)| (new, old)));
        names.extend(Some(escaped(target)).filter(|name| !name.is_empty()));
        inputs.push(flow.rows.clone());
    }
    if inputs.is_empty() && !flow.inputs.is_empty() {
        flow.merge()?;
        inputs.push(flow.rows.clone());
    }
    let (mut output, mut pairs) = ("", Vec::new());
    if let Some(mapping) = outputs.first() {
        mapping.ignore("description|rename_on_output|main_path|output_step|output_transform");
        (output, pairs) = (mapping.text("input_step|input_transform"), renames(*mapping));
    }
    back.retain(|(inner, _)| !pairs.iter().any(|(old, _)| old == inner));
    let entering = if let [only] = inputs.as_slice() { only.clone() } else { Rows::default() };
    let mut rows = leaving(&link, output, entering, flow.origin).unwrap_or_default();
    let given = xml.all("mappings/parameters/variablemapping").into_iter();
    let settings = json!({
        "type": "sub-pipeline",
        "run": link.run,
        "parameters": link.parameters(given.map(|pair| (pair.text("variable"), varying(pair.text("input"))))),
        "own-defaults": (xml.word("mappings/parameters/inherit_all_vars") == "n").then_some(true),
        "inputs": names,
        "output": Some(escaped(output)).filter(|name| !name.is_empty()),
        "rename": rename(&mut rows, &[pairs, back].concat()),
    });
    flow.add_after(&Vec::from_iter(inputs.into_iter().map(|rows| rows.port)), settings);
    flow.rows = Rows { port: flow.rows.port.clone(), ..rows };
    flow.notes.extend(link.notes);
    Ok(())
}

pub fn input(flow: &mut Flow) -> Converted<()> {
    let wanted = flow.xml.all("fields/field").into_iter().map(declared).collect::<Converted<Vec<_>>>()?;
    let is_sorted = flow.xml.flag("fields/select_unspecified|select_unspecified");
    let settings = json!({ "type": "pipeline-input", "fields": typed(&wanted, |field| field.kind), "sorted": is_sorted.then_some(true) });
    flow.start(settings, None)?;
    if let Some((rows, _)) = &flow.origin.entering {
        (flow.rows.fields, flow.rows.is_known) = (rows.fields.clone(), rows.is_known && !is_sorted);
    }
    let missing = Vec::from_iter(wanted.into_iter().filter(|field| flow.rows.find(&field.name).is_none()));
    flow.rows.fields.extend(missing);
    Ok(())
}

pub fn output(flow: &mut Flow) -> Converted<()> {
    flow.add(json!({ "type": "pipeline-output" }));
    Ok(())
}
