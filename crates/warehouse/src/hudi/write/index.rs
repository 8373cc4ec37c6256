//! Decides what an update does with each of its rows: the row that counts for a key is found among the load's own, and
//! then set against the stored one. A large load is judged in several passes, each over a share of the keys.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{AsArray, BooleanBufferBuilder};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef, UInt32Type};
use hashbrown::HashTable;
use indexmap::IndexSet;
use samovar_model::Result;
use samovar_step::declared;
use samovar_step::sink::WriteContext;

use super::files::Footer;
use super::spool::{NOWHERE, Spool};
use crate::hudi::bloom::Filter;
use crate::hudi::read::{self, Identity, Merged, Orders};
use crate::hudi::slices::Slice;
use crate::hudi::{Hudi, KEY};

/// A key takes about 70 bytes, and a pass an eighth of the run's memory.
const BYTES_PER_KEY: usize = 512;

/// The fate of a row whose key is new. That of any other is [`NOWHERE`], or the number of the group that has its key.
pub const INSERT: u32 = NOWHERE - 1;

/// A file group, and what the load does to it.
pub struct Group {
    pub slice: Slice,
    /// The number of its partition, if that gets rows.
    pub partition: Option<usize>,
    merged: Option<(Merged, usize)>,
    /// Marks the live rows that give way. It may be shorter than they are.
    pub superseded: BooleanBufferBuilder,
    /// How many of those are replaced within the group.
    pub updates: usize,
    /// Whether a log of rows cannot say what happens to it.
    pub needs_rewrite: bool,
}

impl Group {
    pub fn new(slice: Slice, partitions: &IndexSet<String>) -> Self {
        let (partition, superseded) = (partitions.get_index_of(&slice.partition), BooleanBufferBuilder::new(0));
        Self { slice, partition, merged: None, superseded, updates: 0, needs_rewrite: false }
    }

    /// Its live rows, and how many they are.
    pub fn merged(&mut self, table: &Hudi, is_committed: &dyn Fn(&str) -> bool) -> Result<&(Merged, usize)> {
        let known = match self.merged.take() {
            Some(known) => known,
            None => {
                let stored = self.slice.base.as_ref().map(Footer::of).transpose()?.map_or(0, |footer| footer.rows());
                let merged = Merged::of(table, &self.slice, is_committed)?;
                let rows = merged.rows(stored);
                (merged, rows)
            }
        };
        Ok(self.merged.insert(known))
    }

    pub fn is_changed(&self) -> bool {
        self.updates > 0 || self.needs_rewrite
    }
}

struct Entry {
    identity: Identity,
    row: u32,
    partition: u32,
    /// Among the pass's ordering bytes.
    order: Range<usize>,
    fate: u32,
    is_delete: bool,
    has_lost: bool,
}

#[derive(Default)]
struct Pass {
    table: HashTable<u32>,
    entries: Vec<Entry>,
    orders: Vec<u8>,
}

impl Pass {
    fn find(&self, identity: Identity) -> Option<usize> {
        self.table
            .find(identity.0[0], |index| self.entries[*index as usize].identity == identity)
            .map(|index| *index as usize)
    }
}

pub struct Index<'a> {
    pub table: &'a Hudi,
    /// In one bin: each row's key, the number of its partition, whether it deletes, and any ordering value.
    pub keys: &'a Spool,
    pub is_global: bool,
    /// Whether a row that moves takes values along from the stored one.
    pub carries: bool,
    pub is_committed: &'a dyn Fn(&str) -> bool,
    pub cx: &'a WriteContext,
}

