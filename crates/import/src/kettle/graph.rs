//! A transformation's steps, in the order of their hops.

use std::collections::{HashMap, HashSet, VecDeque};

use samovar_model::names::Unique;
use samovar_model::{Problem, Result};
use serde_json::json;

use super::databases::servers::Servers;
use super::error_hops::ErrorHop;
use super::file::{Canvas, MAX_STEPS, Origin, identifier};
use super::flow::{Flow, Rows};
use super::rows::routes;
use super::xml::Xml;
use super::{KettleStep, copies};
use crate::codes;
use crate::options::Converted;

struct Node<'a> {
    xml: Xml<'a>,
    name: &'a str,
    /// In the order of the hops.
    targets: Vec<usize>,
    inputs: Vec<(String, Rows)>,
    /// How many hops into it have yet to bring their rows.
    awaited: usize,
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

/// Gives the rows of each of `targets`.
fn convert_step(flow: &mut Flow, targets: &[&str], acts_as_one: bool) -> Converted<Vec<Rows>> {
    let (xml, known) = (flow.xml, KettleStep::of(flow.xml)?);
    xml.ignore("name|description|GUI|attributes|distribute|copies");
    if !acts_as_one {
        return Err(xml.lacking("copies"));
    } else if known.merges {
        flow.merge()?;
    }
    (known.convert)(flow)?;
    if !flow.inputs.is_empty() {
        return Err(Problem::new(codes::INPUTS_LACKING).arg("count", flow.inputs.len()));
    }
    flow.mark_origins();
    flow.drop_seed();
    if flow.steps.is_empty() {
        flow.add(json!({ "type": "select" }));
    }
    xml.finish()?;
    // The last step that it has become stands for it, also in `preview --step`.
    let own = flow.steps.iter().rposition(|step| step["name"] == flow.rows.port).unwrap_or(flow.steps.len() - 1);
    flow.steps[own]["label"] = xml.text("name").into();
    let errors = flow.error_rows()?;
    let others =
        Vec::from_iter(targets.iter().copied().filter(|target| errors.as_ref().is_none_or(|(own, _)| own != target)));
    let mut outputs = routes::outputs(flow, &others)?;
    errors
        .into_iter()
        .for_each(|(own, rows)| outputs.insert(targets.iter().take_while(|target| **target != own).count(), rows));
    Ok(outputs)
}

/// Also gives the rows that leave each step, by its name.
pub fn convert<'a>(root: Xml<'a>, servers: &mut Servers, origin: &Origin) -> Result<(Canvas, HashMap<&'a str, Rows>)> {
    let mut nodes = nodes(root)?;
    // Kettle runs a step that has no hop, but not one whose hops are all disabled.
    let (ends, is_alone) = (HashSet::<_>::from_iter(root.texts("order/hop/from|order/hop/to")), nodes.len() == 1);
    // A pipeline needs a step, so one that does nothing keeps its dummy.
    let takes_rows =
        |xml: Xml| KettleStep::of(xml).is_ok_and(|known| known.merges) || (xml.word("type") == "dummy" && !is_alone);
    let is_used = |node: &Node| {
        !node.targets.is_empty()
            || !(ends.contains(node.name) || takes_rows(node.xml) || node.xml.word("GUI/draw") == "n")
    };
    let mut ready =
        VecDeque::from_iter((0..nodes.len()).filter(|place| nodes[*place].awaited == 0 && is_used(&nodes[*place])));
    let idle = nodes.iter().filter(|node| node.awaited == 0 && !is_used(node));
    let (mut canvas, mut names, mut leaving) = (Canvas::default(), Unique::default(), HashMap::new());
    canvas.notes.extend(idle.map(|node| Problem::new(codes::STEP_WITHOUT_HOPS).arg("name", node.name)));
    while let Some(next) = ready.pop_front() {
        let (inputs, node) = (std::mem::take(&mut nodes[next].inputs), &nodes[next]);
        let (xml, name, label, targets) = (node.xml, identifier(node.name), node.name, node.targets.clone());
        let ports = Vec::from_iter(inputs.iter().map(|(_, rows)| rows.port.clone()));
        let target_names = Vec::from_iter(targets.iter().map(|target| nodes[*target].name));
        let taken = names.clone();
        let mut flow = Flow {
            xml,
            servers,
            origin,
            rows: Rows::default(),
            inputs,
            branches: Vec::new(),
            error_hop: ErrorHop::of(root, label, &target_names),
            steps: Vec::new(),
            entered: Vec::new(),
            notes: Vec::new(),
            name: &name,
            names: &mut names,
        };
        let feeding = nodes.iter().filter(|node| node.targets.contains(&next));
        let feeding = Vec::from_iter(feeding.map(|node| (node.xml, node.targets.len())));
        let outputs =
            convert_step(&mut flow, &target_names, copies::act_as_one(xml, &feeding)).unwrap_or_else(|reason| {
                *flow.names = taken;
                (flow.steps, flow.notes, flow.rows) = Default::default();
                flow.add_after(&ports, origin.placeholder(xml, &reason));
                canvas.refuse(&flow.rows.port, xml, reason);
                vec![flow.rows.clone(); targets.len()]
            });
        canvas.draw(xml, flow.steps, 0);
        canvas.note(xml, flow.notes);
        leaving.insert(label, flow.rows);
        for (target, rows) in targets.into_iter().zip(outputs) {
            nodes[target].inputs.push((label.to_owned(), rows));
            nodes[target].awaited -= 1;
            ready.extend((nodes[target].awaited == 0).then_some(target));
        }
    }
    if let Some(node) = nodes.iter().find(|node| node.awaited > 0) {
        return Err(Problem::new(codes::HOPS_IN_A_CIRCLE).arg("name", node.name).into());
    }
    Ok((canvas, leaving))
}
