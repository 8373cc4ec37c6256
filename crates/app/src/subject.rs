//! A document with what it is checked or run against.

use std::collections::BTreeMap;
use std::sync::Arc;

use samovar_engine::{Context, Mode};
use samovar_model::Result;
use samovar_model::controls::Engine;
use samovar_model::document::Document;
use samovar_model::pipeline::{self, Pipeline};
use samovar_model::project::Project;
use samovar_model::workflow::{self, Workflow};
use samovar_workflow::history::Folder;
use samovar_workflow::{Job, Launch, Rerun};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::steps::kinds;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Subject {
    pub pipeline: Pipeline,
    /// The document's path in the project. Its watermarks and bad rows are kept under that.
    pub path: Option<String>,
    pub parameters: Option<BTreeMap<String, String>>,
    pub environment: Option<String>,
    pub engine: Option<Engine>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkflowSubject {
    pub workflow: Workflow,
    /// The document's path in the project. Its runs are kept under that.
    pub path: Option<String>,
    pub parameters: Option<BTreeMap<String, String>>,
    pub environment: Option<String>,
    pub engine: Option<Engine>,
}

impl Subject {
    pub fn resolve(self, project: Project) -> Result<(Pipeline, Context)> {
        Ok((
            self.pipeline,
            resolve(self.path, pipeline::SUFFIX, self.parameters, (self.environment, self.engine), project)?,
        ))
    }
}

impl WorkflowSubject {
    pub fn resolve(self, project: Project) -> Result<(Workflow, Context)> {
        Ok((
            self.workflow,
            resolve(self.path, workflow::SUFFIX, self.parameters, (self.environment, self.engine), project)?,
        ))
    }
}

fn resolve(
    path: Option<String>,
    ending: &str,
    given: Option<BTreeMap<String, String>>,
    (environment, engine): (Option<String>, Option<Engine>),
    project: Project,
) -> Result<Context> {
    let document = path
        .map(|path| crate::documents::place(&path, ending, &project).map(|full| project.shown(&full)))
        .transpose()?;
    Ok(Context {
        document: document.unwrap_or_default(),
        engine: engine.unwrap_or_default(),
        ..context(project.within(environment.as_deref())?, given.unwrap_or_default())
    })
}

/// Continues the run `id` in its own environment: with `document`, or else with its document as that is now.
pub fn resume(
    id: &str,
    document: Option<Document>,
    rerun: Rerun,
    given: BTreeMap<String, String>,
    project: Project,
    launch: Launch,
) -> Result<Arc<Job>> {
    let record = Folder::of(id, &project)?.record()?;
    let mut project =
        if record.environment.is_some() { project.within(record.environment.as_deref())? } else { project };
    let file = project.root.join(&record.document);
    let document = document.map_or_else(|| crate::import::read(&file, &mut project).map(|(it, _)| it), Ok)?;
    Job::resume(id, document, context(project, given), rerun, launch)
}

/// For a pipeline that is in no document.
pub fn context(project: Project, given: BTreeMap<String, String>) -> Context {
    let (now, send_metrics) = (chrono::Utc::now(), crate::metrics::send);
    let (once, received, log, pins, stop) = Default::default();
    Context {
        project,
        kinds: kinds(),
        given,
        now,
        document: String::new(),
        mode: Mode::Plain,
        engine: Engine::Local,
        cluster: samovar_spark::cluster,
        send_metrics,
        read: crate::import::read,
        run: samovar_workflow::steps::run,
        depth: 0,
        once,
        received,
        log,
        pins,
        stop,
    }
}
