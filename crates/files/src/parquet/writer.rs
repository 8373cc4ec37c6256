//! One Parquet file. While a row group fills, the columns of the one before are encoded on all cores, so memory
//! holds two row groups whatever the size of the file or the number of cores.

use std::collections::HashMap;
use std::io::BufWriter;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, FixedSizeBinaryArray, RecordBatch};
use arrow::datatypes::{DataType, Decimal128Type, Field, Schema};
use bytes::Bytes;
use chrono_tz::Tz;
use parquet::arrow::arrow_writer::{ArrowWriter, ArrowWriterOptions};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::ColumnDescPtr;
use samovar_model::{Problems, Result};
use samovar_step::convert::nested;
use samovar_step::jobs::{Jobs, Next};
use samovar_step::source::bytes_of;
use samovar_storage::NewFile;

use super::pages::{Compression, Pages};
use super::{column, int96, schema};
use crate::pile::Pile;
use crate::sink::{Destination, RowFile};

const CREATED_BY: &str = concat!("samovar version ", env!("CARGO_PKG_VERSION"));

/// A smaller row group is not worth sharing among the cores.
const SMALL_BYTES: usize = 128 << 10;

/// The chunk of each leaf of one field.
type Encoded = Vec<(Bytes, ColumnCloseResult)>;

#[derive(Clone, Copy)]
pub struct ParquetOptions {
    pub compression: Compression,
    /// Writes what every Hive reads, with times as those of this zone.
    pub for_hive: Option<Tz>,
    /// Writes decimals as bytes, for readers that go by an Avro schema.
    pub is_for_avro: bool,
}

impl ParquetOptions {
    fn properties(self) -> WriterPropertiesBuilder {
        WriterProperties::builder()
            .set_compression(self.compression.codec())
            // A page index for only some columns would trouble readers.
            .set_statistics_enabled(EnabledStatistics::Chunk)
            .set_offset_index_disabled(true)
    }
}

pub struct ParquetWriter {
    file: SerializedFileWriter<BufWriter<NewFile>>,
    to: Arc<Destination>,
    options: ParquetOptions,
    pile: Pile,
    jobs: Jobs<Encoded>,
    encoded: Vec<Encoded>,
    constants: HashMap<usize, String>,
}

fn failed(to: &Destination, cause: impl Into<ParquetError>) -> Problems {
    match cause.into() {
        ParquetError::External(cause) => to.failed(cause),
        cause => to.failed(cause),
    }
}

impl ParquetWriter {
    pub fn create(to: Destination, fields: &Schema, options: ParquetOptions) -> Result<Self> {
        let file = BufWriter::with_capacity(256 << 10, to.create()?);
        let create = || {
            let (root, properties) = (schema::modern(fields)?, options.properties());
            let (root, writer) = match options.for_hive {
                Some(_) => (schema::older(&root, true)?, int96::CREATED_BY),
                None if options.is_for_avro => (schema::older(&root, false)?, CREATED_BY),
                None => (root, CREATED_BY),
            };
            let properties = properties
                .set_created_by(writer.to_owned())
                .set_key_value_metadata(options.for_hive.map(int96::footer));
            SerializedFileWriter::new(file, root, Arc::new(properties.build()))
        };
        let (file, jobs) =
            (create().map_err(|cause| failed(&to, cause))?, Jobs::new(usize::MAX, to.cx.busy_nanos.clone()));
        Ok(Self {
            file,
            to: to.into(),
            options,
            pile: Pile::default(),
            jobs,
            encoded: Vec::new(),
            constants: HashMap::new(),
        })
    }

    /// The text column at `index` has `value` in every row, whatever the batches hold there.
    pub fn set_constant(&mut self, index: usize, value: &str) {
        self.constants.insert(index, value.to_owned());
    }

    /// For the footer.
    pub fn note(&mut self, key: &str, value: String) {
        self.file.append_key_value_metadata(parquet::file::metadata::KeyValue::new(key.to_owned(), value));
    }

    fn end_group(&mut self) -> Result<()> {
        let pages = self.pile.take()?;
        let Some(first) = pages.first() else { return Ok(()) };
        self.append(Jobs::wait)?;
        let (descriptor, is_small) =
            (self.file.schema_descr(), pages.iter().map(bytes_of).sum::<usize>() < SMALL_BYTES);
        let mut leaves = descriptor.columns().iter().enumerate().peekable();
        for index in 0..first.num_columns() {
            let own = std::iter::from_fn(|| leaves.next_if(|(leaf, _)| descriptor.get_column_root_idx(*leaf) == index));
            let leaves: Vec<_> = own.map(|(_, leaf)| leaf.clone()).collect();
            let arrays: Vec<_> = pages.iter().map(|page| page.column(index).clone()).collect();
            let (options, to, constant) = (self.options, self.to.clone(), self.constants.get(&index).cloned());
            let job = move || {
                let stored = arrays.iter().map(|array| stored(array, options)).collect::<Result<Vec<_>>>()?;
                let pages = || Pages::new(options.compression, options.for_hive.is_some() || options.is_for_avro);
                let encoded = match (constant, column::is_ours(arrays[0].data_type())) {
                    (Some(value), _) => {
                        column::constant(&value, &stored, leaves[0].clone(), pages()).map(|chunk| vec![chunk])
                    }
                    (_, true) => column::encode(&stored, leaves[0].clone(), pages()).map(|chunk| vec![chunk]),
                    (_, false) => by_library(stored, &leaves, options),
                };
                encoded.map_err(|cause| failed(&to, cause))
            };
            if is_small { self.jobs.run_here(job) } else { self.jobs.start(job) }
        }
        Ok(())
    }

