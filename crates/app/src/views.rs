//! What commands answer. The designer's TypeScript types are generated from these.

use arrow::datatypes::Schema;
use indexmap::IndexMap;
use samovar_engine::Context;
use samovar_model::pipeline::Pipeline;
use samovar_model::{Problem, Result};
use samovar_step::mapping::Mapped;
use samovar_step::{Inputs, types};
use samovar_workflow::ActionCategory;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

#[derive(Serialize, JsonSchema)]
pub struct Field {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
}

pub fn fields(schema: &Schema) -> Vec<Field> {
    schema
        .fields()
        .iter()
        .map(|field| Field { name: field.name().clone(), kind: types::name(field.data_type()) })
        .collect()
}

#[derive(Serialize, JsonSchema)]
pub struct ProjectTree {
    pub name: String,
    pub root: String,
    pub documents: Vec<String>,
    /// Data files, to offer in path settings.
    pub files: Vec<String>,
    pub tables: Vec<Table>,
    pub connections: Vec<crate::connections::Connection>,
    pub schedules: Vec<crate::schedules::Schedule>,
    /// Those that every environment starts from, without passwords.
    pub variables: IndexMap<String, String>,
    pub environments: Vec<Environment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_environment: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Environment {
    pub name: String,
    pub variables: IndexMap<String, String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Table {
    pub name: String,
    pub columns: Vec<Field>,
    pub partitions: Vec<Field>,
}

#[derive(Serialize, JsonSchema)]
pub struct Catalog {
    pub steps: Vec<StepType>,
    pub actions: Vec<StepType>,
    /// The JSON Schema of a pipeline's run controls.
    pub controls: Value,
    /// The template of each problem's code.
    pub messages: IndexMap<&'static str, &'static str>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Category {
    Step(samovar_step::Category),
    Action(ActionCategory),
}

/// A kind of step or action.
#[derive(Serialize, JsonSchema)]
pub struct StepType {
    #[serde(rename = "type")]
    pub name: &'static str,
    pub category: Category,
    pub title: String,
    pub description: String,
    pub aliases: Vec<&'static str>,
    pub inputs: Inputs,
    pub ports: Vec<&'static str>,
    /// The JSON Schema of the settings. Its `x-initial` holds those that a new step starts with.
    pub schema: Value,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Outline {
    pub problems: Vec<Problem>,
    /// Most ports have the same fields, so each list of them stands once.
    pub lists: Vec<Vec<Field>>,
    /// For each step that could be planned, the number of each port's list. An output step's `main` is what it writes.
    pub steps: IndexMap<String, IndexMap<&'static str, usize>>,
    /// By step and by the path of a setting that is unset, the text that the step uses instead.
    pub proposals: IndexMap<String, IndexMap<String, String>>,
    /// For each output with a mapping, its target's columns.
    pub mappings: IndexMap<String, Vec<Mapped>>,
    /// The steps that no enabled hop leads to.
    pub off: Vec<String>,
    /// The input steps whose pinned rows are in use.
    pub pinned: Vec<String>,
    /// For a run on Spark, where each step runs.
    pub placements: IndexMap<String, samovar_engine::Placement>,
}

impl Outline {
    pub fn of(pipeline: &Pipeline, cx: &Context) -> Result<Self> {
        let outline = samovar_engine::outline(pipeline, cx)?;
        let mut lists = indexmap::IndexSet::new();
        let steps = outline.steps.into_iter().map(|(step, ports)| {
            (step, ports.into_iter().map(|(port, schema)| (port, lists.insert_full(schema).0)).collect())
        });
        Ok(Self {
            problems: outline.problems.problems,
            steps: steps.collect(),
            lists: lists.iter().map(|schema| fields(schema)).collect(),
            proposals: outline.proposals,
            mappings: outline.mappings,
            placements: outline.placements,
            off: outline.off,
            pinned: cx.pins.keys().cloned().collect(),
        })
    }

    /// With each port's fields in the place of their number.
    pub fn spelled_out(&self) -> Value {
        let mut outline = serde_json::json!(self);
        outline.as_object_mut().map(|all| all.shift_remove("lists"));
        for (step, ports) in &self.steps {
            ports.iter().for_each(|(port, list)| outline["steps"][step][port] = serde_json::json!(self.lists[*list]));
        }
        outline
    }
}

#[derive(Serialize, JsonSchema)]
pub struct WorkflowOutline {
    pub problems: Vec<Problem>,
    /// The actions that no enabled hop leads to.
    pub off: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Sample {
    pub fields: Vec<Field>,
    pub rows: Vec<Vec<Option<String>>>,
    pub problems: Vec<Problem>,
}
