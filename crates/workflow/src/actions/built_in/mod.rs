//! The tasks of data platforms, under the names and with the parameters that their users know. Each only writes a
//! pipeline, and runs it.

pub mod aggregate;
mod files;
pub mod hbase;
pub mod hudi;
pub mod maximum;
mod periods;
pub mod spatial;

use samovar_model::codes::MISSING_SETTING;
use samovar_model::pipeline::Pipeline;
use samovar_model::project::Project;
use samovar_model::template::escaped;
use samovar_model::{Problem, Result};
use serde_json::{Value, json};

use crate::action::{ActionContext, Outcome};
use crate::child::Child;
use crate::codes;

/// Stands for the project's own warehouse, where a connection's name is expected.
const EMBEDDED: &str = "warehouse";

/// A setting of the form `source.name`.
struct Located<'a> {
    /// `None` for the project's own warehouse.
    connection: Option<&'a str>,
    name: &'a str,
    at: &'a str,
}

impl<'a> Located<'a> {
    fn of(text: &'a str, at: &'a str, project: &Project) -> Result<Self> {
        let (source, name) =
            text.trim().split_once('.').ok_or_else(|| Problem::new(codes::NO_DATA_SOURCE).value(text).at(at))?;
        let connection = match project.connection(source) {
            Err(_) if source == EMBEDDED => None,
            found => found.map(|_| Some(source)).map_err(|problems| problems.at(at))?,
        };
        Ok(Self { connection, name, at })
    }

    fn target(text: &'a str, at: &'a str, project: &Project) -> Result<Self> {
        let this = Self::of(text, at, project)?;
        let writable = this.connection.iter().try_for_each(|name| project.refuse_read_only(name));
        writable.map(|()| this).map_err(|problems| problems.at(at))
    }

    /// For what no warehouse holds.
    fn server(&self) -> Result<&'a str> {
        let unknown = || Problem::new(samovar_model::codes::UNKNOWN_CONNECTION).arg("name", EMBEDDED).at(self.at);
        Ok(self.connection.ok_or_else(unknown)?)
    }
}

fn required<'a, T>(setting: &'a Option<T>, name: &str) -> Result<&'a T> {
    Ok(setting.as_ref().ok_or_else(|| Problem::new(MISSING_SETTING).arg("name", name).at(name))?)
}

/// A pipeline that a task writes.
#[derive(Default)]
struct Built<'a> {
    /// Without names: each follows the one before. A null setting is an unset one.
    steps: Vec<Value>,
    controls: serde_json::Map<String, Value>,
    /// For some of the steps' settings the task's own, so that a problem names what its user wrote.
    settings: &'a [(&'a str, &'a str)],
}

impl Built<'_> {
    fn run(mut self, cx: &ActionContext) -> Result<Outcome> {
        let mut before = None;
        for step in &mut self.steps {
            let name = step["type"].as_str().unwrap_or_default().replace('-', "_");
            (step["from"], step["name"]) = (before.replace(name.clone()).into(), name.into());
            step.as_object_mut().into_iter().for_each(|settings| settings.retain(|_, value| !value.is_null()));
        }
        self.controls.extend([("version".to_owned(), json!(1)), ("steps".to_owned(), self.steps.into())]);
        // The values have been filled in already.
        let document = escaped(&Value::from(self.controls).to_string());
        let pipeline = Pipeline::from_value(serde_json::from_str(&document).map_err(Problem::internal)?)?;
        let own = |mut problem: Problem| {
            problem.file = problem.file.map(|file| cx.scope.run.cx.project.shown(file.as_ref()));
            let at = problem.at.as_deref().unwrap_or_default();
            let (setting, below) = at.split_at(at.find('/').unwrap_or(at.len()));
            match self.settings.iter().find(|(inner, _)| *inner == setting) {
                Some((_, own)) => Problem { step: None, at: Some(format!("{own}{below}")), ..problem },
                None => problem,
            }
        };
        Child::built(pipeline, cx).run_placed(Default::default(), cx, own)
    }
}
