//! The workflow document. As in a pipeline, an action's settings stay untyped here.

use std::path::Path;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::pipeline::{Note, Parameter, Point, Upstream, check_version};
use crate::switches::{self, Switched};
use crate::yaml::{self, Places};
use crate::{Problem, Problems, Result, settings};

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
    /// Whether branches take turns, in the order of the actions.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub one_at_a_time: bool,
    /// The variables that do not go back to a workflow that calls it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub private_variables: Vec<String>,
    pub actions: Vec<ActionEntry>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub layout: IndexMap<String, Point>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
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
    /// Those of `after` that are switched off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub disabled: Option<Upstream>,
    #[serde(flatten)]
    pub settings: Map<String, Value>,
}

impl Switched for ActionEntry {
    const HOPS: &str = "after";

    fn name(&self) -> &str {
        &self.name
    }

    fn hops(&mut self) -> &mut Option<Upstream> {
        &mut self.after
    }

    fn disabled(&self) -> &[String] {
        Upstream::names(&self.disabled)
    }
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
        Ok((Self::from_value(value).map_err(|problems| places.locate_all(problems))?, places))
    }

    pub fn from_value(value: Value) -> Result<Self> {
        check_version(value["version"].as_u64())?;
        settings::read(value, &settings::schema::<Self>(), None)
    }

    pub fn locate(&self, problem: Problem, places: &Places) -> Problem {
        places.locate_entry(problem, "actions", self.actions.iter().map(|action| &action.name))
    }

    /// Without the hops that are disabled, and the actions that are off; and the names of those.
    pub fn enabled(&self, problems: &mut Problems) -> (Self, Vec<String>) {
        let (actions, off) = switches::enabled(&self.actions, problems);
        let (off, on): (Vec<_>, Vec<_>) = actions.into_iter().zip(off).partition(|(_, is_off)| *is_off);
        let actions = on.into_iter().map(|(action, _)| action).collect();
        (Self { actions, ..self.clone() }, off.into_iter().map(|(action, _)| action.name).collect())
    }

    pub fn rounds(&self) -> u64 {
        self.max_rounds.unwrap_or(10_000)
    }
}
