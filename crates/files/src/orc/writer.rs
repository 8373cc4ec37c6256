//! One ORC file. While rows pile up, those before are encoded, each column as a job. Memory holds two piles and the
//! compressed bytes of one stripe.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::{DataType, Field, Fields};
use orc_rust::proto::r#type::Kind;
use orc_rust::proto::{
    self, CalendarKind, Footer, PostScript, StripeFooter, StripeInformation, StripeStatistics, Type,
};
use prost::Message;
use samovar_model::Result;
use samovar_step::declared::{self, Limit};
use samovar_step::jobs::Jobs;
use samovar_storage::NewFile;

use super::column::Column;
use super::statistics::Statistics;
use super::stream::{Chunking, Compression};
use crate::pile::Pile;
use crate::sink::{Destination, RowFile};

const MAGIC: &str = "ORC";

/// The last version of Hive's own writer. Hive 2.1 fails on a later one, and on the id of any other writer.
const WRITER_VERSION: u32 = 4;

#[derive(Clone, Copy)]
pub struct OrcOptions {
    pub compression: Compression,
    pub chunk_bytes: usize,
    pub stripe_bytes: usize,
    /// How many rows an entry of the row index stands for.
    pub group_rows: usize,
}

impl OrcOptions {
    pub fn new(compression: Compression) -> Self {
        Self { compression, chunk_bytes: 256 << 10, stripe_bytes: 32 << 20, group_rows: 10_000 }
    }

    fn chunking(self) -> Chunking {
        Chunking { compression: self.compression, bytes: self.chunk_bytes }
    }
}

pub struct OrcWriter {
    file: BufWriter<NewFile>,
    to: Arc<Destination>,
    fields: Fields,
    options: OrcOptions,
    pile: Pile,
    /// Each gives its column back, with the bytes that it holds.
    jobs: Jobs<(Column, usize)>,
    /// The row groups of the open stripe, by their rows.
    groups: Vec<u64>,
    offset: u64,
    stripes: Vec<(StripeInformation, StripeStatistics)>,
    totals: Vec<(DataType, Statistics)>,
}

impl OrcWriter {
    pub fn create(to: Destination, fields: &Fields, options: OrcOptions) -> Result<Self> {
        let mut file = BufWriter::with_capacity(256 << 10, to.create()?);
        file.write_all(MAGIC.as_bytes()).map_err(|cause| to.failed(cause))?;
        let (jobs, (pile, groups, stripes, totals)) =
            (Jobs::new(usize::MAX, to.cx.busy_nanos.clone()), Default::default());
        Ok(Self {
            file,
            to: to.into(),
            fields: fields.clone(),
            options,
            pile,
            jobs,
            groups,
            offset: MAGIC.len() as u64,
            stripes,
            totals,
        })
    }

    /// The columns of the open stripe, once their jobs are done. There are none if it has been written.
    fn settle(&mut self, is_end: bool) -> Result<Vec<Column>> {
        let done = std::iter::from_fn(|| self.jobs.wait().transpose()).collect::<Result<Vec<_>>>()?;
        let (columns, bytes): (Vec<_>, Vec<_>) = done.into_iter().unzip();
        if columns.is_empty() || (!is_end && bytes.iter().sum::<usize>() < self.options.stripe_bytes) {
            return Ok(columns);
        }
        self.write_stripe(columns).map(|()| Vec::new()).map_err(|cause| self.to.failed(cause))
    }

