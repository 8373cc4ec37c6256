//! One pass over a pipeline that finds every problem, each port's fields and each step's plan.

use std::collections::HashMap;
use std::sync::Arc;

use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::logical_expr::Expr;
use indexmap::IndexMap;
use samovar_model::controls::{Controls, Engine};
use samovar_model::graph::{ERRORS, Graph, MAIN, Port};
use samovar_model::parameters::Parameters;
use samovar_model::pipeline::{Pipeline, StepEntry};
use samovar_model::template::Quoting;
use samovar_model::{Problem, Problems, Result, names, switches};
use samovar_step::jobs::guarded;
use samovar_step::mapping::Mapped;
use samovar_step::plan::{Hop, Notes, Setting};
use samovar_step::spark::Remote;
use samovar_step::{Category, Plan, PlanContext, Rows, StepKind};
use samovar_storage::Place;

use crate::cluster::{Cluster, Placement, Wanted};
use crate::context::Context;
use crate::log::Pattern;
use crate::operate::Slot;
use crate::{bad_rows, codes, lineage, links, nesting, progress, rowwise, threads};

pub(crate) const MAX_STEPS: usize = 2000;

/// For each step, the wider types that its inferred fields have turned out to need.
pub type Widened = HashMap<String, HashMap<String, DataType>>;

pub struct Planned {
    pub plan: Plan,
    pub inputs: Vec<Port>,
    pub as_text: Vec<Expr>,
    pub proposals: IndexMap<String, String>,
    /// For an operator that passes rows on, each column of `main`.
    pub slots: Vec<Slot>,
    /// For an output step, `main` is what it writes.
    pub ports: IndexMap<&'static str, SchemaRef>,
    pub remote: Option<Result<Remote>>,
}

pub struct Checked {
    pub graph: Graph,
    pub names: Vec<String>,
    /// Until it has taken its steps.
    pub(crate) cluster: Option<Arc<dyn Cluster>>,
    /// `None` for a step that has an error, follows one, or was not asked for.
    pub steps: Vec<Option<Planned>>,
    /// For each step, whether no enabled hop leads to it.
    pub off: Vec<bool>,
    /// By step, for the outputs that have one.
    pub mappings: IndexMap<String, Vec<Mapped>>,
    pub problems: Problems,
    pub controls: Controls,
}

impl Checked {
    pub fn writes_files(&self) -> bool {
        self.controls.dirty.is_some() || self.plans().any(|(_, plan)| matches!(plan, Plan::Sink { .. }))
    }

    /// In the document's order.
    pub fn plans(&self) -> impl Iterator<Item = (usize, &Plan)> {
        self.steps.iter().enumerate().filter_map(|(index, step)| Some((index, &step.as_ref()?.plan)))
    }
}

pub struct Outline {
    pub problems: Problems,
    /// The fields of each port, for each step that could be planned.
    pub steps: IndexMap<String, IndexMap<&'static str, SchemaRef>>,
    pub proposals: IndexMap<String, IndexMap<String, String>>,
    /// For each input step, the mask of each field that it reads by one.
    pub masks: IndexMap<String, IndexMap<String, String>>,
    pub mappings: IndexMap<String, Vec<Mapped>>,
    pub off: Vec<String>,
    /// Empty for a local run.
    pub placements: IndexMap<String, Placement>,
}

