//! Both inputs of a join, dealt into piles on disk by a hash of their keys. A row can only match in the other pile of
//! its pair.

use std::sync::Arc;

use arrow::array::RecordBatch;
use datafusion::common::hash_utils::{RandomState, create_hashes};
use datafusion::error::Result;
use datafusion::physical_expr::PhysicalExprRef;
use datafusion::physical_plan::joins::HashJoinExec;
use futures::{StreamExt, TryStreamExt, stream};
use samovar_step::codes;

use super::method::table_bytes;
use crate::query::Budget;
use crate::query::feed::Batches;
use crate::query::portions::{PIECE_BYTES, at_once, evaluated, gathered, on_cores, portion_bytes, portions};
use crate::spill::Parked;

/// Not that of DataFusion's tables, or all rows of a pile would crowd into a few of their slots.
const HASHER: RandomState = RandomState::with_seed(0x5a_40_7a_12);

#[derive(Default)]
pub struct Pile {
    pieces: Vec<Parked>,
    pub table_bytes: usize,
}

impl Pile {
    pub fn into_stream(self) -> Batches {
        stream::iter(self.pieces).map(|piece| piece.take().map_err(codes::to_datafusion)).boxed()
    }
}

/// The pairs that have any rows. Both inputs are read together, so that neither backs up if they have one source.
pub async fn deal(join: &HashJoinExec, [left, right]: [Batches; 2], budget: &Budget) -> Result<Vec<[Pile; 2]>> {
    let (spill, size) = (Arc::new(budget.resources.spill()), portion_bytes(budget.bytes()));
    let count = (size / PIECE_BYTES).max(8);
    let (left_keys, right_keys): (Vec<_>, Vec<_>) = join.on().iter().cloned().unzip();
    let jobs = |side: usize, input, keys: Vec<PhysicalExprRef>| {
        let (spill, meter) = (spill.clone(), budget.meter.clone());
        portions(input, move || size).map_ok(move |(portion, _)| {
            let (spill, meter, keys) = (spill.clone(), meter.clone(), keys.clone());
            move || {
                let pieces = split(portion, &keys, count)?.into_iter().enumerate();
                let park = |(pair, piece): (usize, RecordBatch)| {
                    Ok((pair, side, table_bytes(&piece), spill.park(&piece, &meter).map_err(codes::to_datafusion)?))
                };
                pieces.filter(|(_, piece)| piece.num_rows() > 0).map(park).collect::<Result<Vec<_>>>()
            }
        })
    };
    let jobs = stream::select(jobs(0, left, left_keys), jobs(1, right, right_keys));
    let mut dealt = on_cores(jobs, at_once(budget.bytes()), budget).boxed();
    let mut pairs = Vec::from_iter((0..count).map(|_| <[Pile; 2]>::default()));
    while let Some(pieces) = dealt.try_next().await? {
        for (pair, side, bytes, piece) in pieces {
            pairs[pair][side].table_bytes += bytes;
            pairs[pair][side].pieces.push(piece);
        }
    }
    pairs.retain(|pair| pair.iter().any(|pile| !pile.pieces.is_empty()));
    Ok(pairs)
}

fn split(portion: Vec<RecordBatch>, keys: &[PhysicalExprRef], count: usize) -> Result<Vec<RecordBatch>> {
    let (mut piles, mut place) = (vec![Vec::new(); count], 0);
    for batch in &portion {
        let mut hashes = vec![0; batch.num_rows()];
        for hash in create_hashes(&evaluated(keys.iter(), batch)?, &HASHER, &mut hashes)? {
            piles[(((*hash >> 32) * count as u64) >> 32) as usize].push(place);
            place += 1;
        }
    }
    gathered(portion, piles.iter().map(Vec::as_slice))
}
