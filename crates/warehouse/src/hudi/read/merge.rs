//! The live rows of a slice. Its keys are read first, to mark in each file the rows that stay; the rows are then read
//! and filtered, so memory holds the keys of the logs and nothing else.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use arrow::array::{ArrayRef, AsArray, BooleanArray, BooleanBufferBuilder, RecordBatch};
use arrow::buffer::BooleanBuffer;
use arrow::compute::filter_record_batch;
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use arrow::row::{RowConverter, Rows, SortField};
use chrono_tz::Tz;
use foldhash::quality::FixedState;
use hashbrown::HashMap;
use samovar_files::parquet::Parquet;
use samovar_files::paths::Named;
use samovar_files::source::{FileSource, Part};
use samovar_model::Result;
use samovar_step::codes::arrow as failed;
use samovar_step::declared;
use samovar_step::jobs::{self, Jobs};
use samovar_step::source::{ReadContext, Source};

use super::blocks;
use crate::hudi::log::{self, Block};
use crate::hudi::slices::{DataFile, Slice};
use crate::hudi::{Hudi, IS_DELETED, KEY, META};

/// Stands for a key: 128 bits from two unrelated hashes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity(pub [u64; 2]);

impl Identity {
    /// The same key in another `scope` is another.
    pub fn of(key: &str, scope: u32) -> Self {
        let seed = u64::from(scope);
        Self([
            twox_hash::XxHash3_64::oneshot_with_seed(seed, key.as_bytes()),
            FixedState::with_seed(seed).hash_one(key),
        ])
    }
}

/// Turns ordering values into bytes that compare as they do. With no ordering column all rows are equal.
pub struct Orders(Option<RowConverter>);

pub struct OrderBytes(Option<Rows>);

impl Orders {
    pub fn new(fields: &[Field]) -> Result<Self> {
        let sorted = fields.iter().map(|field| SortField::new(declared::plain(field.data_type())));
        Ok(Self((!fields.is_empty()).then(|| RowConverter::new(sorted.collect())).transpose().map_err(failed)?))
    }

    pub fn of(&self, columns: &[ArrayRef]) -> Result<OrderBytes> {
        self.0.as_ref().map(|converter| converter.convert_columns(columns)).transpose().map(OrderBytes).map_err(failed)
    }
}

impl OrderBytes {
    pub fn at(&self, row: usize) -> &[u8] {
        self.0.as_ref().map_or(&[], |rows| rows.row(row).data())
    }
}

/// The work of decoding some rows.
pub type Piece = Box<dyn FnOnce() -> Result<Vec<RecordBatch>> + Send>;

type Pieces = Box<dyn Iterator<Item = Result<Piece>> + Send>;

/// The rows of `pieces`, which are decoded on all cores.
pub fn in_order<P: Iterator<Item = Result<Piece>>>(
    pieces: P,
    busy_nanos: Arc<AtomicU64>,
) -> impl Iterator<Item = Result<RecordBatch>> + use<P> {
    let (mut jobs, mut pieces) = (Jobs::new(jobs::cores() + 1, busy_nanos), pieces.fuse());
    let mut next = move || loop {
        if let Some(batches) = jobs.ready()? {
            return Ok(Some(batches));
        }
        match pieces.next() {
            Some(piece) => jobs.start(piece?),
            None => return jobs.wait(),
        }
    };
    std::iter::from_fn(move || next().transpose()).flat_map(|batches: Result<Vec<_>>| match batches {
        Ok(batches) => batches.into_iter().map(Ok).collect(),
        Err(problems) => vec![Err(problems)],
    })
}

fn base_pieces(file: &DataFile, wanted: &SchemaRef, kept: Option<BooleanBuffer>) -> Result<Pieces> {
    let named = Named { shown: file.place.to_string(), place: file.place.clone() };
    // With a column that every file has, so that one which the table has gained since is NULL.
    let columns = wanted.fields().iter().cloned().chain([Field::new(META[4], DataType::Utf8, true).into()]);
    let source = FileSource {
        columns: columns.collect(),
        parts: vec![Part { file: named, format: Arc::new(Parquet), constants: Vec::new() }],
        wildcard: Default::default(),
        cut_nanoseconds: false,
        zone: Tz::UTC,
        is_of_cluster: true,
    };
    let cx = ReadContext::whole(wanted.clone());
    let origins = cx.origins.clone();
    Ok(Box::new(Arc::new(source).read(cx)?.map(move |chunk| {
        let (chunk, kept, origins) = (chunk?, kept.clone(), origins.clone());
        let live = move |decoded: samovar_step::source::Decoded| match (decoded.bad.into_iter().next(), &kept) {
            (Some(bad), _) => Err(origins.place(bad.problem, bad.position).into()),
            (None, Some(kept)) if !decoded.positions.is_empty() => {
                filtered(&decoded.rows, kept, decoded.positions.value(0) as usize - 1)
            }
            _ => Ok(decoded.rows),
        };
        Ok(Box::new(move || chunk()?.into_iter().map(live).collect()) as Piece)
    })))
}

fn filtered(rows: &RecordBatch, kept: &BooleanBuffer, start: usize) -> Result<RecordBatch> {
    filter_record_batch(rows, &BooleanArray::from(kept.slice(start, rows.num_rows()))).map_err(failed)
}

