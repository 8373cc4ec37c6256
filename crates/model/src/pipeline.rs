//! The pipeline document. A step's settings stay untyped here, so a document with an unknown step or
//! a broken setting still opens, and saves without losing it.

use std::path::Path;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::yaml::{self, Places};
use crate::{Problem, Result, codes, settings};

pub const VERSION: u64 = 1;
pub const SUFFIX: &str = ".pipeline.yaml";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Pipeline {
    pub version: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub parameters: IndexMap<String, Parameter>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error_limit: Option<ErrorLimit>,
    pub steps: Vec<StepEntry>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub layout: IndexMap<String, Point>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

/// How many bad rows that reach no `errors` port a run may leave out before it fails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ErrorLimit {
    pub rows: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StepEntry {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<Upstream>,
    #[serde(flatten)]
    pub settings: Map<String, Value>,
}

/// The steps that feed a step, each as `step` or `step.port`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a step's name, or a list of names")]
pub enum Upstream {
    One(String),
    Many(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Point {
    pub x: serde_json::Number,
    pub y: serde_json::Number,
}

pub(crate) fn check_version(version: Option<u64>) -> Result<()> {
    match version.filter(|version| *version != VERSION) {
        Some(version) => Err(Problem::new(codes::UNKNOWN_VERSION).arg("version", version).at("version").into()),
        None => Ok(()),
    }
}

impl StepEntry {
    pub fn upstream(&self) -> &[String] {
        match &self.from {
            None => &[],
            Some(Upstream::One(name)) => std::slice::from_ref(name),
            Some(Upstream::Many(names)) => names,
        }
    }
}

impl Pipeline {
    pub fn read(path: &Path) -> Result<(Self, Places)> {
        let (value, places) = yaml::read(path)?;
        Ok((Self::from_value(value).map_err(|problems| places.locate_all(problems))?, places))
    }

    pub fn from_value(value: Value) -> Result<Self> {
        // Before anything else: a later version's keys would all be reported as unknown.
        check_version(value["version"].as_u64())?;
        settings::read(value, &settings::schema::<Self>(), None)
    }

    /// Points a problem that has no place in a data file at its place in this document.
    pub fn locate(&self, problem: Problem, places: &Places) -> Problem {
        if problem.file.is_some() || problem.row.is_some() {
            return problem;
        }
        let step = self.steps.iter().rposition(|step| Some(&step.name) == problem.step.as_ref());
        let path = match (step, &problem.at) {
            (Some(index), at) => format!("steps/{index}/{}", at.as_deref().unwrap_or_default()),
            (None, Some(at)) => at.clone(),
            (None, None) => return problem,
        };
        places.locate(problem, &path)
    }
}
