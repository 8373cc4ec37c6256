//! A whole file: its steps in the order of their hops, with their places, its notes and its parameters.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::Path;

use samovar_model::names::Unique;
use samovar_model::pipeline::Pipeline;
use samovar_model::template::escaped;
use samovar_model::{Problem, Result, secrets};
use serde_json::{Map, Value, json};

use super::databases::servers::Servers;
use super::fields::sources;
use super::flow::{Flow, Rows};
use super::rows::routes;
use super::values::varying;
use super::xml::{self, Asked, Xml};
use super::{KettleStep, kettle_steps};
use crate::draft::{placeholder, tidied};
use crate::options::{self, Converted};
use crate::{Imported, Request, Unsupported, codes};

const MAX_STEPS: usize = 2000;
/// It leaves room for a number.
const NAME_LENGTH: usize = 48;
/// Samovar's steps are larger.
const SCALE: i64 = 2;
const STEP_HEIGHT: i64 = 70;

/// The variables that stand for the file's folder.
const FOLDERS: [&str; 3] = [
    "Internal.Entry.Current.Directory",
    "Internal.Transformation.Filename.Directory",
    "Internal.Pipeline.Filename.Directory",
];

struct Node<'a> {
    xml: Xml<'a>,
    name: &'a str,
    /// In the order of the hops.
    targets: Vec<usize>,
    inputs: Vec<(String, Rows)>,
    /// How many hops into it have yet to bring their rows.
    awaited: usize,
}

fn identifier(name: &str) -> String {
    let words = name.split(|sign: char| !sign.is_alphanumeric()).filter(|word| !word.is_empty());
    let joined = String::from_iter(Vec::from_iter(words).join("_").chars().take(NAME_LENGTH));
    if joined.starts_with(char::is_alphabetic) { joined } else { format!("step_{joined}") }
}

fn place(xml: Xml, [x, y]: [&str; 2], below: usize) -> Value {
    let [x, y] =
        [x, y].map(|path| xml.number(path).ok().flatten().unwrap_or_default().clamp(-100_000, 100_000) * SCALE);
    json!({ "x": x, "y": y + STEP_HEIGHT * below as i64 })
}

fn nodes(root: Xml) -> Result<Vec<Node>> {
    let steps = root.all("step|transform");
    if steps.len() > MAX_STEPS {
        return Err(Problem::new(codes::TOO_MANY_KETTLE_STEPS).arg("limit", MAX_STEPS).into());
    }
    let mut nodes = Vec::from_iter(steps.into_iter().map(|xml| Node {
        xml,
        name: xml.text("name"),
        targets: Vec::new(),
        inputs: Vec::new(),
        awaited: 0,
    }));
    let places = HashMap::<_, _>::from_iter(nodes.iter().enumerate().map(|(place, node)| (node.name, place)));
    for hop in root.all("order/hop").into_iter().filter(|hop| hop.word("enabled") != "n") {
        if let (Some(from), Some(to)) = (places.get(hop.text("from")), places.get(hop.text("to")))
            && !nodes[*from].targets.contains(to)
        {
            nodes[*from].targets.push(*to);
            nodes[*to].awaited += 1;
        }
    }
    Ok(nodes)
}

fn known(xml: Xml) -> Converted<&'static KettleStep> {
    let kind = xml.text("type");
    let known = kettle_steps().find(|known| known.names.iter().any(|name| name.eq_ignore_ascii_case(kind)));
    known.ok_or_else(|| Problem::new(codes::PLUGIN_LACKING).arg("name", kind))
}

/// Gives the rows of each of `targets`.
fn convert_step(flow: &mut Flow, targets: &[&str], has_error_hop: bool) -> Converted<Vec<Rows>> {
    let (xml, known) = (flow.xml, known(flow.xml)?);
    xml.ignore("name|description|GUI|attributes|distribute");
    if has_error_hop {
        return Err(Problem::new(codes::ERROR_HOP_LACKING));
    } else if xml.number("copies")?.is_some_and(|copies| copies != 1) {
        return Err(xml.lacking("copies"));
    } else if known.becomes == "formula" && xml.settings().contains("$[") {
        // Characters by their codes.
        return Err(options::lacking("$[", &xml.text("type").into()));
    } else if known.merges {
        flow.merge()?;
    }
    (known.convert)(flow)?;
    if !flow.inputs.is_empty() {
        return Err(Problem::new(codes::INPUTS_LACKING).arg("count", flow.inputs.len()));
    }
    sources::drop_seed(flow);
    if flow.steps.is_empty() {
        flow.add(json!({ "type": "select" }));
    }
    xml.finish()?;
    // The last step that it has become stands for it, also in `preview --step`.
    let own = flow.steps.iter().rposition(|step| step["name"] == flow.rows.port).unwrap_or(flow.steps.len() - 1);
    flow.steps[own]["label"] = xml.text("name").into();
    routes::outputs(flow, targets)
}

