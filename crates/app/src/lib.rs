//! The list of steps, and the commands that the desktop, the browser and the command line all call.

mod catalog;
pub mod codes;
pub mod commands;
mod connections;
mod documents;
mod drafts;
pub mod editor_schema;
pub mod import;
mod metrics;
pub mod new_project;
mod process;
mod project_file;
mod reference;
mod rename;
pub mod replay;
mod runs;
mod samples;
mod schedules;
mod steps;
mod subject;
pub mod views;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use samovar_engine::{Pin, Run};
use samovar_model::Result;
use samovar_model::parameters::Parameters;
use samovar_model::pipeline::Pipeline;
use samovar_model::project::Project;
use samovar_model::template::escaped;
pub use samovar_model::{Problem, Problems, real_path};
use samovar_workflow::Job;
use serde_json::json;
use tokio_util::sync::CancellationToken;

pub use self::connections::store_password;
pub use self::documents::replace as replace_file;
pub use self::process::set_up_process;
pub use self::reference::reference;
pub use self::schedules::next_times;
pub use self::steps::kinds;
pub use self::subject::{context, resume};

/// The step of a [`query_pipeline`] that gives its rows.
pub const QUERY_STEP: &str = "query";

/// One open project, with the runs that were started on it.
#[derive(Clone)]
pub struct App {
    root: PathBuf,
    runs: Arc<Mutex<IndexMap<String, Arc<Job>>>>,
    /// By pane.
    previews: Arc<Mutex<HashMap<String, Arc<Run>>>>,
    pins: Arc<Mutex<HashMap<String, Arc<Pin>>>>,
    rehearsal: Arc<Mutex<Option<Arc<Run>>>>,
    closing: CancellationToken,
}

impl App {
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self {
            root: Project::around(folder)?.root,
            runs: Arc::default(),
            previews: Arc::default(),
            pins: Arc::default(),
            rehearsal: Arc::default(),
            closing: CancellationToken::new(),
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether the folder has a project's file, and so is more than any folder.
    pub fn is_project(&self) -> bool {
        self.root.join(samovar_model::project::FILE).exists()
    }

    /// A path as the designer names it.
    pub fn shown(&self, path: &Path) -> Result<String> {
        Ok(self.project()?.shown(path))
    }

    /// Read afresh each time, since `samovar.yaml` may have been edited.
    fn project(&self) -> Result<Project> {
        Project::around(&self.root)
    }
}

/// A query as a pipeline. On the embedded warehouse that is an input for each table, and an `sql` step.
pub fn query_pipeline(sql: &str, connection: Option<&str>, project: &Project) -> Result<Pipeline> {
    if let Some(connection) = connection {
        let is_hive = samovar_warehouse::Cluster::is_named_by(connection, project, &Parameters::of_project(project));
        let kind = if is_hive { "hive-input" } else { "table-input" };
        let query = json!({ "name": QUERY_STEP, "type": kind, "connection": escaped(connection), "sql": escaped(sql) });
        return Pipeline::from_value(json!({ "version": 1, "steps": [query] }));
    }
    let tables = samovar_step::formula::tables_of(sql)?;
    let names: Vec<_> = (1..=tables.len()).map(|number| format!("table{number}")).collect();
    let inputs =
        names.iter().zip(&tables).map(|(name, table)| json!({ "name": name, "type": "hive-input", "table": table }));
    let query = json!({ "name": QUERY_STEP, "type": "sql", "from": names, "tables": tables, "sql": escaped(sql) });
    Pipeline::from_value(json!({ "version": 1, "steps": inputs.chain([query]).collect::<Vec<_>>() }))
}
