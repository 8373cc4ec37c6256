//! An ORC file's footer, and what the library must be told otherwise to read it right.

use std::collections::HashMap;
use std::io::{self, Read};

use arrow::datatypes::{DataType, Field, Fields, Schema};
use bytes::Bytes;
use chrono_tz::Tz;
use orc_rust::array_decoder::NaiveStripeDecoder;
use orc_rust::compression::Decompressor;
use orc_rust::projection::ProjectionMask;
use orc_rust::proto::r#type::Kind;
use orc_rust::proto::{CalendarKind, CompressionKind, Footer, PostScript, StripeFooter, Type, column_encoding, stream};
use orc_rust::reader::ChunkReader;
use orc_rust::reader::metadata::{FileMetadata, read_metadata};
use orc_rust::stripe::{Stripe, StripeMetadata};
use prost::Message;
use samovar_step::convert::times;
use samovar_step::declared::{self, Limit};
use samovar_storage::Reader;

use super::fractions::Fractions;

const JAVA: u32 = 0;
const MAX_DEPTH: usize = 64;
const MAX_FOOTER_BYTES: u64 = 256 << 20;
/// A chunk's header has 23 bits for its length.
const MAX_BLOCK_BYTES: u64 = 1 << 23;

/// The library stops at a zone such as `GMT+08:00`, so it is handed a stripe's footer without one.
struct File {
    reader: Reader,
    footer: (u64, Bytes),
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
            (offset, footer) if *offset == start && length > 0 => Ok(footer.clone()),
            _ => self.reader.read(start, length as usize),
        }
    }
}

pub struct Opened {
    reader: Reader,
    /// With each time as a number, its seconds.
    pub metadata: FileMetadata,
    /// As they are.
    pub fields: Fields,
    types: Vec<Type>,
    pub is_by_java: bool,
    pub is_julian: bool,
}

/// Some columns of one stripe.
pub struct Decoder {
    pub batches: NaiveStripeDecoder,
    /// Of each time among them, in their order.
    pub fractions: Vec<Fractions>,
    pub zone: Tz,
}

fn fields_of(metadata: &FileMetadata) -> Fields {
    metadata.root_data_type().create_arrow_schema(&Default::default()).fields
}

fn unpacked<T: Message + Default>(bytes: Bytes, metadata: &FileMetadata) -> io::Result<T> {
    let mut plain = Vec::new();
    Decompressor::new(bytes, metadata.compression(), Vec::new()).take(MAX_FOOTER_BYTES).read_to_end(&mut plain)?;
    Ok(T::decode(plain.as_slice())?)
}

fn packed(message: &impl Message, is_compressed: bool) -> Vec<u8> {
    let chunk = |bytes: &[u8]| [&super::stream::header(bytes.len(), true), bytes].concat();
    if is_compressed {
        message.encode_to_vec().chunks(1 << 20).flat_map(chunk).collect()
    } else {
        message.encode_to_vec()
    }
}

/// The library's reading of a file that ends so. It needs no statistics.
fn metadata(footer: &Footer, script: &PostScript) -> io::Result<FileMetadata> {
    let mut tail =
        packed(&Footer { statistics: Vec::new(), ..footer.clone() }, script.compression() != CompressionKind::None);
    let script = PostScript { footer_length: Some(tail.len() as u64), metadata_length: Some(0), ..script.clone() };
    tail.extend(script.encode_to_vec().into_iter().chain([script.encoded_len() as u8]));
    read_metadata(&mut Bytes::from(tail)).map_err(io::Error::other)
}

/// The library would follow a type that holds itself until the stack overflows.
fn is_a_tree(types: &[Type]) -> bool {
    fn count(types: &[Type], id: usize, depth: usize) -> Option<usize> {
        let children = &types.get(id).filter(|_| depth < MAX_DEPTH)?.subtypes;
        children.iter().try_fold(1, |seen, child| {
            (*child as usize == id + seen).then(|| Some(seen + count(types, id + seen, depth + 1)?))?
        })
    }
    count(types, 0, 0) == Some(types.len())
}

