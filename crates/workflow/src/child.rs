//! A document that an action runs. It is read once, however often it is run.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use samovar_engine::links::Linked;
use samovar_engine::{Context, Mode, Run};
use samovar_model::controls::Engine;
use samovar_model::document::Document;
use samovar_model::parameters::Parameters;
use samovar_model::pipeline::Pipeline;
use samovar_model::report::{Report, Status};
use samovar_model::template::{Quoting, escaped};
use samovar_model::{Problem, Problems, Result, handover};
use samovar_step::codes::stopped;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::action::{ActionContext, Outcome};
use crate::codes;
use crate::flow::{self, Call};

/// The workflow counts bad rows itself, and shows what was done before.
fn is_told_otherwise(warning: &Problem) -> bool {
    use samovar_engine::codes::{BAD_ROWS_LEFT_OUT, BAD_ROWS_SAVED, NOTHING_LEFT};
    warning.row.is_some()
        || warning.line.is_some()
        || [NOTHING_LEFT, BAD_ROWS_SAVED, BAD_ROWS_LEFT_OUT].contains(&warning.code)
}

/// Text whose `${...}` the action fills in itself.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-template" = true), description = "")]
pub struct Template(pub String);

pub struct Child {
    pub linked: Linked,
    /// Whether its parameters' defaults go before the caller's variables.
    pub own_defaults: bool,
    /// Whether the action has written it. It then runs on this machine.
    pub is_built: bool,
}

/// The values that an action gives a document.
pub fn values(templates: &IndexMap<String, Template>, parameters: &Parameters) -> Result<BTreeMap<String, String>> {
    let value = |(name, template): (&String, &Template)| {
        Ok((
            name.clone(),
            parameters
                .fill(&template.0, Quoting::Text)
                .map_err(|problems| problems.at(&format!("parameters/{name}")))?,
        ))
    };
    Ok(Problems::gather(templates.iter().map(value))?.into_iter().collect())
}

impl Child {
    pub fn read(path: &str, cx: &Context) -> Result<Self> {
        Ok(Self { linked: Linked::read(path, cx)?, own_defaults: false, is_built: false })
    }

    /// A pipeline that the action has written. Its progress is filed under the workflow and the action.
    pub fn built(pipeline: Pipeline, cx: &ActionContext) -> Self {
        let (path, project) = (format!("{}#{}", cx.scope.cx.document, cx.entry.action), cx.project().clone());
        let (document, places, mentions) = (Document::Pipeline(pipeline), Default::default(), Default::default());
        Self { linked: Linked { document, places, path, project, mentions }, own_defaults: false, is_built: true }
    }

    /// The action's variables and `given`.
    fn variables(&self, given: BTreeMap<String, String>, cx: &ActionContext) -> BTreeMap<String, String> {
        let mut all = self.linked.document.inherited(&cx.variables, self.own_defaults);
        given.into_iter().for_each(|(name, value)| handover::set(&mut all, &name, value));
        all
    }

    fn context(&self, cx: &ActionContext) -> Context {
        let (document, project) = (self.linked.path.clone(), self.linked.project.clone());
        let engine = if self.is_built { Engine::Local } else { cx.scope.cx.engine };
        Context { document, project, engine, given: BTreeMap::new(), ..context(cx) }
    }

    /// Its `pipeline` as a run with `given` has it.
    pub fn called(
        &self,
        pipeline: &Pipeline,
        given: BTreeMap<String, String>,
        cx: &ActionContext,
    ) -> (Pipeline, Context) {
        let (given, others): (BTreeMap<_, _>, BTreeMap<_, _>) =
            self.variables(given, cx).into_iter().partition(|(name, _)| self.linked.mentions.has(name));
        let mut inner = Context { given, ..self.context(cx) };
        // For a script that computes a variable's name.
        inner.project.variables.extend(others.into_iter().map(|(name, value)| (name, escaped(&value))));
        (pipeline.clone().declaring(inner.given.keys()), inner)
    }

    /// It gets the action's variables and `given`, and runs as the action's entry in the ledger.
    pub fn run(&self, given: BTreeMap<String, String>, cx: &ActionContext) -> Result<Outcome> {
        self.run_placed(given, cx, |problem| {
            let mut problem = self.linked.document.locate(problem, &self.linked.places);
            problem.file = problem.file.map(|file| cx.scope.run.cx.project.shown(file.as_ref()));
            problem
        })
    }

    /// `place` says where its user finds the cause of a problem.
    pub fn run_placed(
        &self,
        given: BTreeMap<String, String>,
        cx: &ActionContext,
        place: impl Fn(Problem) -> Problem,
    ) -> Result<Outcome> {
        let outcome = match &self.linked.document {
            Document::Workflow(workflow) => {
                let inherited = self.variables(given, cx);
                let call = Call { run: cx.scope.run, caller: Some(&cx.entry), depth: cx.scope.depth + 1, inherited };
                flow::run(workflow, &self.context(cx), call)
            }
            Document::Pipeline(pipeline) => {
                let (pipeline, inner) = self.called(pipeline, given, cx);
                let inner = Context { once: Some((cx.scope.run.id.clone(), cx.entry.part())), ..inner };
                let mut report = Run::new(pipeline, inner, cx.options).execute();
                let ran = (self.linked.path.clone(), std::mem::take(&mut report.steps));
                cx.scope.run.ledger.pipelines.lock().insert(cx.entry.key.clone(), ran);
                if report.status == Status::Done {
                    let warnings = report.problems.iter().filter(|problem| !is_told_otherwise(problem));
                    warnings.for_each(|warning| cx.scope.run.warn(place(warning.clone())));
                }
                outcome(report)
            }
        };
        outcome.map_err(|problems| problems.map(place))
    }
}

/// For a pipeline that an action runs, with all its variables.
pub fn context(cx: &ActionContext) -> Context {
    let (received, stop, now) = (cx.received.clone(), cx.stop.clone(), chrono::Utc::now());
    Context {
        given: cx.variables.clone(),
        mode: Mode::Plain,
        engine: Engine::Local,
        received,
        stop,
        now,
        ..cx.scope.cx.clone()
    }
}

pub fn outcome(report: Report) -> Result<Outcome> {
    let (rows, bad_rows) = (report.yielded.rows, report.yielded.bad_rows);
    let was_done_before = report.problems.iter().any(|problem| problem.code == samovar_engine::codes::NOTHING_LEFT);
    match (report.status, report.yielded.handover) {
        (Status::Done, None) if was_done_before => Err(Problem::new(codes::SECRET_NOT_KEPT).into()),
        (Status::Done, handover) => {
            let commits = if was_done_before { 1 } else { report.commits };
            Ok(Outcome { is_false: false, handover: handover.unwrap_or_default(), rows, bad_rows, commits })
        }
        (Status::Cancelled, _) => Err(stopped()),
        _ => Err(report.problems.into()),
    }
}