    fn encode_pile(&mut self) -> Result<()> {
        let batches = self.pile.take()?;
        if batches.is_empty() {
            return Ok(());
        }
        let (mut columns, mut pieces) = (self.settle(false)?.into_iter(), Vec::new());
        for mut batch in batches {
            while batch.num_rows() > 0 {
                let room = self.groups.last().map_or(0, |rows| self.options.group_rows - *rows as usize);
                let count = batch.num_rows().min(if room == 0 { self.options.group_rows } else { room });
                let before = if room == 0 { 0 } else { self.groups.pop().unwrap_or(0) };
                self.groups.push(before + count as u64);
                pieces.push((room == 0, batch.slice(0, count)));
                batch = batch.slice(count, batch.num_rows() - count);
            }
        }
        for (index, field) in self.fields.iter().enumerate() {
            let mut column = columns.next().unwrap_or_else(|| Column::new(field.clone(), self.options.chunking()));
            let own: Vec<_> = pieces.iter().map(|(is_new, rows)| (*is_new, rows.column(index).clone())).collect();
            let to = self.to.clone();
            self.jobs.start(move || {
                let written = own.into_iter().try_for_each(|(is_new, values)| {
                    is_new.then(|| column.start_group()).transpose()?;
                    column.write(&values)
                });
                let bytes = written.and_then(|()| column.flush()).map_err(|cause| to.failed(cause))?;
                Ok((column, bytes))
            });
        }
        Ok(())
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<u64> {
        self.offset += bytes.len() as u64;
        self.file.write_all(bytes).map(|()| bytes.len() as u64)
    }

    /// The struct of all the fields is a column too.
    fn root(&self, groups: &[u64]) -> io::Result<Vec<super::column::Finished>> {
        let (field, mut finished) = (Field::new_struct("", Fields::empty(), false), Vec::new());
        let mut root = Column::new(field.into(), self.options.chunking());
        for rows in groups {
            root.start_group()?;
            root.write(&(Arc::new(arrow::array::StructArray::new_empty_fields(*rows as usize, None)) as _))?;
        }
        root.finish(&mut finished).map(|()| finished)
    }

    fn write_stripe(&mut self, columns: Vec<Column>) -> io::Result<()> {
        let groups = std::mem::take(&mut self.groups);
        let (mut finished, mut streams, start) = (self.root(&groups)?, Vec::new(), self.offset);
        columns.into_iter().try_for_each(|column| column.finish(&mut finished))?;
        let mut list = |kind: proto::stream::Kind, column, length| {
            streams.push(proto::Stream { kind: Some(kind.into()), column: Some(column), length: Some(length) })
        };
        for (id, column) in (0..).zip(&finished) {
            list(proto::stream::Kind::RowIndex, id, self.put(&column.index)?);
        }
        let data_start = self.offset;
        for (id, column) in (0..).zip(&finished) {
            for (kind, stream) in &column.streams {
                list(*kind, id, stream.done.iter().map(|piece| self.put(piece)).sum::<io::Result<_>>()?);
            }
        }
        let (data_length, columns) =
            (self.offset - data_start, finished.iter().map(|column| column.encoding.clone()).collect());
        // In UTC the wall-clock time is stored as it is, whatever the reader's zone.
        let footer = StripeFooter { streams, columns, writer_timezone: Some("UTC".to_owned()), encryption: Vec::new() };
        let stripe = StripeInformation {
            offset: Some(start),
            index_length: Some(data_start - start),
            data_length: Some(data_length),
            footer_length: Some(self.put(&self.options.chunking().message(&footer)?)?),
            number_of_rows: Some(groups.iter().sum()),
            ..Default::default()
        };
        let col_stats = finished.iter().map(|column| column.statistics.message(&column.kind)).collect();
        self.stripes.push((stripe, StripeStatistics { col_stats }));
        self.totals
            .extend(finished.iter().skip(self.totals.len()).map(|column| (column.kind.clone(), Statistics::default())));
        self.totals.iter_mut().zip(&finished).for_each(|((_, total), column)| total.merge(&column.statistics));
        Ok(())
    }

    fn write_tail(mut self) -> io::Result<()> {
        let (chunking, content_length, mut types) = (self.options.chunking(), self.offset, Vec::new());
        describe(&Field::new_struct("", self.fields.clone(), false), &mut types);
        self.totals.resize(types.len(), (DataType::Null, Statistics::default()));
        let (stripes, stripe_stats): (Vec<_>, _) = std::mem::take(&mut self.stripes).into_iter().unzip();
        let footer = Footer {
            header_length: Some(MAGIC.len() as u64),
            content_length: Some(content_length),
            number_of_rows: Some(stripes.iter().map(StripeInformation::number_of_rows).sum()),
            stripes,
            types,
            statistics: self.totals.iter().map(|(kind, total)| total.message(kind)).collect(),
            row_index_stride: Some(self.options.group_rows as u32),
            calendar: Some(CalendarKind::ProlepticGregorian.into()),
            software_version: Some(concat!("samovar ", env!("CARGO_PKG_VERSION")).to_owned()),
            ..Default::default()
        };
        let script = PostScript {
            metadata_length: Some(self.put(&chunking.message(&proto::Metadata { stripe_stats })?)?),
            footer_length: Some(self.put(&chunking.message(&footer)?)?),
            compression: Some(chunking.compression.kind().into()),
            compression_block_size: Some(chunking.bytes as u64),
            version: vec![0, 12],
            writer_version: Some(WRITER_VERSION),
            stripe_statistics_length: None,
            magic: Some(MAGIC.to_owned()),
        };
        let length = self.put(&script.encode_to_vec())?;
        self.put(&[length as u8])?;
        self.to.finish(self.file.into_inner()?).map(drop)
    }
}

/// Adds the field's type, and then those inside it.
fn describe(field: &Field, types: &mut Vec<Type>) {
    let (mut own, place) = (Type::default(), types.len());
    types.push(Type::default());
    let kind = match (field.data_type(), declared::limit(field)) {
        (_, Some(limit @ (Limit::Char(length) | Limit::Varchar(length)))) => {
            own.maximum_length = Some(length as u32);
            if limit == Limit::Char(length) { Kind::Char } else { Kind::Varchar }
        }
        (DataType::Decimal128(precision, scale), _) => {
            (own.precision, own.scale) = (Some((*precision).into()), Some(*scale as u32));
            Kind::Decimal
        }
        (DataType::Struct(_), _) if declared::is_union(field) => Kind::Union,
        (DataType::Struct(fields), _) => {
            own.field_names = fields.iter().map(|field| field.name().clone()).collect();
            Kind::Struct
        }
        (DataType::Boolean, _) => Kind::Boolean,
        (DataType::Int8, _) => Kind::Byte,
        (DataType::Int16, _) => Kind::Short,
        (DataType::Int32, _) => Kind::Int,
        (DataType::Int64, _) => Kind::Long,
        (DataType::Float32, _) => Kind::Float,
        (DataType::Float64, _) => Kind::Double,
        (DataType::Binary, _) => Kind::Binary,
        (DataType::Date32, _) => Kind::Date,
        (DataType::Timestamp(_, None), _) => Kind::Timestamp,
        (DataType::Timestamp(..), _) => Kind::TimestampInstant,
        (DataType::List(_), _) => Kind::List,
        (DataType::Map(..), _) => Kind::Map,
        _ => Kind::String,
    };
    for child in &declared::children(field.data_type()) {
        own.subtypes.push(types.len() as u32);
        describe(child, types);
    }
    types[place] = Type { kind: Some(kind.into()), ..own };
}

impl RowFile for OrcWriter {
    fn write(&mut self, rows: RecordBatch) -> Result<()> {
        if self.pile.push(rows)? { self.encode_pile() } else { Ok(()) }
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.encode_pile()?;
        self.settle(true)?;
        let to = self.to.clone();
        self.write_tail().map_err(|cause| to.failed(cause))
    }
}
