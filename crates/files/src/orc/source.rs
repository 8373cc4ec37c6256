//! Rows from ORC files. A small stripe is decoded as one job; a large one batch by batch, so that memory holds only its
//! compressed bytes.

use std::io::{self, Read};
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, RecordBatch, StructArray};
use arrow::compute::nullif;
use arrow::datatypes::{DataType, Decimal128Type, Field, FieldRef, Fields, Schema, TimestampMicrosecondType};
use bytes::Bytes;
use chrono_tz::Tz;
use orc_rust::array_decoder::NaiveStripeDecoder;
use orc_rust::compression::Decompressor;
use orc_rust::projection::ProjectionMask;
use orc_rust::proto::{CalendarKind, Footer, PostScript, StripeFooter};
use orc_rust::reader::ChunkReader;
use orc_rust::reader::metadata::{FileMetadata, read_metadata};
use orc_rust::stripe::{Stripe, StripeMetadata};
use prost::Message;
use samovar_model::{Problem, Problems, Result};
use samovar_step::codes::arrow;
use samovar_step::convert::nested::Parts;
use samovar_step::convert::times;
use samovar_step::declared;
use samovar_step::source::{Chunk, Chunks, one_after_another};
use samovar_storage::Reader;

use crate::calendar;
use crate::codes::{self, BAD_ORC};
use crate::paths::Named;
use crate::source::{self, FileFormat, FileRead, Raw};

const JOB_VALUES: u64 = 2 << 20;
const JOB_BYTES: u64 = 4 << 20;

/// As which times are read: seconds with nine places hold every year and every digit.
const SECONDS: DataType = DataType::Decimal128(38, 9);

pub struct Orc;

/// The library stops at a zone such as `GMT+08:00`, so it is handed a stripe's footer with the zone respelled.
struct File {
    reader: Reader,
    footer: Option<(u64, Bytes)>,
}

impl ChunkReader for File {
    type T = Box<dyn Read + Send>;

    fn len(&self) -> u64 {
        self.reader.bytes()
    }

    fn get_read(&self, start: u64) -> io::Result<Self::T> {
        Ok(self.reader.stream(start))
    }

    fn get_bytes(&self, start: u64, length: u64) -> io::Result<Bytes> {
        match &self.footer {
            Some((offset, footer)) if *offset == start && length > 0 => Ok(footer.clone()),
            _ => self.reader.read(start, length as usize),
        }
    }
}

fn broken(file: &Named, cause: impl std::fmt::Display) -> Problems {
    source::broken(BAD_ORC, file, cause)
}

struct Opened {
    reader: Reader,
    metadata: FileMetadata,
    /// As the library gives them.
    fields: Fields,
    is_by_java: bool,
    is_julian: bool,
}

impl Opened {
    fn new(file: &Named) -> Result<Self> {
        let reader = file.place.open().map_err(|cause| file.cannot_read(cause))?;
        let open = || {
            let tail =
                reader.holding(std::iter::once(reader.bytes().saturating_sub(16 << 10)..reader.bytes()).collect())?;
            let back = |end: u64, length: u64| tail.read(end.wrapping_sub(length), length as usize);
            let script_bytes = u64::from(back(tail.bytes(), 1)?[0]);
            let script = PostScript::decode(back(tail.bytes() - 1, script_bytes)?)?;
            let metadata = read_metadata(&mut File { reader: tail.clone(), footer: None }).map_err(io::Error::other)?;
            let footer: Footer = message(back(tail.bytes() - 1 - script_bytes, script.footer_length())?, &metadata)?;
            let fields = metadata.root_data_type().create_arrow_schema(&Default::default()).fields;
            let is_by_java = footer.writer() == 0;
            let is_julian = is_by_java && footer.calendar() != CalendarKind::ProlepticGregorian;
            Ok::<_, io::Error>(Self { reader: reader.clone(), metadata, fields, is_by_java, is_julian })
        };
        let opened = source::decoding(BAD_ORC, file, || open().map_err(|cause| broken(file, cause)))?;
        match ["originalTransaction", "rowId", "row"].iter().all(|name| opened.fields.find(name).is_some()) {
            true => Err(Problem::new(codes::ACID_FILE).file(&file.shown).into()),
            false => Ok(opened),
        }
    }

    fn shown_fields(&self) -> Fields {
        fn shown(kind: &DataType) -> DataType {
            declared::map_leaves(kind, &|leaf| match leaf {
                DataType::Union(variants, _) => {
                    declared::union_of(variants.iter().map(|(_, field)| retyped(field, shown)))
                }
                other => samovar_step::types::canonical(other),
            })
        }
        self.fields.iter().map(|field| retyped(field, shown)).collect()
    }
}

fn retyped(field: &Field, change: impl Fn(&DataType) -> DataType) -> Field {
    field.clone().with_data_type(change(field.data_type()))
}