impl Index<'_> {
    /// Gives the fate of each row, and adds up how many each partition gains.
    pub fn judge(&self, groups: &mut [Group], gains: &mut [usize]) -> Result<Vec<u32>> {
        let (count, ordering) = (self.keys.count(0), self.table.ordering()?);
        let (orders, mut fates, mut candidates) = (Orders::new(&ordering)?, vec![NOWHERE; count], Vec::new());
        for (number, group) in groups.iter().enumerate() {
            candidates.extend(self.may_hold_a_key(group)?.then_some(number));
        }
        let compared = if self.table.config.merges_by_ordering()? { ordering } else { Vec::new() };
        let wanted =
            [Field::new(KEY, DataType::Utf8, true)].into_iter().chain(compared.iter().map(declared::plain_field));
        let (wanted, passes) = (
            Arc::new(Schema::new(wanted.collect::<Vec<_>>())),
            count.div_ceil((self.cx.memory / BYTES_PER_KEY).max(1000)) as u64,
        );
        for share in 0..passes {
            let mut pass = self.gather(&orders, count / passes as usize, |identity| identity.0[1] % passes == share)?;
            for number in &candidates {
                self.scan(groups, *number, &wanted, &Orders::new(&compared)?, &mut pass)?;
            }
            for entry in pass.entries {
                let home = groups.get_mut(entry.fate as usize);
                fates[entry.row as usize] = match home {
                    home if entry.has_lost || entry.is_delete => {
                        home.into_iter().for_each(|group| group.needs_rewrite = true);
                        NOWHERE
                    }
                    Some(group) if group.partition == Some(entry.partition as usize) => {
                        group.updates += 1;
                        entry.fate
                    }
                    home => {
                        home.into_iter().for_each(|group| group.needs_rewrite = true);
                        gains[entry.partition as usize] += 1;
                        if self.carries { entry.fate } else { INSERT }
                    }
                };
            }
        }
        Ok(fates)
    }

    fn scope(&self, partition: u32) -> u32 {
        if self.is_global { 0 } else { partition }
    }

    /// The filter is asked only where that is less work than reading the file's keys.
    fn may_hold_a_key(&self, group: &Group) -> Result<bool> {
        let Some(base) = group.slice.base.as_ref().filter(|_| group.slice.logs.is_empty()) else { return Ok(true) };
        let footer = Footer::of(base)?;
        let filter = (self.keys.count(0) <= footer.rows()).then(|| Filter::of(|key| footer.get(key)));
        let Some(mut filter) = filter.flatten() else { return Ok(footer.rows() > 0) };
        for keys in self.keys.read(0) {
            let keys = keys?;
            let (texts, partitions) = (keys.column(0).as_string::<i32>(), keys.column(1).as_primitive::<UInt32Type>());
            let is_in_scope = |row: &usize| self.is_global || group.partition == Some(partitions.value(*row) as usize);
            if (0..keys.num_rows()).filter(is_in_scope).any(|row| filter.may_hold(texts.value(row))) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Of rows with one key, that with the largest ordering value counts, and among those the last.
    fn gather(&self, orders: &Orders, expected: usize, is_own: impl Fn(Identity) -> bool) -> Result<Pass> {
        let (table, entries) = (HashTable::with_capacity(expected), Vec::with_capacity(expected + expected / 64));
        let (mut pass, mut first) = (Pass { table, entries, orders: Vec::new() }, 0);
        for keys in self.keys.read(0) {
            let keys = self.cx.unless_stopped(keys)?;
            let (texts, partitions) = (keys.column(0).as_string::<i32>(), keys.column(1).as_primitive::<UInt32Type>());
            let (deletes, order) = (keys.column(2).as_boolean(), orders.of(&keys.columns()[3..])?);
            for (row, is_delete) in deletes.iter().enumerate() {
                let (partition, is_delete) = (partitions.value(row), is_delete == Some(true));
                let identity = Identity::of(texts.value(row), self.scope(partition));
                if !is_own(identity) {
                    continue;
                }
                let known = pass.find(identity);
                if known.is_some_and(|known| order.at(row) < &pass.orders[pass.entries[known].order.clone()]) {
                    continue;
                }
                let (start, Pass { table, entries, orders }) = (pass.orders.len(), &mut pass);
                orders.extend_from_slice(order.at(row));
                let (row, order) = ((first + row) as u32, start..orders.len());
                let entry = Entry { identity, row, partition, order, fate: INSERT, is_delete, has_lost: false };
                match known {
                    Some(known) => entries[known] = entry,
                    None => {
                        table.insert_unique(identity.0[0], entries.len() as u32, |index| {
                            entries[*index as usize].identity.0[0]
                        });
                        entries.push(entry);
                    }
                }
            }
            first += keys.num_rows();
        }
        Ok(pass)
    }

    fn scan(
        &self,
        groups: &mut [Group],
        number: usize,
        wanted: &SchemaRef,
        orders: &Orders,
        pass: &mut Pass,
    ) -> Result<()> {
        let group = &mut groups[number];
        let (merged, count) = group.merged(self.table, self.is_committed)?;
        let (pieces, count, has_deletes) = (merged.pieces(wanted)?, *count, merged.has_deletes);
        // A deleted key that came back in another group would then be found in two by Spark's index.
        group.needs_rewrite |= has_deletes;
        group.superseded.resize(count);
        let (scope, mut first) = (self.scope(group.partition.unwrap_or(0) as u32), 0);
        for stored in read::in_order(pieces, self.cx.busy_nanos.clone()) {
            let stored = self.cx.unless_stopped(stored)?;
            let (keys, order) = (stored.column(0).as_string::<i32>(), orders.of(&stored.columns()[1..])?);
            let identities: Vec<_> = keys.iter().map(|key| Identity::of(key.unwrap_or_default(), scope)).collect();
            for (row, identity) in identities.into_iter().enumerate() {
                let Some(entry) = pass.find(identity).map(|index| &mut pass.entries[index]) else { continue };
                if &pass.orders[entry.order.clone()] < order.at(row) {
                    entry.has_lost = true;
                    continue;
                }
                group.superseded.set_bit(first + row, true);
                // An append may have left a key there twice. One row takes the place of all.
                if entry.fate == INSERT {
                    entry.fate = number as u32;
                } else {
                    group.needs_rewrite = true;
                }
            }
            first += stored.num_rows();
        }
        Ok(())
    }
}