    fn append(&mut self, next: Next<Encoded>) -> Result<()> {
        while let Some(column) = next(&mut self.jobs)? {
            self.encoded.push(column);
            if self.encoded.len() == self.file.schema_descr().root_schema().get_fields().len() {
                self.append_group().map_err(|cause| failed(&self.to, cause))?;
            }
        }
        Ok(())
    }

    fn append_group(&mut self) -> Result<(), ParquetError> {
        let mut group = self.file.next_row_group()?;
        self.encoded.drain(..).flatten().try_for_each(|(bytes, close)| group.append_column(&bytes, close))?;
        group.close().map(drop)
    }

    /// Writes the footer. Gives what it says of the row groups, and the file's size.
    pub fn close(mut self) -> Result<(Vec<parquet::file::metadata::RowGroupMetaData>, u64)> {
        self.end_group()?;
        self.append(Jobs::wait)?;
        let groups = self.file.flushed_row_groups().to_vec();
        let finish =
            || Ok(self.to.finish(self.file.into_inner()?.into_inner().map_err(|error| error.into_error())?)?);
        Ok((groups, finish().map_err(|cause: ParquetError| failed(&self.to, cause))?))
    }
}

impl RowFile for ParquetWriter {
    fn write(&mut self, rows: RecordBatch) -> Result<()> {
        if self.pile.push(rows)? {
            self.end_group()?;
        }
        self.append(Jobs::ready)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.close().map(drop)
    }
}

/// For Hive, times as their bytes; and so the decimals that the library would store as numbers.
fn stored(array: &ArrayRef, options: ParquetOptions) -> Result<ArrayRef> {
    if options.for_hive.is_none() && !options.is_for_avro {
        return Ok(array.clone());
    }
    nested::map_leaves(array, &Field::new("", array.data_type().clone(), true), &mut |leaf, _| {
        Ok(match leaf.data_type() {
            DataType::Timestamp(..) if let Some(zone) = options.for_hive => int96::encode(leaf, zone),
            DataType::Decimal128(precision, _) if array.data_type().is_nested() => {
                let (width, values) =
                    (schema::decimal_bytes((*precision).into()), leaf.as_primitive::<Decimal128Type>());
                let bytes =
                    values.values().iter().flat_map(|value| value.to_be_bytes().into_iter().skip(16 - width as usize));
                Arc::new(FixedSizeBinaryArray::new(width, bytes.collect::<Vec<_>>().into(), leaf.nulls().cloned()))
            }
            _ => leaf.clone(),
        })
    })
}

/// The library writes the field as a file of its own, whose chunks are then given the types of `leaves`.
fn by_library(
    arrays: Vec<ArrayRef>,
    leaves: &[ColumnDescPtr],
    options: ParquetOptions,
) -> Result<Encoded, ParquetError> {
    let fields = Arc::new(Schema::new([Arc::new(Field::new("field", arrays[0].data_type().clone(), true))]));
    let properties =
        options.properties().set_dictionary_enabled(options.for_hive.is_none()).set_max_row_group_row_count(None);
    let (mut bytes, options) = (Vec::new(), ArrowWriterOptions::new().with_properties(properties.build()));
    let mut writer =
        ArrowWriter::try_new_with_options(&mut bytes, fields.clone(), options.with_skip_arrow_metadata(true))?;
    arrays.into_iter().try_for_each(|array| writer.write(&RecordBatch::try_new(fields.clone(), vec![array])?))?;
    let (file, bytes): (ParquetMetaData, Bytes) = (writer.close()?, bytes.into());
    let group = file.row_group(0);
    let retyped = |(chunk, leaf): (&ColumnChunkMetaData, &ColumnDescPtr)| {
        let mut metadata = ColumnChunkMetaData::builder(leaf.clone())
            .set_compression(chunk.compression())
            .set_encodings(chunk.encodings().collect())
            .set_num_values(chunk.num_values())
            .set_total_compressed_size(chunk.compressed_size())
            .set_total_uncompressed_size(chunk.uncompressed_size())
            .set_dictionary_page_offset(chunk.dictionary_page_offset())
            .set_data_page_offset(chunk.data_page_offset());
        let is_same = chunk.column_type() == leaf.physical_type()
            && chunk.column_descr().converted_type() == leaf.converted_type();
        if let Some(statistics) = chunk.statistics().filter(|_| is_same) {
            metadata = metadata.set_statistics(statistics.clone());
        }
        Ok((bytes.clone(), super::pages::closed(metadata.build()?, group.num_rows() as u64)))
    };
    group.columns().iter().zip(leaves).map(retyped).collect()
}
