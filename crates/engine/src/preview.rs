//! The same run up to one port, without what writes.

use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use samovar_model::Result;
use samovar_model::graph::Port;
use samovar_model::report::Report;
use samovar_step::Plan;
use samovar_step::source::{self, Source};

use crate::check::{Planned, unknown_port};
use crate::cluster::Wanted;
use crate::execute::Attempt;
use crate::meters::StepMeter;
use crate::run::{Failure, Run};
use crate::spill::{Parked, Spill};
use crate::{progress, threads};

/// A preview keeps this much in memory and the rest on disk.
const PREVIEW_BYTES: usize = 32 << 20;

/// The rows that a preview has gathered. They are held back until the end, since the run may start again.
#[derive(Default)]
pub struct Gathered {
    batches: Vec<Parked>,
    pub missing: usize,
    bytes: usize,
}

impl Gathered {
    pub fn add(&mut self, batch: &RecordBatch, from: &StepMeter, spill: &Spill) -> Result<()> {
        let batch = batch.slice(0, batch.num_rows().min(self.missing));
        self.missing -= batch.num_rows();
        self.bytes += source::bytes_of(&batch);
        self.batches.push(if self.bytes > PREVIEW_BYTES { spill.park(&batch, from)? } else { Parked::Memory(batch) });
        Ok(())
    }

    pub fn is_full(&self) -> bool {
        self.missing == 0 && !self.batches.is_empty()
    }
}

/// The rows of one port. After a failure they are those that came before it.
pub struct Previewed {
    pub report: Report,
    /// `None` if the port could not be planned.
    pub schema: Option<SchemaRef>,
    /// That of an input step.
    pub(crate) source: Option<Arc<dyn Source>>,
    batches: Vec<Parked>,
}

impl Previewed {
    pub fn take_batches(&mut self) -> impl Iterator<Item = Result<RecordBatch>> + use<> {
        std::mem::take(&mut self.batches).into_iter().map(Parked::take)
    }
}

impl Run {
    /// At most `limit` rows of `step` or `step.port`. Blocks.
    pub fn preview(&self, reference: &str, limit: usize) -> Previewed {
        let (mut found, mut source, mut batches) = (None, None, Vec::new());
        let mut gather = || {
            let port = Port::find(reference, &self.pipeline.steps).map_err(Failure::Invalid)?;
            self.widening(&self.cx, &Wanted::Preview(port.clone(), limit), &mut Default::default(), |checked| {
                let ports = checked.steps[port.step].iter().flat_map(|step| &step.ports);
                let Some((_, schema)) = ports.clone().find(|(name, _)| **name == port.name) else {
                    let step = &self.pipeline.steps[port.step].name;
                    return Err(Failure::Invalid(unknown_port(step, &port.name, ports.map(|(name, _)| *name)).into()));
                };
                found = Some(schema.clone());
                if let Some(Planned { plan: Plan::Source(read), .. }) = &checked.steps[port.step] {
                    source = Some(read.clone());
                }
                let attempt = Arc::new(Attempt {
                    gathered: Gathered { missing: limit, ..Gathered::default() }.into(),
                    cursors: progress::marks(&self.pipeline, checked, &self.cx)?,
                    is_trickling: true,
                    ..self.attempt(checked, &std::env::temp_dir())
                });
                let wired = self.wire(checked, &attempt, crate::wiring::Purpose::Preview(&port, schema))?;
                let ran = attempt.execute(wired, Vec::new());
                batches = std::mem::take(&mut attempt.gathered.lock().batches);
                ran?;
                Ok(attempt.error_limit.warnings())
            })
        };
        let report = self.end(threads::apart(|| Ok(gather())), false);
        Previewed { report, schema: found, source, batches }
    }
}
