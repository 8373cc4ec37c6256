//! Stages one file for each partition. Overwriting publishes a partition's whole folder, and appending its file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use arrow::array::RecordBatch;
use arrow::datatypes::{Field, Schema};
use samovar_files::parquet::ParquetWriter;
use samovar_model::{Problem, Result};
use samovar_step::codes::arrow;
use samovar_step::sink::{Change, Sink, WriteContext, Writer};
use samovar_step::target::{Effect, Part, Target};

use crate::catalog::{self, Table, TableName};
use crate::partition;

#[derive(Clone)]
pub enum Level {
    /// A folder's name.
    Fixed(String),
    Dynamic {
        key: String,
        column: usize,
    },
}

#[derive(Clone)]
pub struct TableSink {
    pub name: TableName,
    pub table: Table,
    pub folder: PathBuf,
    /// Where the definition goes, if the table is new.
    pub definition: Option<PathBuf>,
    pub levels: Vec<Level>,
    pub overwrite: bool,
}

impl Sink for TableSink {
    fn target(&self) -> PathBuf {
        self.folder.clone()
    }

    fn shares_target(&self) -> bool {
        true
    }

    fn table(&self) -> Option<Target> {
        let effect = if self.overwrite { Effect::Replaces } else { Effect::Adds };
        Some(Target { name: format!("warehouse {}", self.name), effect, witness: None })
    }

    fn open(&self, cx: WriteContext) -> Result<Box<dyn Writer>> {
        let mut changes = Vec::new();
        if let Some(definition) = &self.definition {
            let staged = cx.staging.join("definition");
            self.table.write(&staged).map_err(|cause| Problem::cannot_write(definition, cause))?;
            changes.push(Change { from: staged, to: definition.clone(), replace: false });
        }
        let fields = self.table.columns.iter().map(|column| Field::new(&column.name, column.kind.0.clone(), true));
        // Names sort in the order of the loads.
        let (time, run) = (chrono::Utc::now().format("%Y%m%d%H%M%S%3f"), uuid::Uuid::new_v4().as_fields().0);
        let copy = if let Part::Epoch { copy, .. } = cx.part { format!("-of{copy:08x}") } else { String::new() };
        let mut writer = TableWriter {
            sink: self.clone(),
            schema: Schema::new(fields.collect::<Vec<_>>()),
            prefix: format!("{}-{time}-{run:08x}{copy}", self.name.table),
            copy,
            cx,
            open: None,
            staged: HashMap::new(),
            files: 0,
            changes,
        };
        // A fixed partition is made, or emptied, even by no rows.
        if self.levels.iter().all(|level| matches!(level, Level::Fixed(_))) {
            let partition = writer.partition_of(&RecordBatch::new_empty(Schema::empty().into()), 0)?;
            if writer.replaces(&partition)? || !partition.exists() {
                writer.file(partition)?;
            }
        }
        Ok(Box::new(writer))
    }
}

struct TableWriter {
    sink: TableSink,
    schema: Schema,
    prefix: String,
    /// What the names of all the files of a load in epochs hold.
    copy: String,
    cx: WriteContext,
    open: Option<(PathBuf, ParquetWriter)>,
    /// The staging folder of each partition. NULL and empty text share one, so a partition may come up twice.
    staged: HashMap<PathBuf, PathBuf>,
    files: usize,
    changes: Vec<Change>,
}

impl TableWriter {
    fn partition_of(&self, rows: &RecordBatch, row: usize) -> Result<PathBuf> {
        self.sink.levels.iter().try_fold(self.sink.folder.clone(), |path, level| match level {
            Level::Fixed(name) => Ok(path.join(name)),
            Level::Dynamic { key, column } => Ok(path.join(partition::folder(key, rows.column(*column), row)?)),
        })
    }

    /// Of a load in epochs, only the first to reach a partition replaces it.
    fn replaces(&self, partition: &Path) -> Result<bool> {
        let is_ours = |file: &PathBuf| file.to_string_lossy().contains(&self.copy);
        Ok(match self.cx.part {
            _ if !self.sink.overwrite => false,
            Part::Whole => true,
            Part::Epoch { .. } => !catalog::visible(partition)?.iter().any(is_ours),
            Part::Replay => false,
        })
    }

    fn file(&mut self, partition: PathBuf) -> Result<&mut ParquetWriter> {
        let open = match self.open.take() {
            Some(open) if open.0 == partition => open,
            other => {
                other.map_or(Ok(()), |(_, file)| file.finish())?;
                let (is_first, replaces) = (!self.staged.contains_key(&partition), self.replaces(&partition)?);
                let folder = self
                    .staged
                    .entry(partition.clone())
                    .or_insert_with(|| self.cx.staging.join(self.files.to_string()));
                let name = format!("{}-{}.parquet", self.prefix, self.files);
                let (from, to) = (folder.join(&name), partition.join(&name));
                let file = ParquetWriter::create(&from, &to, &self.schema, self.sink.table.compression, &self.cx)?;
                self.files += 1;
                match replaces {
                    true => self.changes.extend(is_first.then(|| Change {
                        from: folder.clone(),
                        to: partition.clone(),
                        replace: true,
                    })),
                    false => self.changes.push(Change { from, to, replace: false }),
                }
                (partition, file)
            }
        };
        Ok(&mut self.open.insert(open).1)
    }
}

impl Writer for TableWriter {
    fn write(&mut self, rows: RecordBatch) -> Result<()> {
        let width = self.schema.fields().len();
        let data = rows.project(&(0..width).collect::<Vec<_>>()).map_err(arrow)?;
        let runs = match &rows.columns()[width..] {
            [] => std::iter::once(0..rows.num_rows()).collect(),
            keys => arrow::compute::partition(keys).map_err(arrow)?.ranges(),
        };
        runs.into_iter().try_for_each(|run| {
            self.file(self.partition_of(&rows, run.start)?)?.write(data.slice(run.start, run.len()))
        })
    }

    fn prepare(self: Box<Self>) -> Result<Vec<Change>> {
        self.open.map_or(Ok(()), |(_, file)| file.finish())?;
        Ok(self.changes)
    }
}