fn as_read(kind: &DataType) -> DataType {
    declared::map_leaves(kind, &|leaf| match leaf {
        DataType::Timestamp(..) => SECONDS,
        DataType::Union(variants, mode) => {
            DataType::Union(variants.iter().map(|(tag, field)| (tag, retyped(field, as_read).into())).collect(), *mode)
        }
        other => other.clone(),
    })
}

fn message<T: Message + Default>(bytes: Bytes, metadata: &FileMetadata) -> io::Result<T> {
    let mut plain = Vec::new();
    Decompressor::new(bytes, metadata.compression(), Vec::new()).read_to_end(&mut plain)?;
    Ok(T::decode(plain.as_slice())?)
}

pub fn fields_of(file: &Named) -> Result<Fields> {
    Ok(Opened::new(file)?.shown_fields())
}

impl FileFormat for Orc {
    fn chunks(&self, mut read: FileRead) -> Result<Chunks> {
        let file = Opened::new(&read.part.file)?;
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
            let batches = source::decoding(BAD_ORC, &this.read.part.file, || this.open(&stripe))?;
            let chunks = this.clone().chunks(batches, first);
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
    fn open(&self, stripe: &StripeMetadata) -> Result<(NaiveStripeDecoder, Tz)> {
        let (Opened { reader, metadata, fields, .. }, named) = (&self.file, &self.read.part.file);
        let footer = reader.read(stripe.footer_offset(), stripe.footer_length() as usize);
        let mut footer: StripeFooter =
            footer.and_then(|bytes| message(bytes, metadata)).map_err(|cause| broken(named, cause))?;
        // With none, readers take their own zone, and so leave the wall-clock time as it is.
        let name = footer.writer_timezone.as_deref().unwrap_or("UTC");
        let zone = calendar::zone(name).ok_or_else(|| broken(named, format!("its zone {name} is unknown")))?;
        footer.writer_timezone = Some(zone.name().to_owned());
        let header = metadata.compression().map(|_| super::stream::header(footer.encoded_len(), true));
        let footer = header.into_iter().flatten().chain(footer.encode_to_vec()).collect();

        let root = metadata.root_data_type();
        let ids = self.read.read.iter().map(|index| root.children()[*index].data_type().column_index());
        let mut file = File { reader: reader.clone(), footer: Some((stripe.footer_offset(), footer)) };
        let schema =
            Schema::new(self.read.read.iter().map(|index| retyped(&fields[*index], as_read)).collect::<Vec<_>>());
        let decoder = Stripe::new(&mut file, metadata, &root.project(&ProjectionMask::roots(root, ids)), stripe)
            .and_then(|stripe| NaiveStripeDecoder::new(stripe, schema.into(), self.read.cx.batch_rows));
        Ok((decoder.map_err(|cause| broken(named, cause))?, zone))
    }

    fn chunks(self: Arc<Self>, (mut batches, zone): (NaiveStripeDecoder, Tz), mut next: u64) -> Chunks {
        Box::new(std::iter::from_fn(move || {
            let (this, named, first) = (self.clone(), &self.read.part.file, next);
            let batch =
                source::decoding(BAD_ORC, named, || batches.next().transpose().map_err(|cause| broken(named, cause)));
            Some(batch.transpose()?.map(|batch| {
                next += batch.num_rows() as u64;
                let convert = move || Ok(vec![this.read.convert(this.raw(&batch, zone)?, first)?]);
                Box::new(convert) as Chunk
            }))
        }))
    }

    fn raw(&self, batch: &RecordBatch, zone: Tz) -> Result<Raw> {
        let (mut columns, mut finer) = (Vec::new(), Vec::new());
        for (place, (array, index)) in batch.columns().iter().zip(&self.read.read).enumerate() {
            let (array, rows) = self.restore(array, &self.file.fields[*index], zone)?;
            finer.extend(rows.into_iter().map(|row| (row, place)));
            columns.push(array);
        }
        let fields: Vec<_> = columns.iter().map(|array| Field::new("", array.data_type().clone(), true)).collect();
        Ok(Raw { rows: samovar_step::source::batch(Schema::new(fields).into(), columns, batch.num_rows())?, finer })
    }

    /// Gives times their type and unions that of a struct, and the rows in which a time has more digits than fit.
    fn restore(&self, array: &ArrayRef, field: &FieldRef, zone: Tz) -> Result<(ArrayRef, Vec<usize>)> {
        if let Some(mut parts) = Parts::of(array)? {
            let mut finer = Vec::new();
            for (child, field) in parts.children.iter_mut().zip(&declared::children(field.data_type())) {
                let found;
                (*child, found) = self.restore(child, field, zone)?;
                finer.extend(found);
            }
            let finer = finer.into_iter().map(|index| parts.row_of(index)).collect();
            return Ok((parts.join(array.data_type())?, finer));
        }
        Ok(match field.data_type() {
            DataType::Date32 if self.file.is_julian => (calendar::dates_from_julian(array), Vec::new()),
            DataType::Timestamp(_, utc) => {
                let nanos = array.as_primitive::<Decimal128Type>();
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
                    let (child, found) = self.restore(union.child(tag), field, zone)?;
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
