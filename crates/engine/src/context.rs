//! What every check, preview and run is given besides its pipeline.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use samovar_model::Result;
use samovar_model::controls::{Dirty, Engine, Metrics, SparkControls};
use samovar_model::document::Document;
use samovar_model::handover::ResultRows;
use samovar_model::parameters::Parameters;
use samovar_model::pipeline::{self};
use samovar_model::project::Project;
use samovar_model::report::Report;
use samovar_model::yaml::Places;
use samovar_step::StepKind;
use samovar_step::runner::Errand;
use samovar_storage::Place;
use tokio_util::sync::CancellationToken;

use crate::cluster::Cluster;
use crate::log::RunLog;
use crate::pins::Pins;

type FindCluster = fn(&SparkControls, &Parameters, &Context) -> Result<Arc<dyn Cluster>>;

/// What a pipeline is checked and run against.
#[derive(Clone)]
pub struct Context {
    pub project: Project,
    pub kinds: Arc<[StepKind]>,
    /// Parameter values given for this run.
    pub given: BTreeMap<String, String>,
    pub now: DateTime<Utc>,
    /// The document's path from the project's folder. Its progress is kept under that.
    pub document: String,
    pub mode: Mode,
    pub engine: Engine,
    /// The one for a run that is not local.
    pub cluster: FindCluster,
    pub send_metrics: fn(&Metrics, &Report, &Context) -> Result<()>,
    /// Reads a document that another names. It may be another tool's, which adds its connections to the project.
    pub read: fn(&Path, &mut Project) -> Result<(Document, Places)>,
    /// Runs one for a step.
    pub run: fn(Errand, &Context) -> Result<Report>,
    /// How many such runs lead to this one.
    pub depth: usize,
    /// Work that must be committed only once, however often it is run: the name of a series, and of this part of it.
    pub once: Option<(String, String)>,
    /// The result rows of the workflow's action before.
    pub received: Arc<ResultRows>,
    /// Besides the one that the pipeline may ask for.
    pub log: Option<Arc<RunLog>>,
    /// Only for checks and previews.
    pub pins: Pins,
    pub stop: CancellationToken,
}

#[derive(Clone, Default, PartialEq)]
pub enum Mode {
    #[default]
    Plain,
    /// Continues an interrupted copy.
    Resume,
    /// Gives one up, and starts over.
    Restart,
    /// The pipeline reads this file of bad rows, which its commit marks as replayed.
    Replay(Place),
    /// Reads every row, and writes nothing.
    Rehearsal,
}

impl Context {
    /// The document's path without its ending.
    fn stem(&self) -> &str {
        Some(self.document.trim_end_matches(pipeline::SUFFIX).trim_end_matches(samovar_model::workflow::SUFFIX))
            .filter(|stem| !stem.is_empty())
            .unwrap_or("pipeline")
    }

    pub fn name(&self) -> &str {
        self.stem().rsplit('/').next().unwrap_or_default()
    }

    pub fn dirty_folder(&self, dirty: &Dirty) -> Result<Place> {
        let hadoop = dirty.hadoop.as_ref().map(|hadoop| hadoop.resolved(&self.project, |text| Ok(text.to_owned())));
        let folder = hadoop.transpose().and_then(|hadoop| Place::with(&dirty.folder, hadoop.as_ref(), &self.project));
        let folder = folder.and_then(|folder| folder.refuse_read_only(&self.project).map(|()| folder));
        Ok(folder.map_err(|problems| problems.at("dirty"))?.join(self.stem().trim_start_matches('/')))
    }

    /// For the name of a file: it sorts by time, and is never the same twice.
    pub(crate) fn stamp(&self) -> String {
        let time = Utc::now().with_timezone(&self.project.zone).format("%Y%m%d-%H%M%S%3f");
        format!("{time}-{:04x}", uuid::Uuid::new_v4().as_fields().1)
    }
}
