//! One definition per step: a settings struct that plans.

use std::sync::{Arc, LazyLock};

use samovar_model::{Result, settings};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Plan, PlanContext};

/// A step's settings. Their doc comments are its help, in the form and in the reference.
pub trait Step: DeserializeOwned + JsonSchema {
    const TYPE: &str;
    const TITLE: &str;
    const CATEGORY: Category;
    const INPUTS: Inputs = if matches!(Self::CATEGORY, Category::Input) { Inputs::NONE } else { Inputs::ONE };
    /// The ports besides `main`.
    const PORTS: &[&str] = &[samovar_model::graph::ERRORS];
    /// Kettle's names for the same work, for the palette's search.
    const ALIASES: &[&str];

    /// May read, but never writes.
    fn plan(&self, cx: &PlanContext) -> Result<Plan>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "StepCategory")]
pub enum Category {
    Input,
    Transform,
    Flow,
    Output,
}

/// How many hops may enter a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Inputs {
    pub min: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<usize>,
}

impl Inputs {
    pub const NONE: Self = Self { min: 0, max: Some(0) };
    pub const ONE: Self = Self { min: 1, max: Some(1) };
    pub const TWO: Self = Self { min: 2, max: Some(2) };
}

/// A [`Step`] without its Rust type, as the engine and the palette list it.
#[derive(Clone)]
pub struct StepKind {
    pub name: &'static str,
    pub title: &'static str,
    pub category: Category,
    pub inputs: Inputs,
    pub ports: Vec<&'static str>,
    pub aliases: &'static [&'static str],
    /// Made when it is first needed: making those of all steps would take a tenth of a small run.
    pub schema: Arc<LazyLock<Value>>,
    plan: fn(Value, &Value, &PlanContext) -> Result<Plan>,
}

impl StepKind {
    pub fn of<S: Step>() -> Self {
        let main = (S::CATEGORY != Category::Output).then_some(samovar_model::graph::MAIN);
        Self {
            name: S::TYPE,
            title: S::TITLE,
            category: S::CATEGORY,
            inputs: S::INPUTS,
            ports: main.into_iter().chain(S::PORTS.iter().copied()).collect(),
            aliases: S::ALIASES,
            schema: Arc::new(LazyLock::new(settings::schema::<S>)),
            plan: |value, schema, cx| {
                let step: S = settings::read(value, schema, Some(cx.parameters))?;
                if cx.has_inputs_known() { step.plan(cx) } else { Err(Default::default()) }
            },
        }
    }

    /// Where the fields of an input are unknown, this only checks the settings, and fails even if they have no problem.
    pub fn plan(&self, settings: Value, cx: &PlanContext) -> Result<Plan> {
        (self.plan)(settings, &self.schema, cx)
    }
}
