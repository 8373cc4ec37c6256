//! An ORC file's footer, and what the library must be told otherwise to read it right.

use std::io::{self, Read};

use arrow::datatypes::{DataType, Field, Fields};
use bytes::Bytes;
use chrono_tz::Tz;
use orc_rust::array_decoder::NaiveStripeDecoder;
use orc_rust::compression::Decompressor;
use orc_rust::projection::ProjectionMask;
use orc_rust::proto::r#type::Kind;
use orc_rust::proto::{CalendarKind, Footer, PostScript, StripeFooter, Type};
use orc_rust::reader::ChunkReader;
use orc_rust::reader::metadata::{FileMetadata, read_metadata};
use orc_rust::stripe::{Stripe, StripeMetadata};
use prost::Message;
use samovar_step::declared::{self, Limit};
use samovar_storage::Reader;

use crate::calendar;

/// As which times are read: seconds with nine places hold every year and every digit.
const SECONDS: DataType = DataType::Decimal128(38, 9);

const JAVA: u32 = 0;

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

pub struct Opened {
    reader: Reader,
    pub metadata: FileMetadata,
    /// The same with each time as a number, its seconds. pyarrow gives a time before 1970 a negative fraction, which the
    /// library misreads, and which is found again from these.
    pub seconds: Option<FileMetadata>,
    /// As the library gives them.
    pub fields: Fields,
    types: Vec<Type>,
    pub is_by_java: bool,
    pub is_julian: bool,
}

fn fields_of(metadata: &FileMetadata) -> Fields {
    metadata.root_data_type().create_arrow_schema(&Default::default()).fields
}

fn unpacked<T: Message + Default>(bytes: Bytes, metadata: &FileMetadata) -> io::Result<T> {
    let mut plain = Vec::new();
    Decompressor::new(bytes, metadata.compression(), Vec::new()).read_to_end(&mut plain)?;
    Ok(T::decode(plain.as_slice())?)
}

fn packed(message: &impl Message, metadata: &FileMetadata) -> Vec<u8> {
    let header = metadata.compression().map(|_| super::stream::header(message.encoded_len(), true));
    header.into_iter().flatten().chain(message.encode_to_vec()).collect()
}

fn with_seconds(mut footer: Footer, script: PostScript, metadata: &FileMetadata) -> io::Result<FileMetadata> {
    let is_time = |kind: &&mut Type| [Kind::Timestamp, Kind::TimestampInstant].contains(&kind.kind());
    footer.types.iter_mut().filter(is_time).for_each(|kind| kind.set_kind(Kind::Long));
    let mut tail = packed(&footer, metadata);
    let script = PostScript { footer_length: Some(tail.len() as u64), metadata_length: Some(0), ..script };
    tail.extend(script.encode_to_vec().into_iter().chain([script.encoded_len() as u8]));
    read_metadata(&mut Bytes::from(tail)).map_err(io::Error::other)
}

impl Opened {
    pub fn new(reader: Reader) -> io::Result<Self> {
        let tail =
            reader.holding(std::iter::once(reader.bytes().saturating_sub(16 << 10)..reader.bytes()).collect())?;
        let back = |end: u64, length: u64| tail.read(end.wrapping_sub(length), length as usize);
        let script_bytes = u64::from(back(tail.bytes(), 1)?[0]);
        let script = PostScript::decode(back(tail.bytes() - 1, script_bytes)?)?;
        let metadata = read_metadata(&mut File { reader: tail.clone(), footer: None }).map_err(io::Error::other)?;
        let footer: Footer = unpacked(back(tail.bytes() - 1 - script_bytes, script.footer_length())?, &metadata)?;
        let (is_by_java, types) = (footer.writer() == JAVA, footer.types.clone());
        let is_julian = is_by_java && footer.calendar() != CalendarKind::ProlepticGregorian;
        let mut times = footer.statistics.iter().filter_map(|column| column.timestamp_statistics.as_ref());
        let has_old_times = !is_by_java && times.any(|times| times.minimum_utc() <= 0);
        let seconds = has_old_times.then(|| with_seconds(footer, script, &metadata)).transpose()?;
        Ok(Self { reader: tail, fields: fields_of(&metadata), metadata, seconds, types, is_by_java, is_julian })
    }

    /// With unions as structs, and with the lengths of `char`s.
    pub fn shown_fields(&self) -> Fields {
        fn shown<'a>(field: &Field, types: &mut impl Iterator<Item = &'a Type>) -> Field {
            let own = types.next();
            let kind = match field.data_type() {
                DataType::Union(variants, _) => {
                    declared::union_of(variants.iter().map(|(_, field)| shown(field, types)))
                }
                kind => declared::with_children(
                    kind,
                    declared::children(kind).iter().map(|child| shown(child, types)).collect(),
                ),
            };
            let field = field.clone().with_data_type(samovar_step::types::canonical(&kind));
            own.filter(|own| own.kind() == Kind::Char)
                .map_or(field.clone(), |own| declared::limited(field, Limit::Char(own.maximum_length() as usize)))
        }
        let mut types = self.types.iter().skip(1);
        self.fields.iter().map(|field| shown(field, &mut types)).collect()
    }

    /// The batches of some of the columns, as `metadata` types them, and the writer's zone.
    pub fn decoder(
        &self,
        metadata: &FileMetadata,
        stripe: &StripeMetadata,
        columns: &[usize],
        rows: usize,
    ) -> io::Result<(NaiveStripeDecoder, Tz)> {
        let mut footer: StripeFooter =
            unpacked(self.reader.read(stripe.footer_offset(), stripe.footer_length() as usize)?, metadata)?;
        // With none, readers take their own zone, and so leave the wall-clock time as it is.
        let name = footer.writer_timezone.as_deref().unwrap_or("UTC");
        let zone = calendar::zone(name).ok_or_else(|| io::Error::other(format!("its zone {name} is unknown")))?;
        footer.writer_timezone = Some(zone.name().to_owned());
        let mut file = File {
            reader: self.reader.clone(),
            footer: Some((stripe.footer_offset(), packed(&footer, metadata).into())),
        };

        let (root, fields) = (metadata.root_data_type(), fields_of(metadata));
        let ids = columns.iter().map(|index| root.children()[*index].data_type().column_index());
        let schema =
            arrow::datatypes::Schema::new(columns.iter().map(|index| as_read(&fields[*index])).collect::<Vec<_>>());
        let decoder = Stripe::new(&mut file, metadata, &root.project(&ProjectionMask::roots(root, ids)), stripe)
            .and_then(|stripe| NaiveStripeDecoder::new(stripe, schema.into(), rows));
        Ok((decoder.map_err(io::Error::other)?, zone))
    }
}

fn as_read(field: &Field) -> Field {
    field.clone().with_data_type(declared::map_leaves(field.data_type(), &|leaf| match leaf {
        DataType::Timestamp(..) => SECONDS,
        DataType::Union(variants, mode) => {
            DataType::Union(variants.iter().map(|(tag, field)| (tag, as_read(field).into())).collect(), *mode)
        }
        other => other.clone(),
    }))
}
