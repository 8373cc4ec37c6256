//! One output file, in any format.

use std::sync::Arc;

use arrow::array::RecordBatch;
use parking_lot::Mutex;
use samovar_model::{Problems, Result};
use samovar_step::sink::{Change, Prepared, Sink, WriteContext, Writer};
use samovar_step::{Plan, Rows};
use samovar_storage::{Finisher, NewFile, Place};

/// A file that is being written.
pub trait RowFile {
    fn write(&mut self, rows: RecordBatch) -> Result<()>;

    fn finish(self: Box<Self>) -> Result<()>;
}

/// Where a file is written, and what problems call it.
#[derive(Clone)]
pub struct Destination {
    pub staged: Place,
    pub target: Place,
    pub cx: WriteContext,
    /// If set, the file is durable only once that has been waited for.
    pub finisher: Option<Arc<Mutex<Finisher>>>,
}

impl Destination {
    pub fn create(&self) -> Result<NewFile> {
        self.staged.create(self.cx.bytes.clone()).map_err(|cause| self.failed(cause))
    }

    /// Gives the file's size.
    pub fn finish(&self, file: NewFile) -> std::io::Result<u64> {
        match &self.finisher {
            Some(finisher) => finisher.lock().add(file),
            None => file.finish(),
        }
    }

    pub fn failed(&self, cause: impl std::fmt::Display) -> Problems {
        self.target.cannot_write(cause).into()
    }
}

struct FileSink<F>(Place, F);

pub fn plan<F>(rows: Rows, target: Place, create: F) -> Plan
where
    F: Fn(Destination) -> Result<Box<dyn RowFile>> + Send + Sync + 'static,
{
    Plan::Sink { rows, clustered_by: Vec::new(), sink: Arc::new(FileSink(target, create)) }
}

impl<F: Fn(Destination) -> Result<Box<dyn RowFile>> + Send + Sync> Sink for FileSink<F> {
    fn target(&self) -> Place {
        self.0.clone()
    }

    fn open(&self, cx: WriteContext) -> Result<Box<dyn Writer>> {
        let change = Change { from: cx.staging.join("rows"), to: self.target(), replace: true };
        let file = (self.1)(Destination { staged: change.from.clone(), target: self.target(), cx, finisher: None })?;
        Ok(Box::new(OneFile { file, change }))
    }
}

struct OneFile {
    file: Box<dyn RowFile>,
    change: Change,
}

impl Writer for OneFile {
    fn write(&mut self, rows: RecordBatch) -> Result<()> {
        self.file.write(rows)
    }

    fn prepare(self: Box<Self>) -> Result<Prepared> {
        self.file.finish()?;
        Ok(self.change.into())
    }
}
