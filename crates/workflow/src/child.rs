//! A document that an action runs. It is read once, however often it is run.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use samovar_engine::{Context, Mode, Run};
use samovar_model::parameters::{BIZDATE, Parameters, is_referred_to};
use samovar_model::pipeline::Pipeline;
use samovar_model::project::Project;
use samovar_model::report::{Report, Status};
use samovar_model::template::{Quoting, escaped};
use samovar_model::yaml::Places;
use samovar_model::{Problem, Problems, Result, handover, names};
use samovar_step::codes::stopped;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::action::{ActionContext, Outcome};
use crate::codes;
use crate::flow::{self, Call};
use crate::job::Document;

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
    pub document: Document,
    places: Places,
    path: String,
    /// In lower case, with the URLs of the project's connections.
    text: String,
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
    pub fn read(path: &str, project: &Project) -> Result<Self> {
        let full = project.root.join(path);
        let (document, places) = Document::read(&full).map_err(|problems| problems.at("run"))?;
        let text = match &document {
            Document::Pipeline(pipeline) => serde_json::to_string(pipeline),
            Document::Workflow(workflow) => serde_json::to_string(workflow),
        };
        let urls = project.connections.values().map(|connection| connection.url.as_str());
        let text = (text.unwrap_or_default() + &urls.collect::<String>()).to_lowercase();
        Ok(Self { document, places, path: project.shown(&full.canonicalize().unwrap_or(full)), text })
    }

    /// A pipeline that the action has written. Its progress is filed under the workflow and the action.
    pub fn built(pipeline: Pipeline, cx: &ActionContext) -> Self {
        let path = format!("{}#{}", cx.scope.document, cx.entry.action);
        Self { document: Document::Pipeline(pipeline), places: Places::default(), path, text: String::new() }
    }

    /// A misspelt name would otherwise run the document on its default.
    pub fn check<'a>(&self, given: impl Iterator<Item = &'a String>) -> Result<()> {
        let (Document::Pipeline(Pipeline { parameters, .. })
        | Document::Workflow(samovar_model::workflow::Workflow { parameters, .. })) = &self.document;
        let unused = given.filter(|name| !self.mentions(name));
        let problem = |name: &String| {
            names::unknown(samovar_model::codes::UNUSED_PARAMETER, name, parameters.keys().map(String::as_str))
                .at(format!("parameters/{name}"))
        };
        Problems::from(unused.map(problem).collect::<Vec<_>>()).or(())
    }

    /// In `${...}`, as a parameter's or a field's name, or in a script's quotes.
    fn mentions(&self, name: &str) -> bool {
        let lower = name.to_lowercase();
        lower == BIZDATE
            || is_referred_to(name, &self.text)
            || [format!("\"{lower}\":"), format!("\"{lower}\\\""), format!("'{lower}'")]
                .iter()
                .any(|form| self.text.contains(form))
    }

    /// The action's variables and `given`.
    fn variables(given: BTreeMap<String, String>, cx: &ActionContext) -> BTreeMap<String, String> {
        let mut all = cx.variables.clone();
        given.into_iter().for_each(|(name, value)| handover::set(&mut all, &name, value));
        all
    }

    fn context(&self, cx: &ActionContext) -> Context {
        Context { document: self.path.clone(), given: BTreeMap::new(), ..context(cx) }
    }

    /// Its `pipeline` as a run with `given` has it.
    pub fn called(
        &self,
        pipeline: &Pipeline,
        given: BTreeMap<String, String>,
        cx: &ActionContext,
    ) -> (Pipeline, Context) {
        let (given, others): (BTreeMap<_, _>, BTreeMap<_, _>) =
            Self::variables(given, cx).into_iter().partition(|(name, _)| self.mentions(name));
        let mut inner = Context { given, ..self.context(cx) };
        // For a script that computes a variable's name.
        inner.project.variables.extend(others.into_iter().map(|(name, value)| (name, escaped(&value))));
        (pipeline.clone().declaring(inner.given.keys()), inner)
    }

    /// It gets the action's variables and `given`, and runs as the action's entry in the ledger.
    pub fn run(&self, given: BTreeMap<String, String>, cx: &ActionContext) -> Result<Outcome> {
        self.run_placed(given, cx, |problem| {
            let mut problem = self.document.locate(problem, &self.places);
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
        let outcome = match &self.document {
            Document::Workflow(workflow) => {
                let inherited = Self::variables(given, cx);
                let call = Call { run: cx.scope.run, caller: Some(&cx.entry), depth: cx.scope.depth + 1, inherited };
                flow::run(workflow, &self.context(cx), call)
            }
            Document::Pipeline(pipeline) => {
                let (pipeline, inner) = self.called(pipeline, given, cx);
                let inner = Context { once: Some((cx.scope.run.id.clone(), cx.entry.part())), ..inner };
                let mut report = Run::new(pipeline, inner, cx.options).execute();
                let ran = (self.path.clone(), std::mem::take(&mut report.steps));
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
    Context { given: cx.variables.clone(), mode: Mode::Plain, received, stop, now, ..cx.scope.run.cx.clone() }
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
