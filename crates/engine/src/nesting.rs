//! Sub-pipelines, put in the places of the steps that call them, so that all is one run with one commit. A pipeline's
//! own steps keep their indexes, and each of the others is named `caller/step`.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use samovar_model::document::Document;
use samovar_model::graph::name_problems;
use samovar_model::parameters::{BIZDATE, Parameters};
use samovar_model::pipeline::{Nested, Pipeline, StepEntry, Upstream};
use samovar_model::{Problem, Problems, Result, handover, names, settings, switches};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::check::MAX_STEPS;
use crate::links::{Linked, MAX_DEPTH};
use crate::{Context, codes};

/// The types of the step that calls, and of those by which rows enter and leave.
pub const CALL: &str = "sub-pipeline";
pub const INPUT: &str = "pipeline-input";
pub const OUTPUT: &str = "pipeline-output";

const SEPARATOR: char = '/';

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Call {
    /// The pipeline's path.
    #[schemars(extend("format" = "document"))]
    run: String,
    /// Values for its parameters. It also gets this pipeline's, where it uses their names.
    #[serde(default)]
    parameters: IndexMap<String, String>,
    /// Lets its parameters' defaults go before this pipeline's values of the same names.
    #[serde(default)]
    own_defaults: bool,
    /// If it has several `pipeline-input` steps, the one for each input in order.
    #[serde(default)]
    inputs: Vec<String>,
    /// If it has several `pipeline-output` steps, the one whose rows go on.
    output: Option<String>,
    /// Each field that gets a new name if the pipeline gives it, and that name.
    #[serde(default)]
    pub rename: IndexMap<String, String>,
}

/// A step's name in its own document.
pub fn own_name(name: &str) -> &str {
    name.rsplit(SEPARATOR).next().unwrap_or(name)
}

/// For a step of a sub-pipeline, the step of the outermost pipeline that leads to it.
pub fn caller(name: &str) -> Option<&str> {
    name.split_once(SEPARATOR).map(|(caller, _)| caller)
}

/// The steps of the type `kind`: those that `wanted` names, by their names or labels, or else all.
fn ends(steps: &[StepEntry], kind: &str, wanted: &[String], at: &str) -> Result<Vec<usize>> {
    let all = Vec::from_iter((0..steps.len()).filter(|step| steps[*step].kind == kind));
    let find = |name: &String| {
        let labelled = all.iter().position(|step| steps[*step].label.as_ref() == Some(name));
        let named =
            || names::find(name, all.iter().map(|step| &*steps[*step].name), samovar_model::codes::UNKNOWN_STEP);
        Ok(all[labelled.map_or_else(named, Ok).map_err(|problems| problems.at(at))?])
    };
    if wanted.is_empty() { Ok(all) } else { Problems::gather(wanted.iter().map(find)) }
}

/// The steps that `entry` calls. They get its inputs, and it gets their output.
fn called(
    entry: &mut StepEntry,
    outer: &Parameters,
    own: &BTreeMap<String, String>,
    cx: &mut Context,
) -> Result<Vec<StepEntry>> {
    let call: Call = settings::read(entry.settings.clone().into(), &settings::schema::<Call>(), Some(outer))?;
    if entry.name.matches(SEPARATOR).count() >= MAX_DEPTH {
        return Err(Problem::new(codes::CALLS_TOO_DEEP).arg("limit", MAX_DEPTH).at("run").into());
    }
    let linked = Linked::read(&call.run, cx)?;
    let Document::Pipeline(Pipeline { steps, .. }) = &linked.document else {
        return Err(Problem::new(codes::NOT_A_PIPELINE).arg("path", &call.run).at("run").into());
    };
    linked.mentions.check(call.parameters.keys())?;
    Problems::from(name_problems(steps.iter().map(|step| &step.name))).map(|it| it.file(&linked.path)).or(())?;
    let (inputs, outputs) =
        (ends(steps, INPUT, &call.inputs, "inputs")?, ends(steps, OUTPUT, call.output.as_slice(), "output")?);
    if inputs.len() != entry.upstream().len() && !entry.upstream().is_empty() {
        return Err(Problem::new(codes::OTHER_INPUT_COUNT).arg("count", inputs.len()).at("from").into());
    } else if outputs.len() > 1 {
        return Err(Problem::new(samovar_model::codes::MISSING_SETTING).arg("name", "output").at("output").into());
    }

    let mut given = linked.document.inherited(own, call.own_defaults);
    call.parameters.into_iter().for_each(|(name, value)| handover::set(&mut given, &name, value));
    let variables = Arc::new(linked.parameters(&given, cx).all());
    let (mut steps, inner) = (steps.clone(), |name: &str| format!("{}{SEPARATOR}{name}", entry.name));
    for step in &mut steps {
        let hops = Upstream::names_mut(&mut step.from).iter_mut().chain(Upstream::names_mut(&mut step.disabled));
        hops.chain([&mut step.name]).for_each(|name| *name = inner(name));
        step.nested =
            Nested { document: Some(linked.path.clone()), variables: variables.clone(), problems: Vec::new() };
    }
    for (input, hop) in inputs.into_iter().zip(entry.upstream()) {
        let is_disabled = Upstream::names(&entry.disabled).iter().any(|disabled| names::same(disabled, hop));
        steps[input].from = Some(Upstream::One(hop.clone()));
        steps[input].disabled = is_disabled.then(|| Upstream::One(hop.clone()));
    }
    (entry.from, entry.disabled) = (outputs.first().map(|output| Upstream::One(steps[*output].name.clone())), None);
    cx.project = linked.project;
    Ok(steps)
}

/// What keeps a sub-pipeline from its place is left with the step that calls it, for the check to tell.
pub fn expanded(mut pipeline: Pipeline, mut cx: Context) -> (Pipeline, Context) {
    if pipeline.steps.iter().all(|step| step.kind != CALL) {
        return (pipeline, cx);
    }
    let outer = Parameters::new(&pipeline, &cx.project, &cx.given, cx.now, &mut Problems::default());
    // The project's variables are left out, since a called document's defaults go before them.
    let own = pipeline.parameters.keys().chain(cx.given.keys()).map(String::as_str).chain([BIZDATE]);
    let own = BTreeMap::from_iter(own.filter_map(|name| Some((name.to_owned(), outer.get(name).ok()?))));
    let mut next = 0;
    while next < pipeline.steps.len() && pipeline.steps.len() <= MAX_STEPS {
        let is_off = |steps| switches::enabled(steps, &mut Problems::default()).1[next];
        if pipeline.steps[next].kind == CALL && !is_off(&pipeline.steps) {
            let entry = &mut pipeline.steps[next];
            let nested = entry.nested.clone();
            let own = if nested.document.is_some() { &nested.variables } else { &own };
            match called(entry, &outer.with(&nested.variables), own, &mut cx) {
                Ok(steps) => pipeline.steps.extend(steps),
                Err(problems) => entry.nested.problems = problems.problems,
            }
        }
        next += 1;
    }
    (pipeline, cx)
}
