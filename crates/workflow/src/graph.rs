//! A workflow's hops. Those that close a cycle go back; without them the actions are a DAG.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, DfsEvent, Walker, depth_first_search};
use samovar_model::graph::name_problems;
use samovar_model::pipeline::Upstream;
use samovar_model::workflow::Workflow;
use samovar_model::{Problem, Problems, Result, names};

use crate::action::{ActionKind, Role};
use crate::{actions, codes};

pub const PORTS: [&str; 3] = ["success", "failure", "always"];

const MAX_ACTIONS: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
pub enum Port {
    Success,
    Failure,
    Always,
}

#[derive(Clone, Copy)]
pub struct Hop {
    pub from: usize,
    pub port: Port,
    pub to: usize,
}

pub struct Graph {
    /// `None` for an unknown type.
    pub kinds: Vec<Option<&'static ActionKind>>,
    /// The hops into each action, but for those that go back.
    pub into: Vec<Vec<Hop>>,
    pub back: Vec<Hop>,
    /// For each action, whether it reaches each other without going back. It reaches itself.
    pub reaches: Vec<Vec<bool>>,
}

impl Graph {
    pub fn new(workflow: &Workflow, problems: &mut Problems) -> Result<Self> {
        let entries = &workflow.actions;
        match entries.len() {
            0 => problems.add(Problem::new(codes::NO_ACTIONS).at("actions")),
            1..=MAX_ACTIONS => problems.add(name_problems(entries.iter().map(|entry| &entry.name))),
            _ => return Err(Problem::new(codes::TOO_MANY_ACTIONS).arg("limit", MAX_ACTIONS).into()),
        }
        let (mut kinds, mut hops) = (Vec::new(), Vec::new());
        for (to, entry) in entries.iter().enumerate() {
            let kind =
                names::find(&entry.kind, actions::kinds().iter().map(|kind| kind.name), codes::UNKNOWN_ACTION_TYPE);
            kinds.push(
                problems
                    .keep(kind.map_err(|found| found.at("type").step(&entry.name)))
                    .map(|index| &actions::kinds()[index]),
            );
            for reference in Upstream::names(&entry.after) {
                let (name, port) = reference.split_once('.').unwrap_or((reference, PORTS[0]));
                let hop = names::find(name, entries.iter().map(|entry| entry.name.as_str()), codes::UNKNOWN_ACTION)
                    .and_then(|from| {
                        let port = [Port::Success, Port::Failure, Port::Always]
                            [names::find(port, PORTS.into_iter(), codes::UNKNOWN_HOP)?];
                        Ok(Hop { from, port, to })
                    });
                hops.extend(problems.keep(hop.map_err(|found| found.at("after").step(&entry.name))));
            }
        }

        let graph = |hops: &[Hop]| {
            let mut graph = DiGraph::<(), ()>::new();
            entries.iter().for_each(|_| _ = graph.add_node(()));
            graph.extend_with_edges(hops.iter().map(|hop| (hop.from as u32, hop.to as u32)));
            graph
        };
        // From the actions that start with the workflow; a cycle that none leads to starts at its first in the document.
        let mut starts: Vec<_> = (0..entries.len()).map(NodeIndex::new).collect();
        starts.sort_by_key(|start| hops.iter().any(|hop| hop.to == start.index()));
        let mut back = Vec::new();
        depth_first_search(&graph(&hops.clone()), starts, |event| {
            if let DfsEvent::BackEdge(from, to) = event {
                back.extend(hops.extract_if(.., |hop| (hop.from, hop.to) == (from.index(), to.index())));
            }
        });
        let forward = graph(&hops);
        let reached = |start| {
            let mut reached = vec![false; entries.len()];
            Dfs::new(&forward, start).iter(&forward).for_each(|node| reached[node.index()] = true);
            reached
        };
        let into = (0..entries.len()).map(|to| hops.iter().filter(|hop| hop.to == to).copied().collect()).collect();
        let this = Self { kinds, into, back, reaches: forward.node_indices().map(reached).collect() };
        for hop in &this.back {
            let decides =
                |action: usize| this.kinds[action].is_none_or(|kind| matches!(kind.role, Role::Asks | Role::Scripts));
            if !(0..entries.len()).any(|action| this.is_on_the_way(hop, action) && decides(action)) {
                problems.add(Problem::new(codes::ENDLESS_CYCLE).step(&entries[hop.to].name).at("after"));
            }
        }
        Ok(this)
    }

    fn is_on_the_way(&self, back: &Hop, action: usize) -> bool {
        self.reaches[back.to][action] && self.reaches[action][back.from]
    }

    /// Whether `action` lies on a way from `head` back to it.
    pub fn is_in_cycle(&self, head: usize, action: usize) -> bool {
        self.back.iter().any(|hop| hop.to == head && self.is_on_the_way(hop, action))
    }
}