/// The last word of the logs on one key.
struct Winner {
    /// Its block and its row, unless it is a delete.
    row: Option<(usize, usize)>,
    /// `None` for a delete that holds whatever the ordering.
    order: Option<Box<[u8]>>,
    /// Whether such a delete came before, so that the base file's row is gone.
    is_after_delete: bool,
}

pub struct Merged {
    base: Option<DataFile>,
    /// Unset if all stay.
    kept: Option<BooleanBuffer>,
    blocks: Vec<(Block, BooleanBuffer)>,
    /// Whether the logs delete keys that the base file's filter still lets pass.
    pub has_deletes: bool,
}

impl Merged {
    pub fn of(table: &Hudi, slice: &Slice, is_committed: &dyn Fn(&str) -> bool) -> Result<Self> {
        let blocks = blocks::committed(&slice.logs, is_committed)?;
        let mut merged = Self { base: slice.base.clone(), kept: None, blocks: Vec::new(), has_deletes: false };
        if blocks.is_empty() {
            return Ok(merged);
        }
        let ordering = if table.config.merges_by_ordering()? { table.ordering()? } else { Vec::new() };
        let (orders, mut winners) = (Orders::new(&ordering)?, HashMap::<Identity, Winner>::new());
        let marks = [Field::new(KEY, DataType::Utf8, true), Field::new(IS_DELETED, DataType::Boolean, true)];
        let wanted =
            Arc::new(Schema::new(Vec::from_iter(marks.into_iter().chain(ordering.iter().map(declared::plain_field)))));
        let mut offer = |key: &str, row, order: Option<&[u8]>| {
            let fresh = || Winner { row: None, order: Some(Box::default()), is_after_delete: false };
            let known = winners.entry(Identity::of(key, 0)).or_insert_with(fresh);
            if order.is_none() || order >= known.order.as_deref() {
                let is_after_delete = known.is_after_delete || order.is_none();
                *known = Winner { row, order: order.map(Box::from), is_after_delete };
            }
        };
        let mut sizes = vec![0; blocks.len()];
        for (index, block) in blocks.iter().enumerate() {
            if block.kind == log::DELETES {
                for (key, value) in blocks::deletes(block, ordering.first().filter(|_| ordering.len() == 1))? {
                    let order = value.map(|value| orders.of(&[value])).transpose()?;
                    offer(&key, None, order.as_ref().map(|order| order.at(0)));
                }
                continue;
            }
            for rows in blocks::rows(block, wanted.clone())? {
                let rows = rows?;
                let (keys, order) = (rows.column(0).as_string::<i32>(), orders.of(&rows.columns()[2..])?);
                for (row, is_deleted) in rows.column(1).as_boolean().iter().enumerate() {
                    let place = (is_deleted != Some(true)).then_some((index, sizes[index] + row));
                    offer(keys.value(row), place, Some(order.at(row)));
                }
                sizes[index] += rows.num_rows();
            }
        }
        merged.has_deletes = winners.values().any(|winner| winner.row.is_none());

        let (mut kept, mut live) = (BooleanBufferBuilder::new(0), Vec::new());
        for rows in in_order(merged.pieces(&wanted)?, Arc::default()) {
            let rows = rows?;
            let (keys, order) = (rows.column(0).as_string::<i32>(), orders.of(&rows.columns()[2..])?);
            for row in 0..rows.num_rows() {
                let winner = winners.remove(&Identity::of(keys.value(row), 0));
                let winner = winner.filter(|own| own.is_after_delete || own.order.as_deref() >= Some(order.at(row)));
                kept.append(winner.is_none());
                live.extend(winner.and_then(|winner| winner.row));
            }
        }
        let mut marks: Vec<_> = sizes.iter().map(|rows| BooleanBufferBuilder::new(*rows)).collect();
        marks.iter_mut().zip(sizes).for_each(|(marks, rows)| marks.append_n(rows, false));
        let live = live.into_iter().chain(winners.into_values().filter_map(|winner| winner.row));
        live.for_each(|(block, row)| marks[block].set_bit(row, true));
        merged.kept = Some(kept.finish());
        merged.blocks = blocks.into_iter().zip(marks.iter_mut().map(BooleanBufferBuilder::finish)).collect();
        merged.blocks.retain(|(_, kept)| kept.count_set_bits() > 0);
        Ok(merged)
    }

    /// How many rows are live, given that the base file has `stored`.
    pub fn rows(&self, stored: usize) -> usize {
        let of_logs: usize = self.blocks.iter().map(|(_, kept)| kept.count_set_bits()).sum();
        self.kept.as_ref().map_or(stored, BooleanBuffer::count_set_bits) + of_logs
    }

    /// The live rows, always in the same order.
    pub fn pieces(&self, wanted: &SchemaRef) -> Result<Pieces> {
        let base = self.base.as_ref().map(|file| base_pieces(file, wanted, self.kept.clone())).transpose()?;
        let wanted = wanted.clone();
        let of_block = move |(block, kept): (Block, BooleanBuffer)| -> Pieces {
            let mut next = 0;
            match blocks::rows(&block, wanted.clone()) {
                Ok(batches) => Box::new(batches.map(move |rows| {
                    let (rows, start, kept) = (rows?, next, kept.clone());
                    next += rows.num_rows();
                    Ok(Box::new(move || Ok(vec![filtered(&rows, &kept, start)?])) as Piece)
                })),
                Err(problems) => Box::new(std::iter::once(Err(problems))),
            }
        };
        Ok(Box::new(base.into_iter().flatten().chain(self.blocks.clone().into_iter().flat_map(of_block))))
    }
}
