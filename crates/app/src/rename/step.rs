//! A step's name is in hops, in the layout, and in queries as a table's.

use samovar_engine::Context;
use samovar_model::graph::{MAIN, Port, name_problems};
use samovar_model::pipeline::{Pipeline, Upstream};
use samovar_model::{Problem, Problems, Result, names};

use super::Renamed;
use super::words::{self, Syntax};
use crate::codes;

/// Gives every hop that `change` has a new reference for that one, whether or not it is disabled.
pub(super) fn redirect(pipeline: &mut Pipeline, change: impl Fn(&Port, &str) -> Option<String>) {
    let steps = pipeline.steps.clone();
    for step in &mut pipeline.steps {
        for hop in Upstream::names_mut(&mut step.from).iter_mut().chain(Upstream::names_mut(&mut step.disabled)) {
            if let Some(changed) = Port::find(hop, &steps).ok().and_then(|port| change(&port, hop)) {
                *hop = changed;
            }
        }
    }
}

/// What a query calls the rows of a hop.
pub(super) fn table(hop: &str) -> String {
    hop.strip_suffix(&format!(".{MAIN}")).unwrap_or(hop).replace('.', "_")
}

pub fn step(old: &Pipeline, cx: &Context, from: &str, to: &str) -> Result<Renamed> {
    let (index, mut outline, mut pipeline) =
        (Port::find(from, &old.steps)?.step, samovar_engine::outline(old, cx)?, old.clone());
    let from = &old.steps[index].name;
    let others = old.steps.iter().map(|step| &step.name).filter(|name| *name != from);
    let taken =
        name_problems(others.chain([&to.to_owned()])).into_iter().filter(|problem| problem.step.as_deref() == Some(to));
    Problems::from(Vec::from_iter(taken)).or(())?;

    redirect(&mut pipeline, |port, hop| {
        (port.step == index).then(|| format!("{to}{}", hop.find('.').map_or("", |dot| &hop[dot..])))
    });
    to.clone_into(&mut pipeline.steps[index].name);
    let layout = pipeline.layout.into_iter();
    pipeline.layout = layout.map(|(name, point)| (if name == *from { to.to_owned() } else { name }, point)).collect();

    let is_field = |name: &str| {
        let schemas = outline.steps.values().flat_map(|ports| ports.values());
        schemas.flat_map(|schema| schema.fields().iter()).any(|field| names::same(field.name(), name))
    };
    for (before, step) in old.steps.iter().zip(&mut pipeline.steps).filter(|(step, _)| has_own_tables(step)) {
        let hops = before.upstream().iter().zip(step.upstream()).filter(|(old, new)| old != new);
        for (old, new) in Vec::from_iter(hops.map(|(old, new)| (table(old), table(new)))) {
            // Where a word could be the table or a field, the query keeps its text and its tables their names.
            if is_field(&old) {
                step.settings = before.settings.clone();
                step.settings.insert("tables".into(), before.upstream().iter().map(|hop| table(hop)).collect());
                break;
            } else if let Some(serde_json::Value::String(sql)) = step.settings.get_mut("sql") {
                *sql = words::renamed(sql, &old, &new, Syntax::Query);
            }
        }
    }

    let watermarks = samovar_engine::progress(old, cx).map(|progress| progress.watermarks).unwrap_or_default();
    let kept = watermarks.iter().filter(|mark| mark.step == *from).filter_map(|mark| mark.value.as_ref());
    let kept = kept
        .map(|value| Problem::new(codes::WATERMARK_NOT_MOVED).arg("mark", value).warning().step(to).at("incremental"));
    for problem in outline.problems.problems.iter_mut().filter(|problem| problem.step.as_ref() == Some(from)) {
        problem.step = Some(to.to_owned());
    }
    Renamed::checked(pipeline, kept.collect(), &outline.problems, cx)
}

/// Whether it is a query whose tables are named after its hops.
pub(super) fn has_own_tables(step: &samovar_model::pipeline::StepEntry) -> bool {
    step.kind == "sql" && step.settings.get("tables").is_none_or(|tables| tables.as_array().is_some_and(Vec::is_empty))
}
