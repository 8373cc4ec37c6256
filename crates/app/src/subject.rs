//! A document with what it is checked or run against.

use std::collections::BTreeMap;

use samovar_engine::{Context, Mode};
use samovar_model::Result;
use samovar_model::pipeline::Pipeline;
use samovar_model::project::Project;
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
}

impl Subject {
    pub fn resolve(self, project: Project) -> Result<(Pipeline, Context)> {
        let document = self
            .path
            .map(|path| crate::documents::place(&path, &project).map(|full| project.shown(&full)))
            .transpose()?;
        let cx = context(project.within(self.environment.as_deref())?, self.parameters.unwrap_or_default());
        Ok((self.pipeline, Context { document: document.unwrap_or_default(), ..cx }))
    }
}

/// For a pipeline that is in no document.
pub fn context(project: Project, given: BTreeMap<String, String>) -> Context {
    let (now, send_metrics) = (chrono::Utc::now(), crate::metrics::send);
    Context { project, kinds: kinds(), given, now, document: String::new(), mode: Mode::Plain, send_metrics }
}
