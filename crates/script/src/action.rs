//! A script that runs once, for a workflow.

use std::sync::atomic::AtomicU64;
use std::sync::mpsc::sync_channel;

use boa_engine::{JsString, js_string};
use samovar_model::Result;
use samovar_model::handover::ResultRows;
use samovar_step::jobs::guarded;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::analysis::Scripts;
use crate::interpreter::{self, Interpreter, internal};
pub use crate::interpreter::{Host, time_limit};
use crate::library;

/// JavaScript. `${...}` is its own there, so parameters are read with `getVariable`.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("format" = "script", "x-template" = true), description = "")]
pub struct Code(pub String);

impl Code {
    pub fn check(&self) -> Result<()> {
        Scripts::default().parse(&self.0).map(drop)
    }

    /// Whether its last value is true, or is none at all. `previous` and `has_failed` tell of the action before.
    pub fn run(&self, previous: &ResultRows, has_failed: bool, seconds: f64, host: Host) -> Result<bool> {
        let mut scripts = Scripts::default();
        let parsed = scripts.parse(&self.0)?;
        let wanted = &scripts.mentioned(&parsed) - &scripts.declared(&parsed);
        let fields: Vec<_> = previous.fields.keys().collect();
        let result = wanted
            .contains("previous_result")
            .then(|| serde_json::json!({ "fields": fields, "rows": previous.rows, "failed": has_failed }));
        let (code, host, (answer, answered)) =
            (self.0.clone(), Host { stop: host.stop.child_token(), ..host }, sync_channel(1));
        let stop = host.stop.clone();
        let run = move || {
            let mut interpreter = Interpreter::new(&host, &wanted)?;
            if let Some(result) = result {
                let context = &mut interpreter.context;
                let result = internal(library::call(
                    include_str!("result.js"),
                    &[JsString::from(result.to_string()).into()],
                    context,
                ))?;
                internal(context.global_object().set(js_string!("previous_result"), result, true, context))?;
            }
            let script = interpreter.compile(&code, "code")?;
            let last = interpreter.evaluate(&script)?;
            Ok(last.is_undefined() || last.to_boolean())
        };
        interpreter::spawn(move || drop(answer.send(guarded(run))))?;
        interpreter::watch(&answered, &AtomicU64::new(0), seconds, &stop)
    }
}
