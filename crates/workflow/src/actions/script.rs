use std::sync::Arc;

use parking_lot::Mutex;
use samovar_model::Result;
use samovar_model::handover::Handover;
use samovar_model::parameters::Parameters;
use samovar_model::project::Project;
use samovar_script::action::{Code, Host, time_limit};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::action::{Action, ActionCategory, ActionContext, Outcome, Role};

/// Runs JavaScript. If its last value is false, the workflow goes on by its failure hops.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Script {
    /// As in Kettle it has `previous_result.getRows()`, and `parent_job.getVariable` and `setVariable`.
    code: Code,
    /// How long the script may take.
    #[serde(default = "time_limit")]
    time_limit_seconds: f64,
}

impl Action for Script {
    const TYPE: &str = "script";
    const TITLE: &str = "Script";
    const CATEGORY: ActionCategory = ActionCategory::Control;
    const ALIASES: &[&str] = &["JavaScript", "脚本"];
    const ROLE: Role = Role::Scripts;

    fn check(&self, _: &Project, _: &Parameters) -> Result<()> {
        self.code.check().map_err(|problems| problems.at("code"))
    }

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        let (set, variables) = (Arc::<Mutex<Handover>>::default(), Arc::new(cx.parameters.all()));
        let host =
            Host { zone: cx.project().zone, variables, handover: set.clone(), say: cx.say(), stop: cx.stop.clone() };
        let is_true =
            samovar_engine::apart(|| self.code.run(&cx.received, cx.has_failed, self.time_limit_seconds, host))?;
        Ok(Outcome { handover: std::mem::take(&mut set.lock()), ..Outcome::answer(is_true) })
    }
}
