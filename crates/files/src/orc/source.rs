//! Rows from ORC files. A small stripe is decoded as one job; a large one batch by batch, so that memory holds only its
//! compressed bytes.

use std::slice::IterMut;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, StructArray, TimestampMicrosecondArray};
use arrow::compute::nullif;
use arrow::datatypes::{DataType, Field, FieldRef, Fields, Int64Type, Schema};
use chrono_tz::Tz;
use orc_rust::stripe::StripeMetadata;
use samovar_model::{Problem, Problems, Result};
use samovar_step::codes::arrow;
use samovar_step::convert::nested::Parts;
use samovar_step::convert::times::{self, SECOND};
use samovar_step::declared;
use samovar_step::source::{Chunk, Chunks, one_after_another};

use super::column::FIRST_SECOND;
use super::fractions::Fractions;
use super::opened::{Decoder, Opened};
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
            this.read.cx.gauge.advance(stripe.data_length());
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
        let FileRead { read, cx, part, .. } = &self.read;
        let mut decoder = self.file.decoder(stripe, read, cx.batch_rows).map_err(|cause| broken(&part.file, cause))?;
        Ok(Box::new(std::iter::from_fn(move || {
            let (this, first) = (self.clone(), next);
            let raw = source::decoding(BAD_ORC, &self.read.part.file, || self.next(&mut decoder)).transpose()?;
            Some(raw.map(|raw| {
                next += raw.rows.num_rows() as u64;
                Box::new(move || Ok(vec![this.read.convert(raw, first)?])) as Chunk
            }))
        })))
    }

    fn next(&self, Decoder { batches, fractions, zone }: &mut Decoder) -> Result<Option<Raw>> {
        let Some(batch) = batches.next().transpose().map_err(|cause| broken(&self.read.part.file, cause))? else {
            return Ok(None);
        };
        let (mut columns, mut finer, mut fractions) = (Vec::new(), Vec::new(), fractions.iter_mut());
        for (place, (array, index)) in batch.columns().iter().zip(&self.read.read).enumerate() {
            let (array, rows) = self.restore(array, &self.file.fields[*index], &mut fractions, *zone)?;
            finer.extend(rows.into_iter().map(|row| (row, place)));
            columns.push(array);
        }
        let fields: Vec<_> = columns.iter().map(|array| Field::new("", array.data_type().clone(), true)).collect();
        Ok(Some(Raw {
            rows: samovar_step::source::batch(Schema::new(fields).into(), columns, batch.num_rows())?,
            finer,
        }))
    }

    /// Gives times their type and unions that of a struct, and the rows in which a time has more digits than fit.
    fn restore(
        &self,
        array: &ArrayRef,
        field: &FieldRef,
        fractions: &mut IterMut<Fractions>,
        zone: Tz,
    ) -> Result<(ArrayRef, Vec<usize>)> {
        let mut finer = Vec::new();
        let mut inner = |array: &ArrayRef, field: &FieldRef| {
            self.restore(array, field, fractions, zone).map(|(array, found)| {
                finer.extend(found);
                array
            })
        };
        if let Some(mut parts) = Parts::of(array)? {
            let fields = declared::children(field.data_type());
            parts.children =
                parts.children.iter().zip(&fields).map(|(child, field)| inner(child, field)).collect::<Result<_>>()?;
            let finer = finer.into_iter().map(|index| parts.row_of(index)).collect();
            return Ok((parts.join(array.data_type())?, finer));
        }
        let restored = match field.data_type() {
            DataType::Date32 if self.file.is_julian => calendar::dates_from_julian(array),
            DataType::Union(variants, _) => {
                let (union, mut children) = (array.as_union(), Vec::new());
                for (tag, field) in variants.iter() {
                    let is_other =
                        BooleanArray::from(union.type_ids().iter().map(|own| *own != tag).collect::<Vec<_>>());
                    children.push(inner(&nullif(union.child(tag), &is_other).map_err(arrow)?, field)?);
                }
                let kind =
                    declared::union_of(children.iter().map(|child| Field::new("", child.data_type().clone(), true)));
                Arc::new(
                    StructArray::try_new(declared::children(&kind), children, array.logical_nulls()).map_err(arrow)?,
                )
            }
            DataType::Timestamp(_, utc) => {
                let fractions = fractions.next().ok_or_else(|| Problem::internal("a time without its fractions"))?;
                let zone = if utc.is_some() { Tz::UTC } else { zone };
                // Seconds count from the start of 2015 in the writer's zone.
                let first = times::to_utc(FIRST_SECOND * SECOND, zone).unwrap_or(0) / SECOND;
                let time = |(row, seconds): (usize, Option<i64>)| {
                    let Some(seconds) = seconds else { return Ok(None) };
                    let nanos = fractions.next()?;
                    finer.extend((nanos % 1000 != 0).then_some(row));
                    self.time(first.saturating_add(seconds), nanos, zone)
                        .map(Some)
                        .ok_or_else(|| std::io::Error::other("a time is out of range"))
                };
                let times: std::io::Result<TimestampMicrosecondArray> =
                    array.as_primitive::<Int64Type>().iter().enumerate().map(time).collect();
                Arc::new(times.map_err(|cause| broken(&self.read.part.file, cause))?.with_timezone_opt(utc.clone()))
            }
            _ => array.clone(),
        };
        Ok((restored, finer))
    }

    /// The wall-clock time that the writer meant.
    fn time(&self, seconds: i64, nanos: i64, zone: Tz) -> Option<i64> {
        let utc = seconds
            .checked_sub((seconds < 0 && nanos >= 1_000_000).into())?
            .checked_mul(SECOND)?
            .checked_add(nanos.div_euclid(1000))?;
        let shift = if self.file.is_by_java { calendar::old_local } else { times::to_local };
        let local = if zone == Tz::UTC { utc } else { shift(utc, zone)? };
        Some(if self.file.is_julian { calendar::time_from_julian(local) } else { local })
    }
}
