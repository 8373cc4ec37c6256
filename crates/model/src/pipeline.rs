//! The pipeline document. Steps' settings and run controls stay untyped here, so a document with an unknown step or
//! a broken setting still opens, and saves without losing it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::switches::Switched;
use crate::yaml::{self, Places};
use crate::{Problem, Result, codes, settings};

pub const VERSION: u64 = 1;
pub const SUFFIX: &str = ".pipeline.yaml";
const CONTROLS: [&str; 7] = ["speed", "error-limit", "dirty", "restore", "log", "metrics", "spark"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Pipeline {
    pub version: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub parameters: IndexMap<String, Parameter>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub speed: Option<Map<String, Value>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error_limit: Option<Map<String, Value>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dirty: Option<Map<String, Value>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restore: Option<Map<String, Value>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<Map<String, Value>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub metrics: Option<Map<String, Value>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spark: Option<Map<String, Value>>,
    pub steps: Vec<StepEntry>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub layout: IndexMap<String, Point>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Whether a calling document's variable of this name leaves it as it is.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub local: bool,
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
    /// Those of `from` that are switched off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub disabled: Option<Upstream>,
    #[serde(flatten)]
    pub settings: Map<String, Value>,
    #[serde(skip)]
    pub nested: Nested,
}

/// What a step has once a pipeline's sub-pipelines have been put in their places.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Nested {
    /// For a step of a sub-pipeline, that document's path.
    pub document: Option<String>,
    /// And the values of its parameters.
    pub variables: Arc<BTreeMap<String, String>>,
    /// For a step that calls one, why that is not in its place.
    pub problems: Vec<Problem>,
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

/// Text on the canvas.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Note {
    pub text: String,
    pub x: serde_json::Number,
    pub y: serde_json::Number,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub width: Option<serde_json::Number>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub height: Option<serde_json::Number>,
}

pub(crate) fn check_version(version: Option<u64>) -> Result<()> {
    match version.filter(|version| *version != VERSION) {
        Some(version) => Err(Problem::new(codes::UNKNOWN_VERSION).arg("version", version).at("version").into()),
        None => Ok(()),
    }
}

impl Upstream {
    pub fn names(this: &Option<Self>) -> &[String] {
        match this {
            None => &[],
            Some(Self::One(name)) => std::slice::from_ref(name),
            Some(Self::Many(names)) => names,
        }
    }

    pub fn names_mut(this: &mut Option<Self>) -> &mut [String] {
        match this {
            None => &mut [],
            Some(Self::One(name)) => std::slice::from_mut(name),
            Some(Self::Many(names)) => names,
        }
    }
}

impl StepEntry {
    pub fn upstream(&self) -> &[String] {
        Upstream::names(&self.from)
    }
}

impl Switched for StepEntry {
    const HOPS: &str = "from";

    fn name(&self) -> &str {
        &self.name
    }

    fn hops(&mut self) -> &mut Option<Upstream> {
        &mut self.from
    }

    fn disabled(&self) -> &[String] {
        Upstream::names(&self.disabled)
    }
}

impl Pipeline {
    pub fn read(path: &Path) -> Result<(Self, Places)> {
        let (value, places) = yaml::read(path)?;
        Ok((Self::from_value(value).map_err(|problems| places.locate_all(problems))?, places))
    }

    pub fn from_value(mut value: Value) -> Result<Self> {
        // Before anything else: a later version's keys would all be reported as unknown.
        check_version(value["version"].as_u64())?;
        // A bare `dirty:` asks for the defaults.
        let controls = value.as_object_mut().into_iter().flatten().filter(|(key, _)| CONTROLS.contains(&key.as_str()));
        controls.filter(|(_, control)| control.is_null()).for_each(|(_, control)| *control = Map::new().into());
        static SCHEMA: LazyLock<Value> = LazyLock::new(settings::schema::<Pipeline>);
        settings::read(value, &SCHEMA, None)
    }

    /// The keys that [`crate::controls::Controls`] reads.
    pub fn controls(&self) -> Map<String, Value> {
        let values =
            [&self.speed, &self.error_limit, &self.dirty, &self.restore, &self.log, &self.metrics, &self.spark];
        CONTROLS.iter().zip(values).filter_map(|(key, value)| Some((key.to_string(), value.clone()?.into()))).collect()
    }

    /// With `names` among its parameters, so that it may be given values that it does not use.
    pub fn declaring<'a>(mut self, names: impl Iterator<Item = &'a String>) -> Self {
        for name in names {
            if !self.parameters.keys().any(|known| crate::names::same(known, name)) {
                self.parameters.insert(name.clone(), Parameter::default());
            }
        }
        self
    }

    pub fn locate(&self, problem: Problem, places: &Places) -> Problem {
        places.locate_entry(problem, "steps", self.steps.iter().map(|step| &step.name))
    }
}