pub fn outline(pipeline: &Pipeline, cx: &Context) -> Result<Outline> {
    threads::apart(|| {
        let (whole, cx) = nesting::expanded(pipeline.clone(), cx.clone());
        let mut checked = check(&whole, &cx, None, &Widened::new())?;
        let planned = || {
            pipeline
                .steps
                .iter()
                .zip(&checked.steps)
                .filter_map(|(entry, step)| Some((entry.name.clone(), step.as_ref()?)))
        };
        let proposals =
            planned().map(|(name, step)| (name, step.proposals.clone())).filter(|(_, made)| !made.is_empty());
        let steps = planned().map(|(name, step)| (name, step.ports.clone())).collect();
        let masks = |step: &Planned| {
            let Plan::Source(source) = &step.plan else { return IndexMap::new() };
            let fields = step.ports[MAIN].fields().iter().enumerate();
            fields.filter_map(|(index, field)| Some((field.name().clone(), source.mask(index)?.to_owned()))).collect()
        };
        let masks = planned().map(|(name, step)| (name, masks(step))).collect();
        let off =
            pipeline.steps.iter().zip(&checked.off).filter(|(_, is_off)| **is_off).map(|(step, _)| step.name.clone());
        let (off, proposals) = (off.collect(), proposals.collect());
        let placements = checked.place(&Wanted::Run)?;
        Ok(Outline { steps, masks, proposals, off, placements, mappings: checked.mappings, problems: checked.problems })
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
    if last.is_none() {
        let found = progress::problems(pipeline, &checked, cx);
        checked.problems.add(found);
    }
    Ok(checked)
}

fn plan_steps(pipeline: &Pipeline, cx: &Context, last: Option<usize>, widened: &Widened) -> Result<Checked> {
    if pipeline.steps.len() > MAX_STEPS {
        return Err(Problem::new(codes::TOO_MANY_STEPS).arg("limit", MAX_STEPS).into());
    }
    let mut problems = Problems::default();
    let (entries, off) = switches::enabled(&pipeline.steps, &mut problems);
    let entries = &entries;
    if entries.is_empty() {
        problems.add(Problem::new(codes::NO_STEPS).at("steps"));
    }
    let parameters = Parameters::new(pipeline, &cx.project, &cx.given, cx.now, &mut problems);
    let mut controls = problems.keep(Controls::of(pipeline, &parameters)).unwrap_or_default();
    let pattern = controls.log.as_ref().map_or(Ok(()), |log| Pattern::new(&log.pattern).map(drop));
    if problems.keep(pattern.map_err(|problems| problems.at("log/pattern"))).is_none() {
        controls.log = None;
    }
    controls.dirty.iter().for_each(|dirty| drop(problems.keep(cx.dirty_folder(dirty))));
    for connection in controls.metrics.iter().flat_map(|metrics| &metrics.connection) {
        problems.keep(cx.project.refuse_read_only(connection).map_err(|problems| problems.at("metrics/connection")));
    }
    let cluster = (cx.engine == Engine::Spark)
        .then(|| (cx.cluster)(&controls.spark.clone().unwrap_or_default(), &parameters, cx));
    let (cluster, being_read) = (problems.keep(cluster.transpose()).flatten(), &Arc::default());
    let setting = Setting {
        project: &cx.project,
        parameters: &parameters,
        controls: &controls,
        now: cx.now,
        received: &cx.received,
        being_read,
        comments: &Default::default(),
        spark: cluster.as_ref().map(|cluster| cluster.spark()),
        runner: &links::runner(cx),
    };
    let graph = Graph::new(entries, &mut problems);
    let wanted = last.map_or_else(|| vec![true; entries.len()], |last| graph.leading_to(last));
    problems.add(Vec::from_iter(
        last.filter(|last| off[*last]).map(|last| Problem::new(codes::STEP_IS_OFF).step(&entries[last].name)),
    ));
    let index_of = |problem: &Problem| entries.iter().position(|entry| Some(&entry.name) == problem.step.as_ref());
    problems.problems.retain(|problem| index_of(problem).is_none_or(|index| wanted[index]));

    let mut steps: Vec<Option<Planned>> = entries.iter().map(|_| None).collect();
    let mut mappings = IndexMap::new();
    for &index in graph.order.iter().filter(|index| wanted[**index] && !off[**index]) {
        let (entry, inputs) = (&entries[index], graph.inputs[index].as_ref());
        let mut found = Problems::from(entry.nested.problems.clone());
        if let Some(kind) = found.keep(kind_of(entry, cx)).filter(|_| entry.nested.problems.is_empty()) {
            let hops = found.keep(hops(entry, kind, inputs, pipeline, cx, &steps)).flatten();
            let own = entry.nested.document.as_ref().map(|_| parameters.with(&entry.nested.variables));
            let setting = Setting { parameters: own.as_ref().unwrap_or(&parameters), ..setting };
            if kind.name != nesting::CALL {
                found.add(links::placeholders(&entry.settings, setting.parameters, cx, &mut Default::default()));
            }
            let plan_cx = PlanContext::new(setting, &entry.name, hops, widened.get(&entry.name));
            let pinned = cx.pins.get(&entry.name).map(|pin| Plan::Source(pin.clone()));
            // Before it plans, which may wait for a server.
            let writable = (kind.category == Category::Output).then(|| refuse_read_only(entry, setting));
            let planned =
                || writable.unwrap_or(Ok(())).and_then(|()| kind.plan(entry.settings.clone().into(), &plan_cx));
            let plan = pinned.or_else(|| found.keep(guarded(planned)));
            let plan = plan.map(|plan| (ports(&plan, kind, plan_cx.hops()), slots(&plan, plan_cx.hops()), plan));
            let Notes { warnings, as_text, proposals, mapping, remote } = plan_cx.into_notes();
            mappings.extend((!mapping.is_empty()).then(|| (entry.name.clone(), mapping)));
            let inputs = inputs.cloned().unwrap_or_default();
            steps[index] =
                plan.map(|(ports, slots, plan)| Planned { plan, inputs, as_text, proposals, slots, ports, remote });
            found.add(warnings);
        }
        if let Some((path, caller)) = entry.nested.document.as_ref().zip(nesting::caller(&entry.name))
            && found.has_errors()
        {
            let fault = Problem::new(codes::FAULT_IN_SUB_PIPELINE).arg("name", nesting::own_name(&entry.name));
            problems.add(fault.arg("path", path).step(caller).at("run"));
        }
        problems.add(found.step(&entry.name));
    }
    let streams = steps.iter().flatten().filter_map(|step| match &step.plan {
        Plan::Source(source) => source.tracked()?.stream_seconds,
        _ => None,
    });
    streams.for_each(|seconds| controls.make_stream(seconds));
    problems.add(shared_targets(entries, &steps, cx));
    problems.problems.sort_by_key(index_of);
    let names = entries.iter().map(|entry| entry.name.clone()).collect();
    Ok(Checked { graph, names, cluster, steps, off, mappings, problems, controls })
}

fn refuse_read_only(output: &StepEntry, Setting { project, parameters, .. }: Setting) -> Result<()> {
    let text = |key: &str| parameters.fill(output.settings.get(key)?.as_str()?, Quoting::Text).ok();
    let (connection, place) = (text("connection"), text("path").and_then(|path| Place::of(&path, project).ok()));
    connection
        .iter()
        .try_for_each(|name| project.refuse_read_only(name))
        .map_err(|problems| problems.at("connection"))?;
    place.iter().try_for_each(|place| place.refuse_read_only(project)).map_err(|problems| problems.at("path"))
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
        let name = nesting::own_name(&upstream.name);
        let name = if port.name == MAIN { name.to_owned() } else { format!("{name}_{}", port.name) };
        Ok(Some(Hop { name, schema: schema.clone() }))
    };
    Ok(Problems::gather(inputs.iter().map(hop))?.into_iter().collect())
}

/// The incoming fields, each unless the operator gives one of its name, and then the operator's other fields.
fn slots(plan: &Plan, hops: &[Hop]) -> Vec<Slot> {
    let Plan::Operate { operator, .. } = plan else { return Vec::new() };
    let Some(hop) = hops.first().filter(|_| operator.target().is_none()) else { return Vec::new() };
    let mut slots: Vec<_> = (0..hop.schema.fields().len()).map(Slot::Input).collect();
    for (index, field) in operator.fields().iter().enumerate() {
        match hop.schema.index_of(field.name()) {
            Ok(replaced) => slots[replaced] = Slot::Added(index),
            Err(_) => slots.push(Slot::Added(index)),
        }
    }
    slots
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
        Plan::Operate { arguments, operator } => {
            let (input, added) = (hops.first().map(|hop| hop.schema.clone()), operator.fields());
            let field = |slot| match slot {
                Slot::Input(index) => hops[0].schema.fields()[index].clone(),
                Slot::Added(index) => added[index].clone(),
            };
            let passed = || Arc::new(Schema::new(slots(plan, hops).into_iter().map(field).collect::<Vec<_>>()));
            let written = arguments.as_ref().filter(|_| operator.target().is_some());
            (IndexMap::from([(MAIN, written.map_or_else(passed, fields_of))]), input)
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
        let problem = |code| Problem::new(code).arg("path", target.shown(&cx.project)).step(name);
        let reader = plans().find(|(_, plan)| matches!(plan, Plan::Source(source) if source.would_find(&target)));
        problems.extend(reader.map(|(reader, _)| problem(codes::READS_OWN_OUTPUT).arg("step", reader)));
        problems
            .extend((!sink.shares_target() && !targets.insert(target.identity())).then(|| problem(codes::SAME_TARGET)));
    }
    problems
}
