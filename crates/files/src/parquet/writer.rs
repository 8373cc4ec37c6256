//! One Parquet file. While a row group fills, the columns of the one before are encoded on all cores, so memory
//! holds two row groups whatever the size of the file or the number of cores.

use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch};
use arrow::compute::concat_batches;
use arrow::datatypes::{FieldRef, Schema, SchemaRef};
use bytes::Bytes;
use parquet::arrow::ArrowSchemaConverter;
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use samovar_model::{Problem, Problems, Result};
use samovar_step::jobs::{Jobs, Next};
use samovar_step::sink::WriteContext;
use samovar_step::source::bytes_of;

use super::column;
use super::pages::Compression;
use crate::staged_file::StagedFile;

const GROUP_ROWS: usize = 128 << 10;
const GROUP_BYTES: usize = 12 << 20;

/// Smaller batches are put together, since each becomes a page.
const PAGE_ROWS: usize = 2048;
const PAGE_BYTES: usize = 2 << 20;

enum Encoded {
    Ours(Bytes, Box<ColumnCloseResult>),
    /// One chunk for each leaf of the field.
    Library(Vec<ArrowColumnChunk>),
}

pub struct ParquetWriter {
    file: SerializedFileWriter<BufWriter<StagedFile>>,
    /// The path that problems name.
    target: PathBuf,
    schema: SchemaRef,
    compression: Compression,
    small: Vec<RecordBatch>,
    small_size: (usize, usize),
    pages: Vec<RecordBatch>,
    /// The rows and bytes of `pages` and `small`.
    size: (usize, usize),
    jobs: Jobs<Encoded>,
    encoded: Vec<Encoded>,
}

fn failed(target: &Path, cause: impl Into<ParquetError>) -> Problems {
    match cause.into() {
        ParquetError::External(cause) => Problem::cannot_write(target, cause),
        cause => Problem::cannot_write(target, cause),
    }
    .into()
}

impl ParquetWriter {
    pub fn create(
        staged: &Path,
        target: &Path,
        schema: &Schema,
        compression: Compression,
        cx: &WriteContext,
    ) -> Result<Self> {
        let create = || {
            let properties = WriterProperties::builder()
                .set_compression(compression.codec())
                .set_created_by(concat!("samovar version ", env!("CARGO_PKG_VERSION")).to_owned())
                // A page index for only some columns would trouble readers.
                .set_statistics_enabled(EnabledStatistics::Chunk)
                .set_offset_index_disabled(true);
            let file = BufWriter::with_capacity(256 << 10, StagedFile::create(staged, cx.bytes.clone())?);
            let root = ArrowSchemaConverter::new().with_coerce_types(true).convert(schema)?.root_schema_ptr();
            SerializedFileWriter::new(file, root, Arc::new(properties.build()))
        };
        Ok(Self {
            file: create().map_err(|cause| failed(target, cause))?,
            target: target.to_owned(),
            schema: Arc::new(schema.clone()),
            compression,
            small: Vec::new(),
            small_size: (0, 0),
            pages: Vec::new(),
            size: (0, 0),
            jobs: Jobs::new(usize::MAX, cx.busy_nanos.clone()),
            encoded: Vec::new(),
        })
    }

    pub fn write(&mut self, rows: RecordBatch) -> Result<()> {
        let added = (rows.num_rows(), bytes_of(&rows));
        [self.size, self.small_size] =
            [self.size, self.small_size].map(|(rows, bytes)| (rows + added.0, bytes + added.1));
        self.small.push(rows);
        if self.small_size.0 >= PAGE_ROWS || self.small_size.1 >= PAGE_BYTES {
            self.end_page()?;
        }
        if self.size.0 >= GROUP_ROWS || self.size.1 >= GROUP_BYTES {
            self.end_group()?;
        }
        self.append(Jobs::ready)
    }

    fn end_page(&mut self) -> Result<()> {
        if let Some(first) = self.small.first() {
            self.pages.push(concat_batches(first.schema_ref(), &self.small).map_err(samovar_step::codes::arrow)?);
        }
        (self.small, self.small_size) = Default::default();
        Ok(())
    }

    fn end_group(&mut self) -> Result<()> {
        self.end_page()?;
        let pages = std::mem::take(&mut self.pages);
        if std::mem::take(&mut self.size).0 == 0 {
            return Ok(());
        }
        self.append(Jobs::wait)?;
        let leaves = self.file.schema_descr();
        let mut writers = match self.schema.fields().iter().all(|field| column::is_ours(field.data_type())) {
            true => Vec::new(),
            false => ArrowRowGroupWriterFactory::new(&self.file, self.schema.clone())
                .create_column_writers(0)
                .map_err(|cause| failed(&self.target, cause))?,
        }
        .into_iter();
        let mut first_leaf = 0;
        for (index, field) in self.schema.fields().iter().cloned().enumerate() {
            let count = (first_leaf..leaves.num_columns())
                .take_while(|leaf| leaves.get_column_root_idx(*leaf) == index)
                .count();
            let writers: Vec<_> = writers.by_ref().take(count).collect();
            let arrays: Vec<_> = pages.iter().map(|page| page.column(index).clone()).collect();
            let (descriptor, compression, target) = (leaves.column(first_leaf), self.compression, self.target.clone());
            self.jobs.start(move || {
                let encoded = match column::is_ours(field.data_type()) {
                    true => column::encode(&arrays, descriptor, compression)
                        .map(|(bytes, close)| Encoded::Ours(bytes, Box::new(close))),
                    false => by_library(&arrays, &field, writers),
                };
                encoded.map_err(|cause| failed(&target, cause))
            });
            first_leaf += count;
        }
        Ok(())
    }

    fn append(&mut self, next: Next<Encoded>) -> Result<()> {
        while let Some(column) = next(&mut self.jobs)? {
            self.encoded.push(column);
            if self.encoded.len() == self.schema.fields().len() {
                self.append_group().map_err(|cause| failed(&self.target, cause))?;
            }
        }
        Ok(())
    }

    fn append_group(&mut self) -> Result<(), ParquetError> {
        let mut group = self.file.next_row_group()?;
        for column in self.encoded.drain(..) {
            match column {
                Encoded::Ours(bytes, close) => group.append_column(&bytes, *close)?,
                Encoded::Library(chunks) => {
                    chunks.into_iter().try_for_each(|chunk| chunk.append_to_row_group(&mut group))?
                }
            }
        }
        group.close().map(drop)
    }

    /// Writes the footer, and makes the file durable.
    pub fn finish(mut self) -> Result<()> {
        self.end_group()?;
        self.append(Jobs::wait)?;
        let finish = || Ok(self.file.into_inner()?.into_inner().map_err(|error| error.into_error())?.finish()?);
        finish().map_err(|cause: ParquetError| failed(&self.target, cause))
    }
}

fn by_library(
    arrays: &[ArrayRef],
    field: &FieldRef,
    mut writers: Vec<ArrowColumnWriter>,
) -> Result<Encoded, ParquetError> {
    for array in arrays {
        writers.iter_mut().zip(compute_leaves(field, array)?).try_for_each(|(writer, leaf)| writer.write(&leaf))?;
    }
    writers.into_iter().map(ArrowColumnWriter::close).collect::<Result<_, _>>().map(Encoded::Library)
}
