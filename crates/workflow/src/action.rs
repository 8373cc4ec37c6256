//! One definition per action: a settings struct that runs.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use samovar_engine::Context;
use samovar_model::handover::{Handover, ResultRows};
use samovar_model::parameters::Parameters;
use samovar_model::project::Project;
use samovar_model::{Result, settings};
use samovar_step::operator::Say;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use crate::flow::Scope;
use crate::ledger::Entry;

/// An action's settings. Their doc comments are its help, in the form and in the reference.
pub trait Action: DeserializeOwned + JsonSchema {
    const TYPE: &str;
    const TITLE: &str;
    const CATEGORY: ActionCategory;
    const ALIASES: &[&str];
    const ROLE: Role = if matches!(Self::CATEGORY, ActionCategory::Condition) { Role::Asks } else { Role::Acts };

    /// Finds what it can without running. It may read, but never writes.
    fn check(&self, _project: &Project, _parameters: &Parameters) -> Result<()> {
        Ok(())
    }

    /// Likewise, for the document that it names.
    fn check_link(&self, _cx: &Context) -> Result<()> {
        Ok(())
    }

    fn run(&self, cx: &ActionContext) -> Result<Outcome>;
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ActionCategory {
    Run,
    Control,
    Condition,
    Task,
    #[serde(rename = "built-in")]
    BuiltIn,
}

/// What an action means to the flow around it.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Acts,
    /// It may set variables of any name.
    Sets,
    /// It sets variables, and may end a cycle.
    Scripts,
    /// It answers true or false. If it fails, it has answered neither.
    Asks,
    /// The failures that led to it count as handled.
    Forgives,
    /// It ends the whole workflow.
    Aborts,
}

#[derive(Default)]
pub struct Outcome {
    pub is_false: bool,
    pub handover: Handover,
    pub rows: u64,
    pub bad_rows: u64,
    pub commits: u64,
}

impl Outcome {
    pub fn answer(is_true: bool) -> Self {
        Self { is_false: !is_true, ..Self::default() }
    }

    pub fn setting(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        Self { handover: Handover { rows: None, variables: variables.into_iter().collect() }, ..Self::default() }
    }
}

#[derive(Clone)]
pub struct ActionContext<'a> {
    pub scope: &'a Scope<'a>,
    /// Its place in the ledger.
    pub entry: Entry,
    /// The workflow's variables as they were when it started, and all that `${...}` gives with them.
    pub variables: BTreeMap<String, String>,
    pub parameters: Parameters,
    pub received: Arc<ResultRows>,
    /// Whether the hop that led here came from a failure.
    pub has_failed: bool,
    /// For the pipelines that it runs.
    pub options: samovar_engine::Options,
    pub stop: CancellationToken,
}

impl ActionContext<'_> {
    pub fn project(&self) -> &Project {
        &self.scope.cx.project
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.project().root.join(path)
    }

    pub fn say(&self) -> Say {
        self.scope.logs.say(&self.entry.action)
    }
}

/// The settings that every action has.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Common {
    /// With several hops into it, when it runs. It runs once, after all of them have ended.
    #[serde(default)]
    #[schemars(extend("default" = "all"))]
    pub when: When,
    /// Tries again after a failure.
    pub retry: Option<Retry>,
    /// How long each try may take before it is stopped, and fails.
    pub timeout_seconds: Option<f64>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum When {
    /// If every branch that was taken has arrived.
    #[default]
    All,
    /// If any has.
    Any,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", default)]
pub struct Retry {
    /// How many more tries there are.
    pub times: u32,
    /// The wait before the first of them.
    #[schemars(extend("default" = 1))]
    pub wait_seconds: f64,
    /// Each wait is this many times the one before, up to an hour.
    #[schemars(extend("default" = 2))]
    pub factor: f64,
}

impl Default for Retry {
    fn default() -> Self {
        Self { times: 3, wait_seconds: 1.0, factor: 2.0 }
    }
}

static COMMON: std::sync::LazyLock<Value> = std::sync::LazyLock::new(settings::schema::<Common>);

/// An [`Action`] without its Rust type.
pub struct ActionKind {
    pub name: &'static str,
    pub title: &'static str,
    pub category: ActionCategory,
    pub aliases: &'static [&'static str],
    pub ports: &'static [&'static str],
    /// With the common settings last.
    pub schema: Value,
    pub(crate) role: Role,
    check: fn(Value, &Value, &Context, &Parameters) -> Result<()>,
    run: fn(Value, &Value, &ActionContext) -> Result<Outcome>,
}

/// The common settings, or else the action's own.
pub(crate) fn part(settings: &Map<String, Value>, is_common: bool) -> Value {
    settings
        .iter()
        .filter(|(key, _)| COMMON["properties"].get(key).is_some() == is_common)
        .map(|(key, value)| (key, value.clone()))
        .collect()
}

impl Common {
    pub fn of(settings: &Map<String, Value>, parameters: &Parameters) -> Result<Self> {
        settings::read(part(settings, true), &COMMON, Some(parameters))
    }
}

impl ActionKind {
    pub(crate) fn of<A: Action>() -> Self {
        let mut schema = settings::schema::<A>();
        for (key, setting) in COMMON["properties"].as_object().into_iter().flatten() {
            schema["properties"][key] = setting.clone();
        }
        Self {
            name: A::TYPE,
            title: A::TITLE,
            category: A::CATEGORY,
            aliases: A::ALIASES,
            ports: match A::ROLE {
                Role::Aborts => &[],
                Role::Forgives => &crate::graph::PORTS[..1],
                _ => &crate::graph::PORTS,
            },
            schema,
            role: A::ROLE,
            check: |value, schema, cx, parameters| {
                let action = settings::read::<A>(value, schema, Some(parameters))?;
                action.check_link(cx).and_then(|()| action.check(&cx.project, parameters))
            },
            run: |value, schema, cx| settings::read::<A>(value, schema, Some(&cx.parameters))?.run(cx),
        }
    }

    pub(crate) fn check(&self, settings: &Map<String, Value>, cx: &Context, parameters: &Parameters) -> Result<()> {
        (self.check)(part(settings, false), &self.schema, cx, parameters)
    }

    pub(crate) fn run(&self, settings: &Map<String, Value>, cx: &ActionContext) -> Result<Outcome> {
        (self.run)(part(settings, false), &self.schema, cx)
    }
}

/// Negative is none, and more than a century is a century.
pub fn seconds(seconds: f64) -> std::time::Duration {
    std::time::Duration::try_from_secs_f64(seconds.clamp(0.0, 3e9)).unwrap_or_default()
}