fn parameters(root: Xml, text: &str, file: &Path) -> Map<String, Value> {
    let folder = std::path::absolute(file).ok().and_then(|file| Some(file.parent()?.to_string_lossy().into_owned()));
    let own = FOLDERS
        .iter()
        .filter(|name| text.contains(*name))
        .map(|name| ((*name).to_owned(), json!({ "default": folder.as_deref().map(escaped) })));
    let declared =
        root.all("info/parameters/parameter").into_iter().filter(|parameter| !parameter.text("name").is_empty()).map(
            |parameter| {
                let default =
                    (!secrets::is_secret(parameter.text("name"))).then(|| varying(parameter.text("default_value")));
                let description = Some(parameter.text("description")).filter(|text| !text.is_empty());
                (parameter.text("name").to_owned(), json!({ "default": default, "description": description }))
            },
        );
    own.chain(declared).collect()
}

pub fn convert(text: &str, file: &Path, request: Request) -> Result<Imported> {
    let (document, asked) = (xml::parse(text)?, Asked::default());
    if !["transformation", "pipeline"].contains(&document.root_element().tag_name().name()) {
        return Err(Problem::new(codes::NOT_IMPORTABLE).into());
    }
    let root = Xml::of(document.root_element(), &asked);
    let (mut nodes, mut servers) = (nodes(root)?, Servers::new(root, file, request.given, request.connections));
    let handled = root
        .all("step_error_handling/error|transform_error_handling/error")
        .into_iter()
        .filter(|error| error.flag("is_enabled"));
    let handled = Vec::from_iter(handled.map(|error| error.text("source_step|source_transform")));
    // Kettle runs a step that has no hop, but not one whose hops are all disabled.
    let (ends, takes_rows) = (HashSet::<_>::from_iter(root.texts("order/hop/from|order/hop/to")), |xml: Xml| {
        known(xml).is_ok_and(|known| known.merges)
    });
    let is_used = |node: &Node| {
        !node.targets.is_empty()
            || !(ends.contains(node.name) || takes_rows(node.xml) || node.xml.word("GUI/draw") == "n")
    };
    let mut ready =
        VecDeque::from_iter((0..nodes.len()).filter(|place| nodes[*place].awaited == 0 && is_used(&nodes[*place])));
    let idle = nodes.iter().filter(|node| node.awaited == 0 && !is_used(node));
    let mut notes = Vec::from_iter(idle.map(|node| Problem::new(codes::STEP_WITHOUT_HOPS).arg("name", node.name)));
    let (mut steps, mut layout, mut unsupported, mut names) = (Vec::new(), Map::new(), Vec::new(), Unique::default());
    while let Some(next) = ready.pop_front() {
        let (inputs, node) = (std::mem::take(&mut nodes[next].inputs), &nodes[next]);
        let (xml, name, label, targets) = (node.xml, identifier(node.name), node.name, node.targets.clone());
        let ports = Vec::from_iter(inputs.iter().map(|(_, rows)| rows.port.clone()));
        let mut flow = Flow {
            xml,
            servers: &mut servers,
            rows: Rows::default(),
            inputs,
            branches: Vec::new(),
            steps: Vec::new(),
            notes: Vec::new(),
            name: &name,
            names: &mut names,
        };
        let target_names = Vec::from_iter(targets.iter().map(|target| nodes[*target].name));
        let outputs = convert_step(&mut flow, &target_names, handled.contains(&label)).unwrap_or_else(|reason| {
            let mut settings = placeholder(xml.text("type"), &reason.reason(request.language), &xml.settings());
            settings["label"] = label.into();
            (flow.steps, flow.notes, flow.rows) = Default::default();
            flow.add_after(&ports, settings);
            unsupported.push(Unsupported { step: flow.rows.port.clone(), kind: xml.text("type").to_owned(), reason });
            vec![flow.rows.clone(); targets.len()]
        });
        for (below, step) in flow.steps.into_iter().enumerate() {
            layout.insert(
                step["name"].as_str().unwrap_or_default().to_owned(),
                place(xml, ["GUI/xloc", "GUI/yloc"], below),
            );
            steps.push(tidied(step));
        }
        notes.extend(flow.notes.into_iter().map(|note| note.arg("step", label)));
        for (target, rows) in targets.into_iter().zip(outputs) {
            nodes[target].inputs.push((label.to_owned(), rows));
            nodes[target].awaited -= 1;
            ready.extend((nodes[target].awaited == 0).then_some(target));
        }
    }
    if let Some(node) = nodes.iter().find(|node| node.awaited > 0) {
        return Err(Problem::new(codes::HOPS_IN_A_CIRCLE).arg("name", node.name).into());
    }
    let pad = |pad: Xml| {
        let mut note = place(pad, ["xloc", "yloc"], 0);
        note["text"] = pad.text("note").into();
        note
    };
    let (pads, description) = (
        Vec::from_iter(root.all("notepads/notepad").into_iter().map(pad)),
        Some(root.text("info/description")).filter(|text| !text.is_empty()),
    );
    let pipeline = json!({ "version": 1, "description": description, "parameters": parameters(root, text, file), "steps": steps, "layout": layout, "notes": pads });
    let mut pipeline = Pipeline::from_value(pipeline)?.declaring(request.given.keys());
    for (name, value) in request.given {
        let declared = pipeline.parameters.iter_mut().filter(|(known, _)| samovar_model::names::same(known, name));
        declared
            .filter(|_| !secrets::is_secret(name))
            .for_each(|(_, parameter)| parameter.default = Some(escaped(value)));
    }
    Ok(Imported { pipeline, unsupported, notes })
}
