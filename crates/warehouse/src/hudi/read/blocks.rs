//! The rows and the deletes in log blocks.

use std::collections::HashSet;
use std::sync::Arc;

use apache_avro::types::Value;
use arrow::array::{
    ArrayRef, Decimal128Array, Float64Array, Int32Array, Int64Array, RecordBatch, StringArray, new_null_array,
};
use arrow::datatypes::{DataType, Field, SchemaRef};
use arrow::error::ArrowError;
use bytes::{Buf, Bytes};
use chrono_tz::Tz;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use samovar_model::{Problem, Result, names};
use samovar_step::convert::{Conversion, Rules};
use samovar_step::source;

use crate::codes;
use crate::hudi::log::{self, Block};
use crate::hudi::slices::DataFile;
use crate::hudi::timeline::Timeline;
use crate::hudi::{avro, broken, schema};

const BATCH_ROWS: usize = 8192;

/// The blocks of rows and of deletes that count, in their order.
pub fn committed(logs: &[DataFile], is_committed: &dyn Fn(&str) -> bool) -> Result<Vec<Block>> {
    let mut blocks = Vec::new();
    for file in logs {
        blocks.extend(log::blocks(&file.place)?);
    }
    let commands = blocks.iter().filter(|block| block.kind == log::COMMAND);
    let undone: HashSet<_> = commands.map(|block| block.get(log::TARGET).to_owned()).collect();
    blocks.retain(|block| {
        let time = block.get(log::INSTANT);
        block.kind != log::COMMAND && !time.is_empty() && !undone.contains(time) && is_committed(time)
    });
    // A task that died and was run again leaves a torn block beside a whole one.
    let whole: HashSet<_> =
        blocks.iter().filter(|block| block.kind != log::TORN).map(|block| block.get(log::INSTANT).to_owned()).collect();
    blocks.retain(|block| block.kind != log::TORN || !whole.contains(block.get(log::INSTANT)));
    for block in &blocks {
        let cause = match block.kind {
            log::TORN => return Err(broken(&block.file, "a committed block is cut short")),
            _ if !block.get(log::COMPACTED_BLOCKS).is_empty() => "hoodie.log.compaction.enable=true",
            _ if block.get(log::IS_PARTIAL) == "true" => "hoodie.spark.sql.merge.into.partial.updates=true",
            log::AVRO | log::PARQUET | log::DELETES => continue,
            _ => "hoodie.logfile.data.block.format=hfile",
        };
        return Err(Problem::because(codes::HUDI_UNKNOWN, cause).file(&block.file).into());
    }
    Ok(blocks)
}

impl Timeline {
    /// The completed instants, for threads that read logs.
    pub fn completed(&self) -> impl Fn(&str) -> bool + Send + Sync + use<> {
        let done: HashSet<_> = self.commits().map(|instant| instant.time.clone()).collect();
        let first = self.instants.iter().find(|instant| instant.is_write()).map(|instant| instant.time.clone());
        move |time| done.contains(time) || first.as_deref().is_some_and(|first| time < first)
    }
}

type Batches = Box<dyn Iterator<Item = Result<RecordBatch, ArrowError>> + Send>;

/// The columns `wanted`. One that the table has gained since is NULL.
pub fn rows(block: &Block, wanted: SchemaRef) -> Result<impl Iterator<Item = Result<RecordBatch>> + Send + use<>> {
    let (content, file) = (block.content()?, block.file.clone());
    let is_wanted = |name: &str| wanted.fields().iter().any(|field| names::same(field.name(), name));
    let batches = match block.kind {
        log::PARQUET => of_parquet(content, &is_wanted),
        _ => of_avro(content, block.get(log::SCHEMA), &is_wanted),
    };
    Ok(batches.map_err(|cause| broken(&file, cause))?.map(move |batch| {
        let batch = batch.map_err(|cause| broken(&file, cause))?;
        let column = |field: &Arc<Field>| {
            let stored = batch.schema_ref().fields().iter().position(|own| names::same(own.name(), field.name()));
            let conversion = Conversion::new(field.data_type().clone(), Rules::Exact, Tz::UTC);
            stored.map_or_else(
                || Ok(new_null_array(field.data_type(), batch.num_rows())),
                |stored| conversion.all(batch.column(stored)),
            )
        };
        source::batch(wanted.clone(), wanted.fields().iter().map(column).collect::<Result<_>>()?, batch.num_rows())
    }))
}

