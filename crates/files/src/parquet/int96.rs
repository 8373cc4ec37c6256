//! Times as Hive and Spark keep them in Parquet: twelve bytes that hold an instant, which a zone turns into the wall-clock
//! time that was meant.

use std::cell::RefCell;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, FixedSizeBinaryArray, RecordBatch};
use arrow::datatypes::{
    DataType, Field, FieldRef, Schema, SchemaRef, TimestampMicrosecondType, TimestampNanosecondType,
};
use chrono_tz::Tz;
use parquet::arrow::arrow_reader::ArrowReaderMetadata;
use parquet::basic::Type;
use parquet::file::metadata::KeyValue;
use samovar_model::Result;
use samovar_step::convert::nested;
use samovar_step::convert::times::{self, DAY};
use samovar_step::{source, types};

use crate::calendar;

const JULIAN_DAY_OF_1970: i64 = 2_440_588;

/// Hive shifts times only in files whose writer's name starts so.
pub const CREATED_BY: &str = concat!("parquet-mr-samovar version ", env!("CARGO_PKG_VERSION"), " (build n/a)");

/// What tells Hive and Spark the zone; that times are counted as Java's old classes do, which is all that old Hive
/// knows; and that dates are Gregorian throughout. Spark heeds its keys only beside a version, and else refuses old dates.
pub fn footer(zone: Tz) -> Vec<KeyValue> {
    let pairs = [
        ("writer.time.zone", zone.name()),
        ("writer.date.proleptic", "true"),
        ("writer.zone.conversion.legacy", "true"),
        ("org.apache.spark.legacyINT96", ""),
        ("org.apache.spark.timeZone", zone.name()),
        ("org.apache.spark.version", "3.1.0"),
    ];
    pairs.map(|(key, value)| KeyValue::new(key.to_owned(), value.to_owned())).into()
}

/// Wall-clock times of `zone`.
pub fn encode(local: &ArrayRef, zone: Tz) -> ArrayRef {
    let bytes = local.as_primitive::<TimestampMicrosecondType>().values().iter().flat_map(|local| {
        let utc = calendar::old_instant(*local, zone).unwrap_or(*local);
        let (nanos, day) = (utc.rem_euclid(DAY) * 1000, utc.div_euclid(DAY) + JULIAN_DAY_OF_1970);
        nanos.to_le_bytes().into_iter().chain((day as i32).to_le_bytes())
    });
    Arc::new(FixedSizeBinaryArray::new(12, bytes.collect::<Vec<_>>().into(), local.nulls().cloned()))
}

/// Read as nanoseconds, INT96 times would wrap outside 1677 to 2262. `None` if the file has none.
pub fn as_microseconds(metadata: &ArrowReaderMetadata) -> Option<SchemaRef> {
    fn retype(field: &FieldRef, leaves: &mut impl Iterator<Item = bool>) -> FieldRef {
        let kind = match field.data_type() {
            DataType::List(item) => DataType::List(retype(item, leaves)),
            DataType::Map(entries, is_sorted) => DataType::Map(retype(entries, leaves), *is_sorted),
            DataType::Struct(fields) => DataType::Struct(fields.iter().map(|field| retype(field, leaves)).collect()),
            _ if leaves.next() == Some(true) => types::TIMESTAMP,
            other => other.clone(),
        };
        Field::clone(field).with_data_type(kind).into()
    }
    let mut leaves = metadata.parquet_schema().columns().iter().map(|leaf| leaf.physical_type() == Type::INT96);
    leaves.clone().find(|is_int96| *is_int96)?;
    Some(Arc::new(Schema::new(
        metadata.schema().fields().iter().map(|field| retype(field, &mut leaves)).collect::<Vec<_>>(),
    )))
}

