//! Rows from Parquet files. A large row group is cut into slices, so that all cores decode it in bounded memory.

use std::io::Read;
use std::ops::Range;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::{DataType, Field, Fields};
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::file::reader::{ChunkReader, Length};
use samovar_model::{Problems, Result};
use samovar_step::declared;
use samovar_step::source::{Chunk, Chunks, Decoded};
use samovar_step::spark::lacking;
use samovar_storage::Reader;

use super::int96::{self, Conventions};
use crate::codes::BAD_PARQUET;
use crate::paths::Named;
use crate::source::{self, FileFormat, FileRead, Raw};
use crate::spark::Typed;

const SLICE_BYTES: usize = 12 << 20;

pub struct Parquet;

#[derive(Clone)]
struct File(Reader);

impl Length for File {
    fn len(&self) -> u64 {
        self.0.bytes()
    }
}

impl ChunkReader for File {
    type T = Box<dyn Read + Send>;

    fn get_read(&self, start: u64) -> parquet::errors::Result<Self::T> {
        Ok(self.0.stream(start))
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<Bytes> {
        Ok(self.0.read(start, length)?)
    }
}

fn broken(file: &Named, cause: impl std::fmt::Display) -> Problems {
    source::broken(BAD_PARQUET, file, cause)
}

/// The file, its metadata as stored, and that with INT96 times as microseconds.
fn open(file: &Named) -> Result<(File, ArrowReaderMetadata, ArrowReaderMetadata)> {
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let opened = File(file.place.open().map_err(|cause| file.cannot_read(cause))?);
    let stored = ArrowReaderMetadata::load(&opened, options.clone()).map_err(|cause| broken(file, cause))?;
    let metadata = match int96::as_microseconds(&stored) {
        Some(schema) => ArrowReaderMetadata::try_new(stored.metadata().clone(), options.with_schema(schema)),
        None => Ok(stored.clone()),
    };
    Ok((opened, stored, metadata.map_err(|cause| broken(file, cause))?))
}

pub fn footer(file: &Named) -> Result<Arc<parquet::file::metadata::ParquetMetaData>> {
    Ok(open(file)?.1.metadata().clone())
}

pub fn fields_of(file: &Named) -> Result<Fields> {
    Ok(open(file)?.2.schema().fields().clone())
}

/// Fails for times that Spark would shift otherwise, or cut.
pub(super) fn for_spark(file: &Named, cut_nanoseconds: bool) -> Result<Typed> {
    let (_, stored, metadata) = open(file)?;
    let (conventions, has_int96) = (Conventions::of(&stored, None), stored.schema() != metadata.schema());
    let pairs = stored.metadata().file_metadata().key_value_metadata();
    let is_of_spark = pairs.into_iter().flatten().any(|pair| pair.key == "org.apache.spark.version");
    let has_times = |field: &Field| matches!(field.data_type(), DataType::Timestamp(..));
    let fields = metadata.schema().fields().clone();
    if (has_int96 && !(conventions.leave_times() && (is_of_spark || cut_nanoseconds)))
        || (conventions.has_julian_dates && fields.iter().any(|field| declared::any(field, &has_times)))
    {
        return Err(lacking("INT96").file(&file.shown).into());
    }
    let calendar = if conventions.has_julian_dates { "LEGACY" } else { "CORRECTED" };
    Ok(Typed {
        fields,
        options: vec![("datetimeRebaseMode", calendar.into()), ("int96RebaseMode", "CORRECTED".into())],
    })
}

impl FileFormat for Parquet {
    fn chunks(&self, mut read: FileRead) -> Result<Chunks> {
        let (file, stored, metadata) = open(&read.part.file)?;
        let mut first = read.line_up(metadata.schema().fields())?;
        let conventions = Conventions::of(&stored, read.source.is_of_cluster.then_some(read.source.zone));
        let mut groups = Vec::new();
        for (group, chunks) in metadata.metadata().row_groups().iter().enumerate() {
            let rows = chunks.num_rows().max(0) as usize;
            let is_read = |leaf| read.read.contains(&metadata.parquet_schema().get_column_root_idx(leaf));
            let chunks = chunks.columns().iter().enumerate().filter(|(leaf, _)| is_read(*leaf)).map(|(_, chunk)| chunk);
            // Dictionaries hide how large text becomes, so a value counts as at least 12 bytes.
            let least = rows.saturating_mul(12);
            let bytes: usize = chunks.clone().map(|chunk| (chunk.uncompressed_size().max(0) as usize).max(least)).sum();
            let step = rows.div_ceil(bytes.max(least).div_ceil(SLICE_BYTES).max(1)).max(1);
            let range = |(start, length): (u64, u64)| start..start.saturating_add(length);
            let remote = chunks.filter(|_| read.part.file.place.local().is_none());
            let ranges = source::decoding(BAD_PARQUET, &read.part.file, || {
                Ok(remote.map(|chunk| range(chunk.byte_range())).collect::<Vec<_>>())
            })?;
            groups.push((group, rows, step, first, ranges));
            first += rows as u64;
        }
        let slicer = Arc::new(Slicer { read, stored, metadata, conventions });
        Ok(samovar_step::source::one_after_another(groups, move |(group, rows, step, first, ranges)| {
            let (slicer, named) = (slicer.clone(), &slicer.read.part.file);
            slicer.read.cx.gauge.advance(file.0.bytes() / slicer.metadata.metadata().num_row_groups() as u64);
            let file = File(file.0.holding(ranges).map_err(|cause| named.cannot_read(cause))?);
            Ok(Box::new((0..rows).step_by(step).map(move |start| {
                let (slicer, file) = (slicer.clone(), file.clone());
                let slice = move || {
                    let slice = || slicer.slice(&file, group, start..rows.min(start + step), first + start as u64);
                    source::decoding(BAD_PARQUET, &slicer.read.part.file, slice)
                };
                Ok(Box::new(slice) as Chunk)
            })))
        }))
    }
}

struct Slicer {
    read: FileRead,
    stored: ArrowReaderMetadata,
    metadata: ArrowReaderMetadata,
    conventions: Conventions,
}

impl Slicer {
    fn slice(&self, file: &File, group: usize, rows: Range<usize>, mut position: u64) -> Result<Vec<Decoded>> {
        let named = &self.read.part.file;
        let batches = |metadata: &ArrowReaderMetadata, roots: Vec<usize>| {
            let batches = ParquetRecordBatchReaderBuilder::new_with_metadata(file.clone(), metadata.clone())
                .with_projection(ProjectionMask::roots(metadata.parquet_schema(), roots))
                .with_row_groups(vec![group])
                .with_offset(rows.start)
                .with_limit(rows.len())
                .with_batch_size(self.read.cx.batch_rows)
                .build();
            Ok::<_, Problems>(
                batches.map_err(|cause| broken(named, cause))?.map(|batch| batch.map_err(|cause| broken(named, cause))),
            )
        };
        // Only as nanoseconds do INT96 times show the digits that microseconds lack.
        let is_int96 = |root: &usize| self.stored.schema().field(*root) != self.metadata.schema().field(*root);
        let (places, roots): (Vec<_>, Vec<_>) =
            self.read.read.iter().enumerate().filter(|(_, root)| is_int96(root)).unzip();
        let mut finest = (!roots.is_empty()).then(|| batches(&self.stored, roots)).transpose()?.into_iter().flatten();

        let (end, mut decoded) = (position + rows.len() as u64, Vec::new());
        for batch in batches(&self.metadata, self.read.read.clone())? {
            let (batch, mut finer) = (batch?, Vec::new());
            let nanos = finest.next().transpose()?;
            for (place, nanos) in places.iter().zip(nanos.iter().flat_map(RecordBatch::columns)) {
                finer.extend(int96::finer(batch.column(*place), nanos)?.into_iter().map(|row| (row, *place)));
            }
            let rows = self.conventions.apply(&batch, &places)?;
            decoded.push(self.read.convert(Raw { rows, finer }, position)?);
            position += batch.num_rows() as u64;
        }
        if position == end { Ok(decoded) } else { Err(broken(named, "it has fewer rows than its footer says")) }
    }
}
