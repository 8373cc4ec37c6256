//! The small actions that steer a workflow.

use indexmap::IndexMap;
use samovar_model::controls::Level;
use samovar_model::parameters::Parameters;
use samovar_model::placeholder::{self, Original};
use samovar_model::project::Project;
use samovar_model::{Problem, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::action::{Action, ActionCategory, ActionContext, Outcome, Role, seconds};
use crate::codes;

/// Sets variables for the actions after it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetVariables {
    /// Each variable and its value, such as `month: ${bizdate - 1 month:yyyyMM}`.
    variables: IndexMap<String, String>,
}

impl Action for SetVariables {
    const TYPE: &str = "set-variables";
    const TITLE: &str = "Set variables";
    const CATEGORY: ActionCategory = ActionCategory::Control;
    const ALIASES: &[&str] = &["设置变量"];
    const ROLE: Role = Role::Sets;

    fn run(&self, _: &ActionContext) -> Result<Outcome> {
        Ok(Outcome::setting(self.variables.clone()))
    }
}

/// Waits for a while.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wait {
    /// How long.
    seconds: f64,
}

impl Action for Wait {
    const TYPE: &str = "wait";
    const TITLE: &str = "Wait";
    const CATEGORY: ActionCategory = ActionCategory::Control;
    const ALIASES: &[&str] = &["delay", "sleep", "等待"];

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        samovar_engine::sleep(seconds(self.seconds), &cx.stop).map(|()| Outcome::default())
    }
}

/// Writes a message to the run's log.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Log {
    /// The text.
    #[schemars(extend("format" = "text"))]
    message: String,
    /// Marks it as a warning.
    #[serde(default)]
    warning: bool,
}

impl Action for Log {
    const TYPE: &str = "log";
    const TITLE: &str = "Log";
    const CATEGORY: ActionCategory = ActionCategory::Task;
    const ALIASES: &[&str] = &["Write to log", "写日志"];

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        cx.say()(if self.warning { Level::Warn } else { Level::Info }, &self.message);
        Ok(Outcome::default())
    }
}

/// Stops every branch, and fails the workflow.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Abort {
    /// Why.
    #[serde(default)]
    message: String,
}

impl Action for Abort {
    const TYPE: &str = "abort";
    const TITLE: &str = "Abort";
    const CATEGORY: ActionCategory = ActionCategory::Control;
    const ALIASES: &[&str] = &["Abort job", "中止作业"];
    const ROLE: Role = Role::Aborts;

    fn run(&self, _: &ActionContext) -> Result<Outcome> {
        Err(Problem::new(codes::ABORTED).arg("message", &self.message).into())
    }
}

/// Marks the failures that led here as handled, so that they do not fail the workflow.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Success {}

impl Action for Success {
    const TYPE: &str = "success";
    const TITLE: &str = "Success";
    const CATEGORY: ActionCategory = ActionCategory::Control;
    const ALIASES: &[&str] = &["成功"];
    const ROLE: Role = Role::Forgives;

    fn run(&self, _: &ActionContext) -> Result<Outcome> {
        Ok(Outcome::default())
    }
}

/// Stands for a part of an imported job that has no counterpart. The workflow does not run until it is replaced.
#[derive(Deserialize, JsonSchema)]
pub struct Placeholder(Original);

impl Action for Placeholder {
    const TYPE: &str = placeholder::TYPE;
    const TITLE: &str = "Not imported";
    const CATEGORY: ActionCategory = ActionCategory::Control;
    const ALIASES: &[&str] = &[];
    /// So that nothing which it might have done is missed.
    const ROLE: Role = Role::Scripts;

    fn check(&self, _: &Project, _: &Parameters) -> Result<()> {
        Err(self.0.problem().into())
    }

    fn run(&self, _: &ActionContext) -> Result<Outcome> {
        Err(self.0.problem().into())
    }
}