/// The rows in which a column, read both ways, differs.
pub fn finer(micros: &ArrayRef, nanos: &ArrayRef) -> Result<Vec<usize>> {
    let mut leaves = Vec::new();
    nested::map_leaves(nanos, &Field::new("", nanos.data_type().clone(), true), &mut |leaf, _| {
        leaves.push(leaf.clone());
        Ok(leaf.clone())
    })?;
    let leaves = RefCell::new(leaves.into_iter());
    nested::rows_where(micros, &|micros| {
        let nanos = leaves.borrow_mut().next();
        let nanos = nanos.as_ref().and_then(|nanos| nanos.as_primitive_opt::<TimestampNanosecondType>());
        let pairs = micros
            .as_primitive_opt::<TimestampMicrosecondType>()
            .into_iter()
            .flatten()
            .zip(nanos.into_iter().flatten());
        let differs = |(micros, nanos): &(Option<i64>, _)| micros.map(|micros| micros.wrapping_mul(1000)) != *nanos;
        pairs.enumerate().filter(|(_, pair)| differs(pair)).map(|(row, _)| row).collect()
    })
}

/// How the writer of a file counted.
pub struct Conventions {
    zone: Option<Tz>,
    pub has_julian_dates: bool,
    has_julian_times: bool,
    has_old_offsets: bool,
}

impl Conventions {
    /// Without a zone in the file or a `cluster`'s, times are taken as they stand.
    pub fn of(metadata: &ArrowReaderMetadata, cluster: Option<Tz>) -> Self {
        let file = metadata.metadata().file_metadata();
        let pairs = file.key_value_metadata().map_or([].as_slice(), Vec::as_slice);
        let get =
            |key: &str| pairs.iter().find(|pair| pair.key == key).map(|pair| pair.value.as_deref().unwrap_or_default());
        // Impala stores the wall-clock time.
        let is_instant = file.created_by().is_some_and(|writer| writer.starts_with("parquet-mr"));
        let zone = get("writer.time.zone").and_then(|name| times::zone(name).ok()).or(cluster.filter(|_| is_instant));
        let is_hive = metadata.parquet_schema().name() == "hive_schema";
        let is_old_spark = |since: &str, mark: &str| {
            let has_row_metadata = get("org.apache.spark.sql.parquet.row.metadata").is_some();
            get(mark).is_some() || get("org.apache.spark.version").map_or(has_row_metadata, |version| version < since)
        };
        let has_old_times = is_old_spark("3.1", "org.apache.spark.legacyINT96");
        Self {
            zone,
            has_julian_dates: is_old_spark("3.0", "org.apache.spark.legacyDateTime")
                || (is_hive && get("writer.date.proleptic") != Some("true")),
            has_julian_times: has_old_times || is_hive,
            has_old_offsets: has_old_times || (is_hive && get("writer.zone.conversion.legacy") != Some("false")),
        }
    }

    /// Whether INT96 times are taken as they stand.
    pub fn leave_times(&self) -> bool {
        self.zone.is_none() && !self.has_julian_times
    }

    /// `int96` are the columns that hold such times.
    pub fn apply(&self, batch: &RecordBatch, int96: &[usize]) -> Result<RecordBatch> {
        if !self.has_julian_dates && int96.is_empty() {
            return Ok(batch.clone());
        }
        let local = |utc| {
            let shift = if self.has_old_offsets { calendar::old_local } else { times::to_local };
            let local = self.zone.and_then(|zone| shift(utc, zone)).unwrap_or(utc);
            if self.has_julian_times { calendar::time_from_julian(local) } else { local }
        };
        let column = |(place, (array, field)): (usize, (&ArrayRef, &FieldRef))| {
            nested::map_leaves(array, field, &mut |leaf, _| {
                Ok(match leaf.data_type() {
                    DataType::Date32 if self.has_julian_dates => calendar::dates_from_julian(leaf),
                    kind if *kind == types::TIMESTAMP && int96.contains(&place) => Arc::new(
                        leaf.as_primitive::<TimestampMicrosecondType>().unary::<_, TimestampMicrosecondType>(local),
                    ),
                    _ => leaf.clone(),
                })
            })
        };
        let columns = batch.columns().iter().zip(batch.schema_ref().fields()).enumerate().map(column);
        source::batch(batch.schema(), columns.collect::<Result<_>>()?, batch.num_rows())
    }
}
