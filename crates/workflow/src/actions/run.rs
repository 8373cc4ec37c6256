//! The actions that run a document once.

use indexmap::IndexMap;
use samovar_engine::Context;
use samovar_model::document::Document;
use samovar_model::parameters::Parameters;
use samovar_model::pipeline::Pipeline;
use samovar_model::project::Project;
use samovar_model::workflow::ActionEntry;
use samovar_model::{Problem, Result, settings};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::action::{self, Action, ActionCategory, ActionContext, Outcome, Role};
use crate::child::{self, Child, Template};
use crate::codes;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Call {
    /// The document's path.
    #[schemars(extend("format" = "document"))]
    run: String,
    /// Values for its parameters. It also gets this workflow's parameters and variables, where it uses their names.
    #[serde(default)]
    parameters: IndexMap<String, Template>,
    /// Lets its parameters' defaults go before this workflow's variables of the same names.
    #[serde(default)]
    own_defaults: bool,
    /// Drops the result rows of the actions before.
    #[serde(default)]
    clear_rows: bool,
}

impl Call {
    fn child(&self, kind: &str, cx: &Context) -> Result<Child> {
        let child = Child { own_defaults: self.own_defaults, ..Child::read(&self.run, cx)? };
        if matches!(child.linked.document, Document::Workflow(_)) != (kind == RunWorkflow::TYPE) {
            return Err(Problem::new(codes::OTHER_DOCUMENT).arg("path", &self.run).arg("kind", kind).at("run").into());
        }
        child.linked.mentions.check(self.parameters.keys()).map(|()| child)
    }

    fn run(&self, kind: &str, cx: &ActionContext) -> Result<Outcome> {
        let (child, given) = (self.child(kind, cx.scope.cx)?, child::values(&self.parameters, &cx.parameters)?);
        if !self.clear_rows {
            return child.run(given, cx);
        }
        let mut outcome = child.run(given, &ActionContext { received: Default::default(), ..cx.clone() })?;
        outcome.handover.rows.get_or_insert_default();
        Ok(outcome)
    }
}

/// The pipeline that another action of the workflow runs, as that calls it. `None` for an action of another type.
pub fn pipeline_of(action: &ActionEntry, cx: &ActionContext) -> Result<Option<(Pipeline, Context)>> {
    if action.kind != RunPipeline::TYPE {
        return Ok(None);
    }
    let call: Call =
        settings::read(action::part(&action.settings, false), &settings::schema::<Call>(), Some(&cx.parameters))?;
    let child = call.child(RunPipeline::TYPE, cx.scope.cx)?;
    let Document::Pipeline(pipeline) = &child.linked.document else { return Ok(None) };
    Ok(Some(child.called(pipeline, child::values(&call.parameters, &cx.parameters)?, cx)))
}

macro_rules! calls {
    ($(#[$help:meta])* $name:ident, $kind:literal, $title:literal, $aliases:expr) => {
        $(#[$help])*
        #[derive(Deserialize, JsonSchema)]
        pub struct $name(Call);

        impl Action for $name {
            const TYPE: &str = $kind;
            const TITLE: &str = $title;
            const CATEGORY: ActionCategory = ActionCategory::Run;
            const ALIASES: &[&str] = $aliases;
            const ROLE: Role = Role::Sets;

            fn check(&self, _: &Project, parameters: &Parameters) -> Result<()> {
                child::values(&self.0.parameters, parameters).map(drop)
            }

            fn check_link(&self, cx: &Context) -> Result<()> {
                self.0.child($kind, cx).map(drop)
            }

            fn run(&self, cx: &ActionContext) -> Result<Outcome> {
                self.0.run($kind, cx)
            }
        }
    };
}

calls! {
    /// Runs a pipeline. Its result rows and variables go on to the next actions.
    RunPipeline, "pipeline", "Run pipeline", &["Transformation", "转换"]
}

calls! {
    /// Runs another workflow. Its last result rows and the variables that it sets go on to the next actions.
    RunWorkflow, "workflow", "Run workflow", &["Job", "作业"]
}
