//! One pass over a pipeline that finds every problem, each port's fields and each step's plan.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use chrono::{DateTime, Utc};
use datafusion::logical_expr::Expr;
use indexmap::IndexMap;
use samovar_model::graph::{ERRORS, Graph, MAIN, Port};
use samovar_model::parameters::Parameters;
use samovar_model::pipeline::{Pipeline, StepEntry};
use samovar_model::project::Project;
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::jobs::guarded;
use samovar_step::plan::{Hop, Notes};
use samovar_step::{Plan, PlanContext, Rows, StepKind};

use crate::{bad_rows, codes, lineage, rowwise, threads};

const MAX_STEPS: usize = 2000;

/// What a pipeline is checked and run against.
#[derive(Clone)]
pub struct Context {
    pub project: Project,
    pub kinds: Arc<[StepKind]>,
    /// Parameter values given for this run.
    pub given: BTreeMap<String, String>,
    pub now: DateTime<Utc>,
}

/// For each step, the wider types that its inferred fields have turned out to need.
pub type Widened = HashMap<String, HashMap<String, DataType>>;

pub struct Planned {
    pub plan: Plan,
    pub inputs: Vec<Port>,
    pub as_text: Vec<Expr>,
    /// For an output step, `main` is what it writes.
    pub ports: IndexMap<&'static str, SchemaRef>,
}

pub struct Checked {
    pub graph: Graph,
    /// `None` for a step that has an error, follows one, or was not asked for.
    pub steps: Vec<Option<Planned>>,
    pub problems: Problems,
}

pub struct Outline {
    pub problems: Problems,
    /// The fields of each port, for each step that could be planned.
    pub steps: IndexMap<String, IndexMap<&'static str, SchemaRef>>,
}

pub fn outline(pipeline: &Pipeline, cx: &Context) -> Result<Outline> {
    threads::apart(|| {
        let checked = check(pipeline, cx, None, &Widened::new())?;
        let steps = pipeline
            .steps
            .iter()
            .zip(checked.steps)
            .filter_map(|(entry, step)| Some((entry.name.clone(), step?.ports)));
        Ok(Outline { problems: checked.problems, steps: steps.collect() })
    })
}

/// With `last`, only that step and those that feed it are checked.
pub fn check(pipeline: &Pipeline, cx: &Context, last: Option<usize>, widened: &Widened) -> Result<Checked> {
    let checked = plan_steps(pipeline, cx, last, widened)?;
    let uses = lineage::uses(&checked);
    let (mut wider, mut warnings) = (widened.clone(), Vec::new());
    for &(step, field) in &uses.as_text {
        let Some(planned) = &checked.steps[step] else { continue };
        let (name, guessed) = (&pipeline.steps[step].name, planned.ports[MAIN].field(field));
        if uses.typed.contains(&(step, field)) {
            let respelled = Problem::new(codes::RESPELLED).arg("type", samovar_step::types::name(guessed.data_type()));
            warnings.push(respelled.warning().step(name).at("fields").field(guessed.name()));
        } else {
            wider.entry(name.clone()).or_default().insert(guessed.name().clone(), DataType::Utf8);
        }
    }
    let mut checked = if wider == *widened { checked } else { plan_steps(pipeline, cx, last, &wider)? };
    checked.problems.add(warnings);
    Ok(checked)
}

fn plan_steps(pipeline: &Pipeline, cx: &Context, last: Option<usize>, widened: &Widened) -> Result<Checked> {
    let entries = &pipeline.steps;
    if entries.len() > MAX_STEPS {
        return Err(Problem::new(codes::TOO_MANY_STEPS).arg("limit", MAX_STEPS).into());
    }
    let mut problems = Problems::default();
    if entries.is_empty() {
        problems.add(Problem::new(codes::NO_STEPS).at("steps"));
    }
    let parameters = Parameters::new(pipeline, &cx.project, &cx.given, cx.now, &mut problems);
    let graph = Graph::new(entries, &mut problems);
    let wanted = last.map_or_else(|| vec![true; entries.len()], |last| graph.leading_to(last));
    let index_of = |problem: &Problem| entries.iter().position(|entry| Some(&entry.name) == problem.step.as_ref());
    problems.problems.retain(|problem| index_of(problem).is_none_or(|index| wanted[index]));

    let mut steps: Vec<Option<Planned>> = entries.iter().map(|_| None).collect();
    for &index in graph.order.iter().filter(|index| wanted[**index]) {
        let (entry, inputs) = (&entries[index], graph.inputs[index].as_ref());
        let mut found = Problems::default();
        if let Some(kind) = found.keep(kind_of(entry, cx)) {
            let hops = found.keep(hops(entry, kind, inputs, pipeline, cx, &steps)).flatten();
            let plan_cx = PlanContext::new(&cx.project, &parameters, cx.now, hops, widened.get(&entry.name));
            let plan = found.keep(guarded(|| kind.plan(entry.settings.clone().into(), &plan_cx)));
            let plan = plan.map(|plan| (ports(&plan, kind, plan_cx.hops()), plan));
            let Notes { warnings, as_text } = plan_cx.into_notes();
            steps[index] =
                plan.map(|(ports, plan)| Planned { plan, inputs: inputs.cloned().unwrap_or_default(), as_text, ports });
            found.add(warnings);
        }
        problems.add(found.step(&entry.name));
    }
    problems.add(shared_targets(entries, &steps, cx));
    problems.problems.sort_by_key(index_of);
    Ok(Checked { graph, steps, problems })
}

