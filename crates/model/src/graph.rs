//! The rules of a drawing that need no knowledge of step types: names, hops and cycles.

use std::collections::HashSet;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::pipeline::StepEntry;
use crate::{Problem, Problems, Result, codes, names};

/// The port that a hop leaves by when it names none.
pub const MAIN: &str = "main";
pub const ERRORS: &str = "errors";

const MAX_NAME_CHARACTERS: usize = 64;

/// One output of one step.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Port {
    pub step: usize,
    pub name: String,
}

impl Port {
    /// Reads `step` or `step.port`.
    pub fn find(reference: &str, steps: &[StepEntry]) -> Result<Self> {
        let (step, port) = reference.split_once('.').unwrap_or((reference, MAIN));
        let step = names::find(step, steps.iter().map(|step| step.name.as_str()), codes::UNKNOWN_STEP)?;
        Ok(Self { step, name: port.to_lowercase() })
    }
}

pub struct Graph {
    /// Every step, each after those that feed it.
    pub order: Vec<usize>,
    /// What feeds each step; `None` for a step with a dangling hop or on a cycle.
    pub inputs: Vec<Option<Vec<Port>>>,
}

/// Of a pipeline's steps, or a workflow's actions.
pub fn name_problems<'a>(all: impl Iterator<Item = &'a String>) -> Vec<Problem> {
    let mut seen = HashSet::new();
    let problem = |name: &'a String| {
        let is_word = names::is_word(name) && name.chars().count() <= MAX_NAME_CHARACTERS;
        let code = if is_word { (!seen.insert(name)).then_some(codes::DUPLICATE_STEP)? } else { codes::BAD_STEP_NAME };
        Some(Problem::new(code).step(name).at("name"))
    };
    all.filter_map(problem).collect()
}

impl Graph {
    pub fn new(steps: &[StepEntry], problems: &mut Problems) -> Self {
        let mut graph = DiGraph::<(), ()>::new();
        let nodes: Vec<NodeIndex> = steps.iter().map(|_| graph.add_node(())).collect();
        problems.add(name_problems(steps.iter().filter(|step| step.nested.document.is_none()).map(|step| &step.name)));
        let mut inputs = Vec::new();
        for (step, node) in steps.iter().zip(&nodes) {
            let mut ports: Vec<Port> = Vec::new();
            for reference in step.upstream() {
                match Port::find(reference, steps) {
                    Ok(port) if ports.contains(&port) => {
                        problems
                            .add(Problem::new(codes::DUPLICATE_HOP).arg("name", reference).step(&step.name).at("from"));
                    }
                    Ok(port) => {
                        graph.add_edge(nodes[port.step], *node, ());
                        ports.push(port);
                    }
                    Err(dangling) => problems.add(dangling.step(&step.name).at("from")),
                }
            }
            inputs.push((ports.len() == step.upstream().len()).then_some(ports));
        }

        let mut order = Vec::new();
        for mut component in kosaraju_scc(&graph).into_iter().rev() {
            component.sort();
            if component.len() > 1 || graph.contains_edge(component[0], component[0]) {
                let circle = names::list(component.iter().map(|node| steps[node.index()].name.as_str()));
                let first = &steps[component[0].index()].name;
                problems.add(Problem::new(codes::CYCLE).arg("steps", circle).step(first).at("from"));
                component.iter().for_each(|node| inputs[node.index()] = None);
            }
            order.extend(component.iter().map(|node| node.index()));
        }
        Self { order, inputs }
    }

    /// For each step, whether it is `last` or feeds it.
    pub fn leading_to(&self, last: usize) -> Vec<bool> {
        let mut leads = vec![false; self.inputs.len()];
        leads[last] = true;
        for &step in self.order.iter().rev() {
            if leads[step] {
                self.inputs[step].iter().flatten().for_each(|port| leads[port.step] = true);
            }
        }
        leads
    }
}
