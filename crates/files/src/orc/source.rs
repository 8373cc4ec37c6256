//! Rows from ORC files. A small stripe is decoded as one job; a large one batch by batch, so that memory holds only its
//! compressed bytes.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, PrimitiveArray, RecordBatch, StructArray};
use arrow::compute::nullif;
use arrow::datatypes::{
    DataType, Decimal128Type, Field, FieldRef, Fields, Int64Type, Schema, TimestampMicrosecondType,
};
use chrono_tz::Tz;
use orc_rust::stripe::StripeMetadata;
use samovar_model::{Problem, Problems, Result};
use samovar_step::codes::arrow;
use samovar_step::convert::nested::Parts;
use samovar_step::convert::times;
use samovar_step::declared;
use samovar_step::source::{Chunk, Chunks, one_after_another};

use super::column::FIRST_SECOND;
use super::opened::Opened;
use crate::calendar;
use crate::codes::{self, BAD_ORC};
use crate::paths::Named;
use crate::source::{self, FileFormat, FileRead, Raw};

const JOB_VALUES: u64 = 2 << 20;
const JOB_BYTES: u64 = 4 << 20;

pub struct Orc;

fn broken(file: &Named, cause: impl std::fmt::Display) -> Problems {
    source::broken(BAD_ORC, file, cause)
}

fn open(file: &Named) -> Result<Opened> {
    let reader = file.place.open().map_err(|cause| file.cannot_read(cause))?;
    let opened = source::decoding(BAD_ORC, file, || Opened::new(reader).map_err(|cause| broken(file, cause)))?;
    match ["originalTransaction", "rowId", "row"].iter().all(|name| opened.fields.find(name).is_some()) {
        true => Err(Problem::new(codes::ACID_FILE).file(&file.shown).into()),
        false => Ok(opened),
    }
}

pub fn fields_of(file: &Named) -> Result<Fields> {
    Ok(open(file)?.shown_fields())
}

/// Undoes the library's reading of a negative fraction as a huge one.
fn with_negative_fractions(
    nanos: &PrimitiveArray<Decimal128Type>,
    seconds: &ArrayRef,
) -> Result<PrimitiveArray<Decimal128Type>> {
    const SECOND: i128 = 1_000_000_000;
    let mend = |nanos: i128, seconds: i64| {
        let whole = (i128::from(seconds) + i128::from(FIRST_SECOND)) * SECOND;
        let fraction = nanos - whole + if whole < 0 { SECOND } else { 0 };
        if fraction > 1 << 60 { whole + i128::from((fraction as i64) << 3 >> 3) } else { nanos }
    };
    arrow::compute::binary(nanos, seconds.as_primitive::<Int64Type>(), mend).map_err(arrow)
}

impl FileFormat for Orc {
    fn chunks(&self, mut read: FileRead) -> Result<Chunks> {
        let file = open(&read.part.file)?;
        let (mut next, stripes) = (read.line_up(&file.shown_fields())?, file.metadata.stripe_metadatas().to_vec());
        if stripes.iter().map(|stripe| u128::from(stripe.number_of_rows())).sum::<u128>()
            != file.metadata.number_of_rows().into()
        {
            return Err(broken(&read.part.file, "its stripes do not have the rows that its footer says"));
        }
        let this = Arc::new(Stripes { read, file });
        Ok(one_after_another(stripes, move |stripe| {
            let (this, first) = (this.clone(), next);
            next += stripe.number_of_rows();
            let values = stripe.number_of_rows().saturating_mul(this.read.read.len().max(1) as u64);
            let chunks = source::decoding(BAD_ORC, &this.read.part.file, || this.clone().chunks(&stripe, first))?;
            if values > JOB_VALUES || stripe.data_length() > JOB_BYTES {
                return Ok(chunks);
            }
            let whole =
                move || Ok(chunks.map(|chunk| chunk?()).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect());
            Ok(Box::new(std::iter::once(Ok(Box::new(whole) as Chunk))))
        }))
    }
}

struct Stripes {
    read: FileRead,
    file: Opened,
}

