//! The first rows of an input step, kept so that checks and previews need not ask its source again.

use std::collections::HashMap;
use std::sync::Arc;

use arrow::compute::concat_batches;
use arrow::datatypes::SchemaRef;
use samovar_model::{Problems, Result};
use samovar_step::progress::Tracked;
use samovar_step::source::{Chunks, InMemory, ReadContext, Source};

use crate::run::Run;

const PINNED_ROWS: usize = 1000;

/// By step.
pub type Pins = HashMap<String, Arc<Pin>>;

pub struct Pin {
    rows: Arc<InMemory>,
    /// What the rows came from, which the check of run controls still asks.
    source: Arc<dyn Source>,
}

impl Source for Pin {
    fn schema(&self) -> SchemaRef {
        self.rows.schema()
    }

    fn tracked(&self) -> Option<Tracked> {
        self.source.tracked()
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        self.rows.clone().read(cx)
    }
}

impl Run {
    /// `None` if `step` reads no source. Blocks.
    pub fn pin(&self, step: &str) -> Result<Option<Pin>> {
        let mut previewed = self.preview(step, PINNED_ROWS);
        Problems::from(std::mem::take(&mut previewed.report.problems)).or(())?;
        let batches = previewed.take_batches().collect::<Result<Vec<_>>>()?;
        let Some((schema, source)) = previewed.schema.zip(previewed.source) else { return Ok(None) };
        let rows = concat_batches(&schema, &batches).map_err(samovar_step::codes::arrow)?;
        Ok(Some(Pin { rows: Arc::new(InMemory(rows)), source }))
    }
}
