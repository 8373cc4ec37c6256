//! Stages a folder for each partition, and says how they are published.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use arrow::array::RecordBatch;
use indexmap::IndexMap;
use parking_lot::Mutex;
use samovar_files::parquet::ParquetWriter;
use samovar_files::sink::{Destination, RowFile};
use samovar_model::Result;
use samovar_step::sink::{Change, Deed, Prepared, WriteContext, Writer};
use samovar_storage::{Finisher, sync_folders};

use super::encoding::Encoding;
use super::load::{self, Staged};
use super::output::Load;
use super::sink::{Existence, TableSink, Values};
use crate::catalog::{self, embedded};
use crate::hudi::HudiWriter;
use crate::iceberg::NewFiles;

/// S3 cannot publish a file of over 5 GB, and Hive cannot split one of compressed text.
const FILE_BYTES: u64 = 1 << 30;

enum File {
    Plain(Box<dyn RowFile>),
    /// Its statistics go into a manifest.
    OfIceberg(Box<ParquetWriter>),
}

struct Open {
    values: Values,
    partition: String,
    name: String,
    file: File,
    /// What the step had written before it.
    start: u64,
}

pub struct TableWriter {
    sink: TableSink,
    cx: WriteContext,
    /// Starts the name of each file.
    prefix: String,
    open: Option<Open>,
    /// The files of each partition, which are staged under its place here. NULL and empty text share one.
    staged: IndexMap<String, Vec<String>>,
    files: usize,
    of_iceberg: NewFiles,
    /// It takes all the rows, and makes its own files.
    of_hudi: Option<HudiWriter>,
    finisher: Arc<Mutex<Finisher>>,
}

impl TableWriter {
    pub fn new(sink: TableSink, cx: WriteContext) -> Result<Self> {
        let (prefix, (open, staged, files, of_iceberg)) = (sink.prefix(cx.part), Default::default());
        let of_hudi = match (&sink.found.hudi, &sink.loading, &sink.encoding) {
            (Some(table), Some(loading), Encoding::Parquet(options)) => {
                Some(HudiWriter::new(table, loading, *options, sink.fixed_partition(), cx.clone())?)
            }
            _ => None,
        };
        Ok(Self { sink, cx, prefix, open, staged, files, of_iceberg, of_hudi, finisher: Arc::default() })
    }

    fn close(&mut self) -> Result<()> {
        let Some(Open { values, partition, name, file, .. }) = self.open.take() else { return Ok(()) };
        match (file, &self.sink.found.iceberg) {
            (File::OfIceberg(file), Some(iceberg)) => {
                self.of_iceberg.add(iceberg, (&partition, &name), &values, file.close()?)
            }
            (File::OfIceberg(file), None) => file.finish(),
            (File::Plain(file), _) => file.finish(),
        }
    }

    fn file(&mut self, values: Values) -> Result<&mut dyn RowFile> {
        let written = self.cx.bytes.load(Relaxed);
        let open = match self.open.take_if(|open| open.values == values && written - open.start < FILE_BYTES) {
            Some(open) => open,
            None => {
                self.close()?;
                let (partition, name) = (
                    self.sink.partition_name(&values)?,
                    format!("{}-{}{}", self.prefix, self.files, self.sink.encoding.suffix()),
                );
                let entry = self.staged.entry(partition.clone());
                let staged = self.cx.staging.join(&entry.index().to_string()).join(&name);
                entry.or_default().push(name.clone());
                self.files += 1;
                let to = Destination {
                    staged,
                    target: self.sink.found.folder.join(&partition).join(&name),
                    cx: self.cx.clone(),
                    finisher: Some(self.finisher.clone()),
                };
                let file = match (&self.sink.encoding, &self.sink.found.iceberg) {
                    (Encoding::Parquet(options), Some(_)) => {
                        File::OfIceberg(ParquetWriter::create(to, &self.sink.columns, *options)?.into())
                    }
                    (encoding, _) => File::Plain(encoding.create(to, &self.sink.columns)?),
                };
                Open { values, partition, name, file, start: self.cx.bytes.load(Relaxed) }
            }
        };
        Ok(match &mut self.open.insert(open).file {
            File::Plain(file) => file.as_mut(),
            File::OfIceberg(file) => file.as_mut(),
        })
    }