fn of_parquet(content: Bytes, is_wanted: &dyn Fn(&str) -> bool) -> Result<Batches, ArrowError> {
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let builder = ParquetRecordBatchReaderBuilder::try_new_with_options(content, options)?;
    let roots = builder.schema().fields().iter().enumerate().filter(|(_, field)| is_wanted(field.name()));
    let columns = ProjectionMask::roots(builder.parquet_schema(), roots.map(|(root, _)| root));
    Ok(Box::new(builder.with_projection(columns).with_batch_size(BATCH_ROWS).build()?))
}

/// The block has each record after its length. They are put together as the file that the library reads.
fn of_avro(mut content: Bytes, schema: &str, is_wanted: &dyn Fn(&str) -> bool) -> Result<Batches, ArrowError> {
    let torn = || ArrowError::ParseError("a record is cut short".into());
    let count = content.try_get_u32().and_then(|_version| content.try_get_u32()).map_err(|_| torn())?;
    let parsed = serde_json::from_str(schema).map_err(|cause| ArrowError::ParseError(cause.to_string()))?;
    let is_read = |(_, field): &(usize, &serde_json::Value)| field["name"].as_str().is_some_and(is_wanted);
    let mut columns: Vec<_> =
        schema::members(&parsed).iter().enumerate().filter(is_read).map(|(place, _)| place).collect();
    columns.extend(columns.is_empty().then_some(0));
    let mut records = Vec::new();
    for _ in 0..count {
        let length = content.try_get_u32().ok().map(|length| length as usize).filter(|length| *length <= content.len());
        records.push(content.split_to(length.ok_or_else(torn)?));
    }
    let file = std::io::Cursor::new(avro::container(schema, &records));
    let builder = arrow_avro::reader::ReaderBuilder::new().with_batch_size(BATCH_ROWS).with_projection(columns);
    Ok(Box::new(builder.build(file)?))
}

/// Each key, and the ordering value up to which it is deleted, if not whatever it is.
pub fn deletes(block: &Block, ordering: Option<&Field>) -> Result<Vec<(String, Option<ArrayRef>)>> {
    let content = block.content()?;
    let datum = content.get(8..).filter(|_| content.starts_with(&3u32.to_be_bytes()));
    let datum = datum.ok_or_else(|| broken(&block.file, "its deletes are in the form of Hudi 0.13 or before"))?;
    let delete = |(key, value): (String, Value)| {
        let Some(ordering) = ordering.map(Field::data_type) else { return Ok((key, None)) };
        let value: ArrayRef = match value {
            Value::Null | Value::Int(0) => return Ok((key, None)),
            Value::Int(number) => Arc::new(Int32Array::from(vec![number])),
            Value::Long(number) if *ordering == DataType::Date32 => Arc::new(Int32Array::from(vec![number as i32])),
            Value::Long(number) => Arc::new(Int64Array::from(vec![number])),
            Value::Float(number) => Arc::new(Float64Array::from(vec![f64::from(number)])),
            Value::Double(number) => Arc::new(Float64Array::from(vec![number])),
            Value::String(text) => Arc::new(StringArray::from(vec![text])),
            Value::Bytes(bytes) => {
                let sign = -i128::from(bytes.first().is_some_and(|first| *first > 127));
                let digits = bytes.iter().fold(sign, |all, byte| all << 8 | i128::from(*byte));
                Arc::new(Decimal128Array::from(vec![digits]).with_data_type(DataType::Decimal128(38, 15)))
            }
            _ => return Err(broken(&block.file, "a delete has an ordering value of unknown type")),
        };
        Ok((key, Some(arrow::compute::cast(&value, ordering).map_err(|cause| broken(&block.file, cause))?)))
    };
    avro::deletes(datum).map_err(|cause| broken(&block.file, cause))?.into_iter().map(delete).collect()
}