impl Stripes {
    fn chunks(self: Arc<Self>, stripe: &StripeMetadata, mut next: u64) -> Result<Chunks> {
        let (FileRead { read, cx, part, .. }, file) = (&self.read, &self.file);
        let decoder =
            |metadata| file.decoder(metadata, stripe, read, cx.batch_rows).map_err(|cause| broken(&part.file, cause));
        let ((mut batches, zone), mut seconds) =
            (decoder(&file.metadata)?, file.seconds.as_ref().map(decoder).transpose()?);
        Ok(Box::new(std::iter::from_fn(move || {
            let (this, named, first) = (self.clone(), &self.read.part.file, next);
            let decoded = source::decoding(BAD_ORC, named, || {
                let both = [batches.next(), seconds.as_mut().and_then(|(seconds, _)| seconds.next())];
                let [batch, seconds] = both.map(|batch| batch.transpose().map_err(|cause| broken(named, cause)));
                Ok(batch?.zip(Some(seconds?)))
            });
            Some(decoded.transpose()?.map(|(batch, seconds)| {
                next += batch.num_rows() as u64;
                let convert = move || Ok(vec![this.read.convert(this.raw(&batch, seconds.as_ref(), zone)?, first)?]);
                Box::new(convert) as Chunk
            }))
        })))
    }

    fn raw(&self, batch: &RecordBatch, seconds: Option<&RecordBatch>, zone: Tz) -> Result<Raw> {
        let (mut columns, mut finer) = (Vec::new(), Vec::new());
        for (place, (array, index)) in batch.columns().iter().zip(&self.read.read).enumerate() {
            let (array, rows) =
                self.restore(array, seconds.map(|seconds| seconds.column(place)), &self.file.fields[*index], zone)?;
            finer.extend(rows.into_iter().map(|row| (row, place)));
            columns.push(array);
        }
        let fields: Vec<_> = columns.iter().map(|array| Field::new("", array.data_type().clone(), true)).collect();
        Ok(Raw { rows: samovar_step::source::batch(Schema::new(fields).into(), columns, batch.num_rows())?, finer })
    }

    /// Gives times their type and unions that of a struct, and the rows in which a time has more digits than fit.
    fn restore(
        &self,
        array: &ArrayRef,
        seconds: Option<&ArrayRef>,
        field: &FieldRef,
        zone: Tz,
    ) -> Result<(ArrayRef, Vec<usize>)> {
        if let Some(mut parts) = Parts::of(array)? {
            let (mut finer, seconds) = (Vec::new(), seconds.map(Parts::of).transpose()?.flatten());
            for (place, (child, field)) in
                parts.children.iter_mut().zip(&declared::children(field.data_type())).enumerate()
            {
                let found;
                (*child, found) =
                    self.restore(child, seconds.as_ref().map(|seconds| &seconds.children[place]), field, zone)?;
                finer.extend(found);
            }
            let finer = finer.into_iter().map(|index| parts.row_of(index)).collect();
            return Ok((parts.join(array.data_type())?, finer));
        }
        Ok(match field.data_type() {
            DataType::Date32 if self.file.is_julian => (calendar::dates_from_julian(array), Vec::new()),
            DataType::Timestamp(_, utc) => {
                let nanos = array.as_primitive::<Decimal128Type>();
                let nanos = seconds.map_or(Ok(nanos.clone()), |seconds| with_negative_fractions(nanos, seconds))?;
                let micros = nanos.unary::<_, TimestampMicrosecondType>(|nanos| {
                    self.time(nanos.div_euclid(1000) as i64, if utc.is_some() { Tz::UTC } else { zone })
                });
                let finer = nanos.iter().enumerate().filter(|(_, nanos)| nanos.is_some_and(|nanos| nanos % 1000 != 0));
                (Arc::new(micros.with_timezone_opt(utc.clone())), finer.map(|(row, _)| row).collect())
            }
            DataType::Union(variants, _) => {
                let (union, mut children, mut finer) = (array.as_union(), Vec::new(), Vec::new());
                for (tag, field) in variants.iter() {
                    let is_other =
                        BooleanArray::from(union.type_ids().iter().map(|own| *own != tag).collect::<Vec<_>>());
                    let (child, found) = self.restore(
                        union.child(tag),
                        seconds.map(|seconds| seconds.as_union().child(tag)),
                        field,
                        zone,
                    )?;
                    children.push(nullif(&child, &is_other).map_err(arrow)?);
                    finer.extend(found);
                }
                let kind =
                    declared::union_of(children.iter().map(|child| Field::new("", child.data_type().clone(), true)));
                let all = StructArray::try_new(declared::children(&kind), children, array.logical_nulls());
                (Arc::new(all.map_err(arrow)?), finer)
            }
            _ => (array.clone(), Vec::new()),
        })
    }

    /// The library has shifted `local` by the zone's true history, which Java's writer knows only from 1900 on.
    fn time(&self, local: i64, zone: Tz) -> i64 {
        if !self.file.is_by_java || local >= calendar::YEAR_1900 + times::DAY {
            return local;
        }
        let local = times::to_utc(local, zone).and_then(|utc| calendar::old_local(utc, zone)).unwrap_or(local);
        if self.file.is_julian { calendar::time_from_julian(local) } else { local }
    }
}
