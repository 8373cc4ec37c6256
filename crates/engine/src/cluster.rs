//! A run of which a cluster does a part. The engine only lets it change the plans, and then runs what is left.

use std::sync::Arc;

use indexmap::IndexMap;
use samovar_model::graph::Port;
use samovar_model::{Problem, Result};
use samovar_step::spark::Spark;
use schemars::JsonSchema;
use serde::Serialize;

use crate::check::{Checked, Planned};

#[derive(PartialEq)]
pub enum Wanted {
    Run,
    Rehearsal,
    /// So many rows of a port.
    Preview(Port, usize),
}

/// Where a step runs.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Placement {
    /// On the cluster, by these statements.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sql: Option<String>,
    /// Or on this machine, for this reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Problem>,
}

pub trait Cluster: Send + Sync {
    fn spark(&self) -> &Spark;

    /// Takes its steps out of `checked`, and adds its problems there. It may read, but never writes.
    fn place(self: Arc<Self>, checked: &mut Checked, wanted: &Wanted) -> Result<IndexMap<String, Placement>>;
}

impl Checked {
    /// A step that the document does not have, after all others.
    pub fn add(&mut self, name: String, planned: Planned) {
        self.graph.order.push(self.steps.len());
        self.graph.inputs.push(Some(planned.inputs.clone()));
        self.names.push(name);
        self.steps.push(Some(planned));
    }

    /// Nothing, in a local run.
    pub(crate) fn place(&mut self, wanted: &Wanted) -> Result<IndexMap<String, Placement>> {
        self.cluster.take().map_or(Ok(IndexMap::new()), |cluster| cluster.place(self, wanted))
    }
}
