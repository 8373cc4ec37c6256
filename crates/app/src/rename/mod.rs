//! Renames a field or a step in all its uses. The result is checked, and whatever is newly wrong is listed.

mod field;
mod step;
mod words;

use std::collections::HashSet;

use indexmap::IndexMap;
use samovar_engine::{Context, Trace};
use samovar_model::graph::Port;
use samovar_model::pipeline::Pipeline;
use samovar_model::{Problem, Problems, Result, names};
use schemars::JsonSchema;
use serde::Serialize;

pub use self::field::field;
pub use self::step::step;

#[derive(Serialize, JsonSchema)]
pub struct Renamed {
    pub pipeline: Pipeline,
    /// The uses that could not be changed.
    pub unchanged: Vec<Problem>,
}

impl Renamed {
    /// Adds the errors that were not among those `before`.
    fn checked(pipeline: Pipeline, mut unchanged: Vec<Problem>, before: &Problems, cx: &Context) -> Result<Self> {
        for problem in samovar_engine::outline(&pipeline, cx)?.problems {
            let is_beside = |other: &Problem| other.step == problem.step && other.at == problem.at;
            if problem.is_error()
                && !before.problems.iter().filter(|old| old.is_error()).chain(&unchanged).any(is_beside)
            {
                unchanged.push(problem);
            }
        }
        Ok(Self { pipeline, unchanged })
    }
}

/// A field of `step` or `step.port`, as it is spelled there.
fn find(reference: &str, field: &str, pipeline: &Pipeline, trace: &Trace) -> Result<(Port, String)> {
    let port = Port::find(reference, &pipeline.steps)?;
    let fields: Vec<_> = trace.get(&port).into_iter().flat_map(IndexMap::keys).map(String::as_str).collect();
    let found = names::find(field, fields.iter().copied(), samovar_step::codes::UNKNOWN_FIELD)?;
    Ok((port, fields[found].to_owned()))
}

/// By step, the field and all that it is made from.
pub fn lineage(pipeline: &Pipeline, cx: &Context, step: &str, field: &str) -> Result<IndexMap<String, Vec<String>>> {
    let trace = samovar_engine::trace(pipeline, cx)?;
    let (mut waiting, mut seen) = (vec![find(step, field, pipeline, &trace)?], HashSet::new());
    let mut found = IndexMap::<_, Vec<_>>::new();
    while let Some((port, field)) = waiting.pop() {
        if seen.insert((port.clone(), field.clone())) {
            waiting.extend(trace[&port][&field].iter().rev().cloned());
            let fields = found.entry(pipeline.steps[port.step].name.clone()).or_default();
            if !fields.contains(&field) {
                fields.push(field);
            }
        }
    }
    Ok(found)
}
