//! Previews, and the pinned rows that they and checks may use in place of a source.

use std::sync::Arc;

use samovar_engine::{Context, Options, Previewed, Run};
use samovar_model::pipeline::{Pipeline, StepEntry};
use samovar_model::{Problem, Result, names};
use samovar_step::convert::text::{self, Style};
use serde_json::json;

use crate::subject::Subject;
use crate::views::{self, Sample};
use crate::{App, codes};

const MAX_SAMPLE_ROWS: usize = 10_000;

/// All that a pin's rows depend on. The step's name is not among it.
fn fingerprint(step: &StepEntry, pipeline: &Pipeline, cx: &Context) -> String {
    json!([cx.document, step.kind, step.settings, pipeline.parameters, cx.given, cx.project.environment]).to_string()
}

fn step<'a>(name: &str, pipeline: &'a Pipeline) -> Result<&'a StepEntry> {
    let known = pipeline.steps.iter().map(|step| step.name.as_str());
    Ok(&pipeline.steps[names::find(name, known, samovar_model::codes::UNKNOWN_STEP)?])
}

impl App {
    /// For a check or a preview.
    pub(crate) fn with_pins(&self, subject: Subject) -> Result<(Pipeline, Context)> {
        let ((pipeline, mut cx), pins) = (subject.resolve(self.project()?)?, self.pins.lock());
        let pin = |step: &StepEntry| Some((step.name.clone(), pins.get(&fingerprint(step, &pipeline, &cx))?.clone()));
        cx.pins =
            pipeline.steps.iter().filter(|step| !pins.is_empty() && step.from.is_none()).filter_map(pin).collect();
        Ok((pipeline, cx))
    }

    pub(crate) fn pin(&self, (pipeline, cx): (Pipeline, Context), name: &str) -> Result<()> {
        let key = fingerprint(step(name, &pipeline)?, &pipeline, &cx);
        let pin = Run::new(pipeline, cx, Options::default()).pin(name)?;
        self.pins.lock().insert(key, Arc::new(pin.ok_or_else(|| Problem::new(codes::NOT_AN_INPUT).step(name))?));
        Ok(())
    }

    pub(crate) fn unpin(&self, (pipeline, cx): (Pipeline, Context), name: &str) -> Result<()> {
        self.pins.lock().remove(&fingerprint(step(name, &pipeline)?, &pipeline, &cx));
        Ok(())
    }

    /// Stops the sample before in the same `pane`, which nobody waits for any more.
    pub(crate) fn sample(
        &self,
        (pipeline, cx): (Pipeline, Context),
        step: &str,
        rows: usize,
        pane: &str,
    ) -> Result<Sample> {
        let (zone, run) = (cx.project.zone, Arc::new(Run::new(pipeline, cx, Options::default())));
        self.previews.lock().insert(pane.to_owned(), run.clone()).inspect(|earlier| earlier.stop());
        let mut previewed: Previewed = run.preview(step, rows.min(MAX_SAMPLE_ROWS));
        let mut rows = Vec::new();
        for batch in previewed.take_batches() {
            let batch = batch?;
            let mut columns = text::columns(&batch, zone, Style::Plain)?;
            rows.extend((0..batch.num_rows()).map(|row| columns.iter_mut().map(|column| column[row].take()).collect()));
        }
        Ok(Sample {
            fields: previewed.schema.as_deref().map(views::fields).unwrap_or_default(),
            rows,
            problems: previewed.report.problems,
        })
    }
}
