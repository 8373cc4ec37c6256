//! Rows from Parquet files. A large row group is cut into slices, so that all cores decode it in bounded memory.

use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, RecordBatch, UInt32Array};
use arrow::compute::take;
use arrow::datatypes::{DataType, Field, Schema, SchemaRef, TimeUnit, TimestampNanosecondType};
use chrono_tz::Tz;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::basic::Type;
use samovar_model::{Problem, Problems, Result};
use samovar_step::convert::{Conversion, Rules, text};
use samovar_step::jobs::guarded;
use samovar_step::source::{self, Chunk, Chunks, Decoded, Origin, ReadContext, Source};
use samovar_step::types;

use crate::codes;
use crate::paths::{Named, Wildcard};

const SLICE_BYTES: usize = 12 << 20;

pub struct ParquetSource {
    pub schema: SchemaRef,
    pub parts: Vec<Part>,
    pub wildcard: Wildcard,
    pub cut_nanoseconds: bool,
    pub zone: Tz,
}

#[derive(Clone)]
pub struct Part {
    pub file: Named,
    /// The values of the schema's last fields, which are not in the file: one array of one value each.
    pub constants: Vec<ArrayRef>,
}

fn broken(file: &Named, cause: impl std::fmt::Display) -> Problems {
    Problem::because(codes::BAD_PARQUET, cause).file(&file.shown).into()
}

fn metadata_of(file: &Named) -> Result<ArrowReaderMetadata> {
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let opened = File::open(&file.path).map_err(|cause| file.cannot_read(cause))?;
    let metadata = ArrowReaderMetadata::load(&opened, options.clone()).map_err(|cause| broken(file, cause))?;
    // Read as nanoseconds, Hive's INT96 timestamps would wrap outside 1677 to 2262.
    let stored = metadata.parquet_schema().root_schema().get_fields();
    let fields = metadata.schema().fields().iter().zip(stored).map(|(field, stored)| match field.data_type() {
        DataType::Timestamp(..) if stored.get_physical_type() == Type::INT96 => {
            Arc::new(field.as_ref().clone().with_data_type(types::TIMESTAMP))
        }
        _ => field.clone(),
    });
    let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
    if schema.fields() == metadata.schema().fields() {
        return Ok(metadata);
    }
    ArrowReaderMetadata::try_new(metadata.metadata().clone(), options.with_schema(schema))
        .map_err(|cause| broken(file, cause))
}

pub fn schema_of(file: &Named) -> Result<SchemaRef> {
    let metadata = metadata_of(file)?;
    let fields = metadata.schema().fields();
    samovar_step::rows::unique(fields.iter().map(|field| field.name().as_str()))?;
    Ok(Arc::new(Schema::new(
        fields
            .iter()
            .map(|field| Field::new(field.name(), types::canonical(field.data_type()), true))
            .collect::<Vec<_>>(),
    )))
}

impl Source for ParquetSource {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn would_find(&self, path: &std::path::Path) -> bool {
        self.wildcard.matches(path)
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        Ok(source::one_after_another(self.parts.clone(), move |part| {
            FileReader::open(self.clone(), part, cx.clone()).map(FileReader::chunks)
        }))
    }
}

struct FileReader {
    source: Arc<ParquetSource>,
    part: Part,
    cx: ReadContext,
    metadata: ArrowReaderMetadata,
    /// For each of the source's fields that files hold, its index in this one.
    stored: Vec<usize>,
    /// Those that are read, ascending.
    read: Vec<usize>,
    origin: u64,
}

impl FileReader {
    fn open(source: Arc<ParquetSource>, part: Part, cx: ReadContext) -> Result<Self> {
        let metadata = metadata_of(&part.file)?;
        let expected = &source.schema.fields()[..source.schema.fields().len() - part.constants.len()];
        let found = metadata.schema().fields();
        let [expected_names, found_names] =
            [expected, found].map(|fields| fields.iter().map(|field| field.name().as_str()));
        let stored = part.file.line_up(expected_names, found_names)?;
        for (field, index) in expected.iter().zip(&stored) {
            let (from, to) = (types::canonical(found[*index].data_type()), field.data_type());
            // Values inside arrays and structs are not checked one by one, so their types must agree.
            let convertible = match to.is_nested() && !to.equals_datatype(&from) {
                true => Err(Problem::new(samovar_step::codes::CANNOT_CONVERT)
                    .arg("from", types::name(&from))
                    .arg("type", types::name(to))
                    .into()),
                false => Conversion::new(to.clone(), Rules::Exact, source.zone).check(&from),
            };
            convertible
                .map_err(|problems| problems.map(|problem| problem.field(field.name()).file(&part.file.shown)))?;
        }
        let mut read: Vec<_> = cx.columns.iter().filter_map(|column| stored.get(*column).copied()).collect();
        read.sort_unstable();
        Ok(Self {
            origin: cx.origins.add(Origin::Rows(part.file.shown.clone())),
            source,
            part,
            cx,
            metadata,
            stored,
            read,
        })
    }