    /// In the project, overwriting swaps a partition's whole folder, and appending renames its file.
    fn renames(&self, staged: Vec<Staged>) -> Result<Vec<Change>> {
        let (replacing, mut changes) = (self.sink.replacing(self.cx.part), Vec::new());
        for (index, Staged { partition, files }) in staged.into_iter().enumerate() {
            let (from, to) = (self.cx.staging.join(&index.to_string()), self.sink.found.folder.join(&partition));
            // Of a load in epochs, only the first to reach a partition replaces it.
            match &replacing {
                Some(replacing) if catalog::visible(&to)?.iter().all(|old| replacing.removes(&old.place.name())) => {
                    changes.push(Change { from, to, replace: true })
                }
                _ => changes.extend(files.iter().map(|name| Change {
                    from: from.join(name),
                    to: to.join(name),
                    replace: false,
                })),
            }
        }
        Ok(changes)
    }
}

impl Writer for TableWriter {
    fn write(&mut self, rows: RecordBatch) -> Result<()> {
        if let Some(writer) = &mut self.of_hudi {
            return writer.write(rows);
        }
        let stored = Vec::from_iter(0..self.sink.columns.fields().len());
        for (values, rows) in self.sink.runs(&rows)? {
            self.file(values)?.write(rows.project(&stored).map_err(samovar_step::codes::arrow)?)?;
        }
        Ok(())
    }

    fn prepare(mut self: Box<Self>) -> Result<Prepared> {
        let replacing = self.sink.replacing(self.cx.part);
        if let Some(values) = self.sink.fixed_partition().filter(|_| self.files == 0 && self.of_hudi.is_none()) {
            let folder = self.sink.found.folder.join(&self.sink.partition_name(&values)?);
            if replacing.is_some() || !folder.exists().map_err(|cause| folder.cannot_read(cause))? {
                self.file(values)?;
            }
        }
        self.close()?;
        self.finisher.lock().wait().map_err(|cause| self.sink.found.folder.cannot_write(cause))?;
        let staged: Vec<_> = std::mem::take(&mut self.staged)
            .into_iter()
            .map(|(partition, files)| Staged { partition, files })
            .collect();
        let (TableSink { cluster, name, found, project, .. }, staging) = (&self.sink, &self.cx.staging);
        let (new, mut prepared) =
            (if let Existence::New(table) = &self.sink.existence { Some(table) } else { None }, Prepared::default());
        if let Some(table) = new.filter(|_| cluster.is_none()) {
            let change = Change {
                from: staging.join("definition"),
                to: embedded::definition_file(name, project).into(),
                replace: false,
            };
            change.from.write(embedded::spelled(table)?.as_bytes()).map_err(|cause| change.to.cannot_write(cause))?;
            prepared.changes.push(change);
        }
        if cluster.is_none()
            && found.iceberg.is_none()
            && self.of_hudi.is_none()
            && self.sink.load != Load::OverwriteOwn
        {
            prepared.changes.extend(self.renames(staged)?);
            return Ok(prepared);
        }
        let folders = (0..staged.len()).map(|index| staging.join(&index.to_string())).chain([staging.clone()]);
        sync_folders(folders).map_err(|(folder, cause)| folder.cannot_write(cause))?;
        let target = self.sink.target_of(&self.prefix, staged, replacing);
        let deed: Arc<dyn Deed> = match (&found.iceberg, self.of_hudi) {
            (Some(iceberg), _) => Arc::new(self.of_iceberg.stage(iceberg, target, staging)?),
            (_, Some(writer)) => writer.prepare(target)?,
            _ => Arc::new(load::Load(target)),
        };
        Ok(self.sink.prepared(prepared, deed, &self.cx))
    }
}
