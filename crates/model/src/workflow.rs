//! The workflow document. As in a pipeline, an action's settings stay untyped here.

use std::path::Path;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::pipeline::{Parameter, Point, Upstream, check_version};
use crate::yaml::{self, Places};
use crate::{Problem, Result, settings};

pub const SUFFIX: &str = ".workflow.yaml";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Workflow {
    pub version: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub parameters: IndexMap<String, Parameter>,
    /// How often a hop may go back, or a `while` loop go round.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_rounds: Option<u64>,
    pub actions: Vec<ActionEntry>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub layout: IndexMap<String, Point>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ActionEntry {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Each as `action`, `action.failure` or `action.always`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<Upstream>,
    #[serde(flatten)]
    pub settings: Map<String, Value>,
}

/// By its name, or else by having `actions`.
pub fn is_workflow(path: &Path) -> bool {
    let name = path.to_string_lossy();
    name.ends_with(SUFFIX)
        || (!name.ends_with(crate::pipeline::SUFFIX)
            && yaml::read(path).is_ok_and(|(value, _)| value.get("actions").is_some()))
}

impl Workflow {
    pub fn read(path: &Path) -> Result<(Self, Places)> {
        let (value, places) = yaml::read(path)?;
        let read = check_version(value["version"].as_u64())
            .and_then(|()| settings::read(value, &settings::schema::<Self>(), None));
        Ok((read.map_err(|problems| places.locate_all(problems))?, places))
    }

    pub fn locate(&self, problem: Problem, places: &Places) -> Problem {
        places.locate_entry(problem, "actions", self.actions.iter().map(|action| &action.name))
    }

    pub fn rounds(&self) -> u64 {
        self.max_rounds.unwrap_or(10_000)
    }
}