fn kind_of<'a>(entry: &StepEntry, cx: &'a Context) -> Result<&'a StepKind> {
    let index = names::find(&entry.kind, cx.kinds.iter().map(|kind| kind.name), codes::UNKNOWN_STEP_TYPE);
    Ok(&cx.kinds[index.map_err(|problems| problems.at("type"))?])
}

pub fn unknown_port<'a>(step: &str, port: &str, ports: impl Iterator<Item = &'a str> + Clone) -> Problem {
    names::unknown(codes::UNKNOWN_PORT, port, ports).arg("step", step)
}

/// What enters a step, or `None` if a problem elsewhere leaves that unknown.
fn hops(
    entry: &StepEntry,
    kind: &StepKind,
    inputs: Option<&Vec<Port>>,
    pipeline: &Pipeline,
    cx: &Context,
    steps: &[Option<Planned>],
) -> Result<Option<Vec<Hop>>> {
    let count = entry.upstream().len();
    if count < kind.inputs.min {
        return Err(Problem::new(codes::TOO_FEW_INPUTS).arg("count", kind.inputs.min).at("from").into());
    }
    if let Some(max) = kind.inputs.max.filter(|max| count > *max) {
        return Err(Problem::new(codes::TOO_MANY_INPUTS).arg("count", max).at("from").into());
    }
    let Some(inputs) = inputs else { return Ok(None) };
    let hop = |port: &Port| {
        let upstream = &pipeline.steps[port.step];
        let Ok(kind) = kind_of(upstream, cx) else { return Ok(None) };
        if !kind.ports.contains(&port.name.as_str()) {
            return Err(unknown_port(&upstream.name, &port.name, kind.ports.iter().copied()).at("from").into());
        }
        let Some(planned) = &steps[port.step] else { return Ok(None) };
        let schema =
            planned.ports.get(port.name.as_str()).ok_or_else(|| Problem::new(codes::NO_ERROR_ROWS).at("from"))?;
        let name = if port.name == MAIN { upstream.name.clone() } else { format!("{}_{}", upstream.name, port.name) };
        Ok(Some(Hop { name, schema: schema.clone() }))
    };
    Ok(Problems::gather(inputs.iter().map(hop))?.into_iter().collect())
}

fn ports(plan: &Plan, kind: &StepKind, hops: &[Hop]) -> IndexMap<&'static str, SchemaRef> {
    let fields_of = |rows: &Rows| {
        let fields =
            rows.schema().fields().iter().map(|field| Field::new(field.name(), field.data_type().clone(), true));
        Arc::new(Schema::new(fields.collect::<Vec<_>>()))
    };
    let (mut ports, failing) = match plan {
        Plan::Source(source) => {
            let as_text: Vec<_> =
                source.schema().fields().iter().map(|field| Field::new(field.name(), DataType::Utf8, true)).collect();
            (IndexMap::from([(MAIN, source.schema())]), Some(Arc::new(Schema::new(as_text))))
        }
        Plan::Split { input, rest, .. } => {
            (IndexMap::from([(MAIN, fields_of(input)), (*rest, fields_of(input))]), Some(fields_of(input)))
        }
        Plan::Rows(rows) | Plan::Sink { rows, .. } => {
            let only_input = rowwise::only_input(&rows.0).map(|input| hops[input.index].schema.clone());
            (IndexMap::from([(MAIN, fields_of(rows))]), only_input)
        }
    };
    ports.extend(failing.filter(|_| kind.ports.contains(&ERRORS)).map(|row| (ERRORS, bad_rows::schema(&row))));
    ports
}

/// A file that two steps write, or that one writes where another's pattern finds it.
fn shared_targets(entries: &[StepEntry], steps: &[Option<Planned>], cx: &Context) -> Vec<Problem> {
    let plans = || entries.iter().zip(steps).filter_map(|(entry, step)| Some((&entry.name, &step.as_ref()?.plan)));
    let (mut targets, mut problems) = (std::collections::HashSet::new(), Vec::new());
    for (name, plan) in plans() {
        let Plan::Sink { sink, .. } = plan else { continue };
        let target = sink.target();
        let problem = |code| Problem::new(code).arg("path", cx.project.shown(&target)).step(name);
        let reader = plans().find(|(_, plan)| matches!(plan, Plan::Source(source) if source.would_find(&target)));
        problems.extend(reader.map(|(reader, _)| problem(codes::READS_OWN_OUTPUT).arg("step", reader)));
        problems
            .extend((!sink.shares_target() && !targets.insert(target.clone())).then(|| problem(codes::SAME_TARGET)));
    }
    problems
}
