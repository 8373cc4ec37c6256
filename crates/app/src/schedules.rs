//! The schedules of `samovar.yaml`, as the designer lists and edits them.

use std::collections::BTreeMap;

use samovar_model::controls::Engine;
use samovar_model::document::Document;
use samovar_model::project::Project;
use samovar_model::schedule::{self, Missed, Overlap};
use samovar_model::{Problem, Result, names, secrets};
use samovar_workflow::scheduler;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{codes, project_file};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Schedule {
    pub name: String,
    pub run: String,
    pub cron: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<String>,
    pub parameters: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub environment: Option<String>,
    #[serde(default, skip_serializing_if = "Engine::is_local")]
    pub engine: Engine,
    pub missed: Missed,
    pub overlap: Overlap,
    pub enabled: bool,
}

pub fn list(project: &Project) -> Vec<Schedule> {
    let view = |(
        name,
        schedule::Schedule { run, cron, time_zone, parameters, environment, engine, missed, overlap, enabled },
    )| {
        Schedule { name, run, cron, time_zone, parameters, environment, engine, missed, overlap, enabled }
    };
    project.schedules.clone().into_iter().map(view).collect()
}

/// On the wall clock of the schedule's zone.
pub fn next_times(cron: &str, zone: Option<&str>, project: &Project) -> Result<Vec<String>> {
    let cron = scheduler::cron(cron, zone, project)?;
    let times: Vec<_> = cron.times_after(chrono::Utc::now()).take(5).map(|time| cron.shown(time)).collect();
    if times.is_empty() { Err(Problem::new(samovar_workflow::codes::NEVER_FIRES).at("cron").into()) } else { Ok(times) }
}

pub fn save(schedule: Schedule, replaces: Option<&str>, mut project: Project) -> Result<()> {
    let Schedule { name, run, cron, time_zone, parameters, environment, engine, missed, overlap, enabled } = schedule;
    next_times(&cron, time_zone.as_deref(), &project)?;
    Document::read(&crate::documents::data_file(&run, &project)?).map_err(|problems| problems.at("run"))?;
    project.clone().within(environment.as_deref()).map_err(|problems| problems.at("environment"))?;
    if let Some(name) = parameters.iter().find(|(_, value)| secrets::masked(value) != **value).map(|(name, _)| name) {
        return Err(Problem::new(codes::PASSWORD_IN_SCHEDULE).arg("name", name).at("parameters").into());
    }
    if project.schedules.keys().any(|other| names::same(other, &name) && Some(other.as_str()) != replaces) {
        return Err(Problem::new(codes::SCHEDULE_EXISTS).arg("name", name).at("name").into());
    }
    let stored = schedule::Schedule { run, cron, time_zone, parameters, environment, engine, missed, overlap, enabled };
    project_file::put(&mut project.schedules, &name, replaces, stored)?;
    project_file::write(&project)
}

pub fn delete(name: &str, mut project: Project) -> Result<()> {
    project.schedules.shift_remove(name);
    project_file::write(&project)
}
