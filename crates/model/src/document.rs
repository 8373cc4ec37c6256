//! Either kind of document, and what one that calls another must know of it.

use std::collections::BTreeMap;
use std::path::Path;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::parameters::{BIZDATE, is_referred_to};
use crate::pipeline::{Parameter, Pipeline};
use crate::project::Project;
use crate::workflow::{self, Workflow};
use crate::yaml::Places;
use crate::{Problem, Problems, Result, codes, names};

/// The setting in which a step or an action names a document.
pub const LINK: &str = "run";

#[derive(Clone, Serialize)]
#[serde(untagged)]
#[expect(clippy::large_enum_variant, reason = "a run has few")]
pub enum Document {
    Pipeline(Pipeline),
    Workflow(Workflow),
}

impl Document {
    pub fn read(path: &Path) -> Result<(Self, Places)> {
        match workflow::is_workflow(path) {
            true => Workflow::read(path).map(|(workflow, places)| (Self::Workflow(workflow), places)),
            false => Pipeline::read(path).map(|(pipeline, places)| (Self::Pipeline(pipeline), places)),
        }
    }

    pub fn locate(&self, problem: Problem, places: &Places) -> Problem {
        match self {
            Self::Pipeline(pipeline) => pipeline.locate(problem, places),
            Self::Workflow(workflow) => workflow.locate(problem, places),
        }
    }

    pub fn suffix(&self) -> &'static str {
        if matches!(self, Self::Pipeline(_)) { crate::pipeline::SUFFIX } else { workflow::SUFFIX }
    }

    pub fn parameters(&self) -> &IndexMap<String, Parameter> {
        let (Self::Pipeline(Pipeline { parameters, .. }) | Self::Workflow(Workflow { parameters, .. })) = self;
        parameters
    }

    pub fn parameters_mut(&mut self) -> &mut IndexMap<String, Parameter> {
        let (Self::Pipeline(Pipeline { parameters, .. }) | Self::Workflow(Workflow { parameters, .. })) = self;
        parameters
    }

    /// The name, type and settings of each step or action.
    pub fn entries(&self) -> Vec<(&str, &str, &Map<String, Value>)> {
        match self {
            Self::Pipeline(Pipeline { steps, .. }) => {
                steps.iter().map(|step| (&*step.name, &*step.kind, &step.settings)).collect()
            }
            Self::Workflow(Workflow { actions, .. }) => {
                actions.iter().map(|action| (&*action.name, &*action.kind, &action.settings)).collect()
            }
        }
    }

    /// Those of a caller's `variables` that reach it. With `own_defaults`, none replaces a default that is not empty.
    pub fn inherited(&self, variables: &BTreeMap<String, String>, own_defaults: bool) -> BTreeMap<String, String> {
        let stands = |parameter: &Parameter| {
            parameter.local || (own_defaults && parameter.default.as_ref().is_some_and(|value| !value.is_empty()))
        };
        let mut all = variables.clone();
        all.retain(|name, _| !self.parameters().iter().any(|(own, it)| names::same(own, name) && stands(it)));
        all
    }
}

/// The names that a document uses.
#[derive(Default)]
pub struct Mentions {
    /// In lower case, with the URLs of the project's connections.
    text: String,
    declared: Vec<String>,
}

impl Mentions {
    pub fn of(document: &Document, project: &Project) -> Self {
        let urls = project.connections.values().map(|connection| connection.url.as_str());
        let text = (serde_json::to_string(document).unwrap_or_default() + &urls.collect::<String>()).to_lowercase();
        Self { text, declared: document.parameters().keys().cloned().collect() }
    }

    /// In `${...}`, as a parameter's or a field's name, or in a script's quotes.
    pub fn has(&self, name: &str) -> bool {
        let lower = name.to_lowercase();
        lower == BIZDATE
            || is_referred_to(name, &self.text)
            || [format!("\"{lower}\":"), format!("\"{lower}\\\""), format!("'{lower}'")]
                .iter()
                .any(|form| self.text.contains(form))
    }

    /// A misspelt name would otherwise run the document on its default.
    pub fn check<'a>(&self, given: impl Iterator<Item = &'a String>) -> Result<()> {
        let problem = |name: &String| {
            names::unknown(codes::UNUSED_PARAMETER, name, self.declared.iter().map(String::as_str))
                .at(format!("parameters/{name}"))
        };
        Problems::from(Vec::from_iter(given.filter(|name| !self.has(name)).map(problem))).or(())
    }
}