    fn chunks(self) -> Chunks {
        let (mut slices, mut first) = (Vec::new(), self.origin + 1);
        let leaves = self.metadata.parquet_schema();
        for (group, metadata) in self.metadata.metadata().row_groups().iter().enumerate() {
            let rows = metadata.num_rows().max(0) as usize;
            let read = metadata
                .columns()
                .iter()
                .enumerate()
                .filter(|(leaf, _)| self.read.contains(&leaves.get_column_root_idx(*leaf)));
            // Dictionaries hide how large text becomes, so a value counts as at least 12 bytes.
            let bytes: usize =
                read.map(|(_, column)| (column.uncompressed_size().max(0) as usize).max(rows.saturating_mul(12))).sum();
            let step = rows.div_ceil(bytes.max(rows.saturating_mul(12)).div_ceil(SLICE_BYTES).max(1)).max(1);
            slices.push(
                (0..rows).step_by(step).map(move |start| (group, start..rows.min(start + step), first + start as u64)),
            );
            first += rows as u64;
        }
        let reader = Arc::new(self);
        Box::new(slices.into_iter().flatten().map(move |(group, rows, first)| {
            let reader = reader.clone();
            Ok(
                Box::new(move || {
                    guarded(|| reader.slice(group, rows, first)).map_err(|problems| reader.blame(problems))
                }) as Chunk,
            )
        }))
    }

    /// The decoder panics on some damage.
    fn blame(&self, problems: Problems) -> Problems {
        problems.map(|problem| {
            match problem.args.get("cause").filter(|_| problem.code == samovar_model::codes::INTERNAL) {
                Some(cause) => broken(&self.part.file, cause).into_first(),
                None => problem.file(&self.part.file.shown),
            }
        })
    }

    fn slice(&self, group: usize, rows: Range<usize>, mut position: u64) -> Result<Vec<Decoded>> {
        let file = &self.part.file;
        let opened = File::open(&file.path).map_err(|cause| file.cannot_read(cause))?;
        let batches = ParquetRecordBatchReaderBuilder::new_with_metadata(opened, self.metadata.clone())
            .with_projection(ProjectionMask::roots(self.metadata.parquet_schema(), self.read.iter().copied()))
            .with_row_groups(vec![group])
            .with_offset(rows.start)
            .with_limit(rows.len())
            .with_batch_size(self.cx.batch_rows)
            .build()
            .map_err(|cause| broken(file, cause))?;
        let end = position + rows.len() as u64;
        let decoded = batches.map(|batch| {
            let batch = batch.map_err(|cause| broken(file, cause))?;
            position += batch.num_rows() as u64;
            self.convert(&batch, position - batch.num_rows() as u64)
        });
        let decoded = decoded.collect::<Result<_>>()?;
        if position == end { Ok(decoded) } else { Err(broken(file, "it has fewer rows than its footer says")) }
    }

    fn convert(&self, batch: &RecordBatch, first: u64) -> Result<Decoded> {
        let zone = self.source.zone;
        let raw = self.cx.columns.iter().map(|column| match self.stored.get(*column) {
            Some(stored) => Ok(batch.column(self.read.partition_point(|read| read < stored)).clone()),
            None => take(
                &self.part.constants[column - self.stored.len()],
                &UInt32Array::from_value(0, batch.num_rows()),
                None,
            ),
        });
        let raw = raw.collect::<Result<Vec<_>, _>>().map_err(samovar_step::codes::arrow)?;
        let (mut columns, mut problems) = (Vec::new(), Vec::new());
        for (array, field) in raw.iter().zip(self.cx.schema.fields()) {
            let shown = |row| text::shown(array, row, zone);
            if matches!(array.data_type(), DataType::Timestamp(TimeUnit::Nanosecond, _)) && !self.source.cut_nanoseconds
            {
                let nanos = array.as_primitive::<TimestampNanosecondType>().iter().enumerate();
                let finer = nanos.filter(|(_, nanos)| nanos.is_some_and(|nanos| nanos % 1000 != 0));
                problems.extend(
                    finer.map(|(row, _)| (row, Problem::new(codes::NANOSECONDS).field(field.name()).value(shown(row)))),
                );
            }
            let conversion = Conversion::new(field.data_type().clone(), Rules::Exact, zone);
            let converted =
                conversion.apply(array).map_err(|problems| problems.map(|problem| problem.field(field.name())))?;
            problems.extend(
                converted
                    .faults
                    .iter()
                    .map(|(row, fault)| (*row, conversion.problem(*fault, shown(*row)).field(field.name()))),
            );
            columns.push(converted.array);
        }
        let mut decoded = Decoded::numbered(source::batch(self.cx.schema.clone(), columns, batch.num_rows())?, first);
        decoded.reject(problems, |row| {
            raw.iter().map(|array| array.is_valid(row).then(|| text::shown(array, row, zone))).collect()
        })?;
        Ok(decoded)
    }
}
