//! A piece's cells as ordinary puts and deletes.

use bytes::Bytes;
use samovar_model::Result;

use super::hfile::{self, Cell};
use super::load::Load;
use super::pieces::{self, Piece};
use crate::client::{Client, region_of};
use crate::messages::{Action, FamilyValues, Multi, MultiResponse, Mutation, QualifierValue, RegionActions};
use crate::rpc::Outcome;

const PUT: u32 = 2;
const DELETE: u32 = 3;
const ALL_VERSIONS: u32 = 1;

/// A call takes so many blocks of an HFile.
const BLOCKS: usize = 16;

pub fn send(piece: &Piece, load: &Load, client: &mut Client) -> Result<()> {
    for (family, file) in piece.files() {
        let (family, mut blocks) = (Bytes::from(load.families[family].clone()), pieces::blocks(&file)?.peekable());
        while blocks.peek().is_some() {
            let mut mutations = Vec::new();
            for block in blocks.by_ref().take(BLOCKS) {
                let block = block?;
                hfile::cells(&block).for_each(|cell| add(cell, &block, &family, load.timestamp, &mut mutations));
            }
            client.patiently(|client| call(&mutations, &load.table, client))?;
        }
    }
    Ok(())
}

/// A row has at most one put and one delete.
fn add(cell: Cell, block: &Bytes, family: &Bytes, timestamp: i64, mutations: &mut Vec<Mutation>) {
    let (kind, delete_kind) = if cell.value.is_some() { (PUT, None) } else { (DELETE, Some(ALL_VERSIONS)) };
    let [qualifier, value] = [cell.qualifier, cell.value.unwrap_or_default()].map(|part| block.slice_ref(part));
    let value = QualifierValue { qualifier, value, timestamp: timestamp as u64, delete_kind };
    match mutations
        .iter_mut()
        .rev()
        .take_while(|mutation| mutation.row == cell.row)
        .find(|mutation| mutation.kind == kind)
    {
        Some(mutation) => mutation.families[0].values.push(value),
        None => mutations.push(Mutation {
            row: block.slice_ref(cell.row),
            kind,
            families: vec![FamilyValues { family: family.clone(), values: vec![value] }],
        }),
    }
}

fn call(mut mutations: &[Mutation], table: &str, client: &mut Client) -> Outcome<()> {
    while let Some(first) = mutations.first() {
        let (region, own) = (region_of(&first.row, client.regions(table)?).clone(), mutations);
        mutations = &own[own.partition_point(|mutation| !region.is_before(&mutation.row))..];
        let actions = (0..)
            .zip(&own[..own.len() - mutations.len()])
            .map(|(index, mutation)| Action { index, mutation: mutation.clone() });
        let request =
            Multi { regions: vec![RegionActions { region: region.name.clone(), actions: actions.collect() }] };
        let results = client.call::<MultiResponse>(&region, "Multi", &request)?.regions.into_iter();
        let mut exceptions = results.flat_map(|result| {
            result.exception.into_iter().chain(result.actions.into_iter().filter_map(|action| action.exception))
        });
        exceptions.next().map_or(Ok(()), Err)?;
    }
    Ok(())
}
