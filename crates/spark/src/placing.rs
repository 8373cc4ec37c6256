//! Which steps run on the cluster.
//!
//! A step runs there if it can. Local rows reach the cluster as a staged file, which is whole only at their end, so what
//! follows a staged file never feeds this machine again: a local step that waits for it could be holding its rows up.

use std::collections::HashMap;

use samovar_engine::{Checked, Planned, Wanted};
use samovar_model::Problem;
use samovar_model::graph::{ERRORS, MAIN, Port};
use samovar_step::Plan;

use crate::sql::{Order, View};
use crate::views::queries;
use crate::{codes, ends};

pub fn port(step: usize, name: &str) -> Port {
    Port { step, name: name.to_owned() }
}

pub struct Placing<'a> {
    pub checked: &'a Checked,
    wanted: &'a Wanted,
    /// The steps that read each port.
    pub readers: HashMap<Port, Vec<usize>>,
    /// For each step that stays on this machine, why.
    pub local: HashMap<usize, Problem>,
}

impl<'a> Placing<'a> {
    pub fn new(checked: &'a Checked, wanted: &'a Wanted) -> Self {
        let mut this = Self { checked, wanted, readers: HashMap::new(), local: HashMap::new() };
        for (step, planned) in this.steps() {
            planned.inputs.iter().for_each(|input| this.readers.entry(input.clone()).or_default().push(step));
        }
        for (step, planned) in this.steps() {
            let is_tracked = matches!(&planned.plan, Plan::Source(source) if source.tracked().is_some())
                || planned
                    .inputs
                    .iter()
                    .any(|input| this.local.get(&input.step).is_some_and(|why| why.code == codes::LOCAL_FOR_PROGRESS));
            let has_error_hop = checked
                .graph
                .inputs
                .iter()
                .flatten()
                .flatten()
                .chain(this.shown())
                .any(|input| *input == port(step, ERRORS));
            let inputs = vec![View { name: String::new(), order: Order::Kept }; planned.inputs.len()];
            let reason = match queries(planned, &inputs) {
                _ if is_tracked => Problem::new(codes::LOCAL_FOR_PROGRESS),
                Err(problems) => problems.into_first(),
                _ if has_error_hop => Problem::new(codes::LOCAL_FOR_ERRORS),
                _ if matches!(planned.plan, Plan::Sink { .. }) && *wanted != Wanted::Run => {
                    Problem::new(codes::NOTHING_WRITTEN_THERE)
                }
                _ => continue,
            };
            this.local.insert(step, reason);
        }
        while let Some((step, reason)) = this.next_to_stay() {
            this.local.insert(step, reason);
        }
        this
    }

    /// Each after those that feed it.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = (usize, &'a Planned)> + use<'a> {
        let checked = self.checked;
        checked.graph.order.iter().filter_map(|step| Some((*step, checked.steps[*step].as_ref()?)))
    }

    fn shown(&self) -> Option<&'a Port> {
        if let Wanted::Preview(port, _) = self.wanted { Some(port) } else { None }
    }

    pub fn readers_of(&self, step: usize, planned: &Planned, are_local: bool) -> Vec<(&'static str, usize)> {
        let of_port = |name: &&'static str| {
            Vec::from_iter(self.readers.get(&port(step, name)).into_iter().flatten().map(|reader| (*name, *reader)))
        };
        planned
            .ports
            .keys()
            .flat_map(of_port)
            .filter(|(_, reader)| self.local.contains_key(reader) == are_local)
            .collect()
    }

    /// A step whose rows this machine needs, and which the cluster cannot give or would gain nothing by giving.
    fn next_to_stay(&self) -> Option<(usize, Problem)> {
        let (mut follows_staged, mut combines) =
            (vec![false; self.checked.steps.len()], vec![false; self.checked.steps.len()]);
        let remote = || self.steps().filter(|(step, _)| !self.local.contains_key(step));
        for (step, planned) in remote() {
            follows_staged[step] =
                planned.inputs.iter().any(|input| self.local.contains_key(&input.step) || follows_staged[input.step]);
            combines[step] = matches!(&planned.plan, Plan::Rows(rows) if !samovar_engine::is_rowwise(&rows.0))
                || planned.inputs.iter().any(|input| combines[input.step]);
        }
        remote().rev().find_map(|(step, planned)| {
            let (readers, shown) =
                (self.readers_of(step, planned, true), self.shown().filter(|shown| shown.step == step));
            let is_end = !matches!(planned.plan, Plan::Sink { .. }) && self.readers_of(step, planned, false).is_empty();
            let is_other_port =
                readers.iter().any(|(name, _)| *name != MAIN) || shown.is_some_and(|shown| shown.name != MAIN);
            let is_idle = is_end && !combines[step] && shown.is_none();
            let is_fetched = is_end || !readers.is_empty();
            let reason = || {
                Problem::new(codes::LOCAL_FOR_READER)
                    .arg("name", &self.checked.names[readers.first().map_or(step, |(_, reader)| *reader)])
            };
            match ends::fetched(&planned.ports[MAIN]) {
                _ if is_fetched && (follows_staged[step] || is_other_port || is_idle) => Some((step, reason())),
                Err(problems) if is_fetched => Some((step, problems.into_first())),
                _ => None,
            }
        })
    }
}