fn is_time(kind: &Type) -> bool {
    [Kind::Timestamp, Kind::TimestampInstant].contains(&kind.kind())
}

impl Opened {
    pub fn new(reader: Reader) -> io::Result<Self> {
        let reader =
            reader.holding(std::iter::once(reader.bytes().saturating_sub(16 << 10)..reader.bytes()).collect())?;
        let back = |end: u64, length: u64| reader.read(end.wrapping_sub(length), length as usize);
        let script_bytes = u64::from(back(reader.bytes(), 1)?[0]);
        let script = PostScript::decode(back(reader.bytes() - 1, script_bytes)?)?;
        if script.compression_block_size() > MAX_BLOCK_BYTES {
            return Err(io::Error::other("its blocks are too large"));
        }
        let empty =
            Footer { types: vec![Type { kind: Some(Kind::Struct.into()), ..Type::default() }], ..Footer::default() };
        let mut footer: Footer =
            unpacked(back(reader.bytes() - 1 - script_bytes, script.footer_length())?, &metadata(&empty, &script)?)?;
        if !is_a_tree(&footer.types) {
            return Err(io::Error::other("its types are no tree"));
        }
        let (is_by_java, types, fields) =
            (footer.writer() == JAVA, footer.types.clone(), fields_of(&metadata(&footer, &script)?));
        let is_julian = is_by_java && footer.calendar() != CalendarKind::ProlepticGregorian;
        footer.types.iter_mut().filter(|kind| is_time(kind)).for_each(|kind| kind.set_kind(Kind::Long));
        Ok(Self { metadata: metadata(&footer, &script)?, reader, fields, types, is_by_java, is_julian })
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

    pub fn decoder(&self, stripe: &StripeMetadata, columns: &[usize], rows: usize) -> io::Result<Decoder> {
        let (metadata, reader) = (&self.metadata, self.reader.clone());
        let mut footer: StripeFooter =
            unpacked(reader.read(stripe.footer_offset(), stripe.footer_length() as usize)?, metadata)?;
        // With none, readers take their own zone, and so leave the wall-clock time as it is.
        let name = footer.writer_timezone.take().unwrap_or("UTC".to_owned());
        let zone = times::zone(&name).map_err(|_| io::Error::other(format!("its zone {name} is unknown")))?;
        let (root, fields) = (metadata.root_data_type(), fields_of(metadata));
        let read = root.project(&ProjectionMask::roots(
            root,
            columns.iter().map(|index| root.children()[*index].data_type().column_index()),
        ));

        let (mut streams, mut offset) = (HashMap::new(), stripe.offset());
        for stream in &footer.streams {
            streams.insert((stream.column() as usize, stream.kind()), (offset, stream.length() as usize));
            offset = offset.saturating_add(stream.length());
        }
        let fractions =
            (0..self.types.len()).filter(|id| is_time(&self.types[*id]) && read.contains_column_index(*id)).map(|id| {
                let (start, length) = streams.get(&(id, stream::Kind::Secondary)).copied().unwrap_or_default();
                let is_version_2 =
                    footer.columns.get(id).is_some_and(|encoding| encoding.kind() == column_encoding::Kind::DirectV2);
                Ok(Fractions::new(
                    Decompressor::new(reader.read(start, length)?, metadata.compression(), Vec::new()),
                    is_version_2,
                ))
            });
        let fractions = fractions.collect::<io::Result<_>>()?;

        let mut file =
            File { reader, footer: (stripe.footer_offset(), packed(&footer, metadata.compression().is_some()).into()) };
        let schema =
            Schema::new(columns.iter().map(|index| declared::plain_field(&fields[*index])).collect::<Vec<_>>());
        let batches = Stripe::new(&mut file, metadata, &read, stripe)
            .and_then(|stripe| NaiveStripeDecoder::new(stripe, schema.into(), rows));
        Ok(Decoder { batches: batches.map_err(io::Error::other)?, fractions, zone })
    }
}
