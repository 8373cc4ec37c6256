//! One output file, in any format.

use std::sync::Arc;

use arrow::array::RecordBatch;
use parking_lot::Mutex;
use samovar_model::project::Project;
use samovar_model::report::{Act, Intent};
use samovar_model::{Problems, Result};
use samovar_step::sink::{Batches, Change, Prepared, Sink, WriteContext, Writer};
use samovar_step::{Plan, PlanContext, Rows};
use samovar_storage::{Finisher, NewFile, Place};

use crate::siblings::{self, Replaces, Replacing, UniqueName};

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

/// A step's `path`, `replaces` and `unique-name`.
pub(crate) type Settings<'a> = (&'a str, &'a Option<Replaces>, UniqueName);

/// Where a step's file goes, and which others it replaces.
pub(crate) struct Placing {
    pub target: Place,
    replaces: Option<Replaces>,
    is_unique: bool,
    project: Project,
}

struct FileSink<F> {
    placing: Placing,
    create: F,
}

pub(crate) fn plan<F>(rows: Rows, settings: Settings, cx: &PlanContext, create: F) -> Result<Plan>
where
    F: Fn(Destination) -> Result<Box<dyn RowFile>> + Send + Sync + 'static,
{
    let sink = FileSink { placing: Placing::new(settings, cx)?, create };
    Ok(Plan::Sink { rows, clustered_by: Vec::new(), sink: Arc::new(sink) })
}

impl Placing {
    pub fn new((path, replaces, unique): Settings, cx: &PlanContext) -> Result<Self> {
        replaces.as_ref().map(Replaces::pattern).transpose()?;
        let (target, project) = (crate::paths::target(path, cx)?, cx.project.clone());
        Ok(Self { target, replaces: replaces.clone(), is_unique: unique.0, project })
    }

    /// For the file `from`, in `staging`.
    pub fn prepared(&self, from: Place, staging: &Place) -> Prepared {
        let (to, replacing) = self.next();
        let deeds = replacing.into_iter().map(|replacing| (staging.clone(), Arc::new(replacing) as _)).collect();
        Prepared { deeds, ..Change { from, to, replace: true }.into() }
    }

    /// The file of one run, and what removes those that it replaces.
    fn next(&self) -> (Place, Option<Replacing>) {
        let file = if self.is_unique { siblings::unique(&self.target) } else { self.target.clone() };
        let replacing = self.replaces.clone().map(|replaces| Replacing { file: file.shown(&self.project), replaces });
        (file, replacing)
    }
}

impl<F: Fn(Destination) -> Result<Box<dyn RowFile>> + Send + Sync> Sink for FileSink<F> {
    fn target(&self) -> Place {
        self.placing.target.clone()
    }

    fn open(&self, cx: WriteContext) -> Result<Box<dyn Writer>> {
        let staged = cx.staging.join("rows");
        let prepared = self.placing.prepared(staged.clone(), &cx.staging);
        let file = (self.create)(Destination { staged, target: self.target(), cx, finisher: None })?;
        Ok(Box::new(OneFile { file, prepared }))
    }

    fn rehearse(&self, _: Batches, project: &Project) -> Result<Vec<Intent>> {
        let (file, replacing) = self.placing.next();
        let doomed = replacing.map_or(Ok(Vec::new()), |replacing| replacing.doomed(project))?;
        let exists = file.exists().map_err(|cause| file.cannot_read(cause))?;
        let intent =
            Intent::new(if exists || !doomed.is_empty() { Act::Replace } else { Act::Add }, file.shown(project));
        Ok(vec![Intent { files: doomed.iter().map(|file| file.shown(project)).collect(), ..intent }])
    }
}

struct OneFile {
    file: Box<dyn RowFile>,
    prepared: Prepared,
}

impl Writer for OneFile {
    fn write(&mut self, rows: RecordBatch) -> Result<()> {
        self.file.write(rows)
    }

    fn prepare(self: Box<Self>) -> Result<Prepared> {
        self.file.finish()?;
        Ok(self.prepared)
    }
}
