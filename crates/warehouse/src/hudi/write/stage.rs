//! Puts a load's rows into file groups: updates where their keys are, and new rows into small files or new ones.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BooleanArray, RecordBatch};
use arrow::buffer::BooleanBuffer;
use arrow::compute::{filter_record_batch, interleave};
use arrow::datatypes::{SchemaRef, UInt32Type};
use hashbrown::HashMap;
use indexmap::IndexSet;
use samovar_model::{Problem, Result};
use samovar_step::codes::arrow as failed;

use super::files::{Files, NewFile};
use super::index::{Group, INSERT};
use super::spool::{NOWHERE, Spool};
use crate::hudi::Options;
use crate::hudi::metadata::WriteStat;
use crate::hudi::read::{self, Identity};
use crate::hudi::slices::Slice;

/// Merge-on-read spares a group that has updates from being rewritten for new rows, until a partition has so many small ones.
const SMALL_GROUPS: usize = 3;

/// A file with fewer rows is mostly footer, and says little of the size of a row.
const TELLING_ROWS: u64 = 2000;

type Batches = Box<dyn Iterator<Item = Result<RecordBatch>>>;

/// The rows that a partition gains, dealt out to its files.
struct Gains {
    batches: Batches,
    rest: Option<RecordBatch>,
    left: usize,
}

impl Gains {
    fn deal(&mut self, mut count: usize, file: &mut NewFile, files: &Files) -> Result<()> {
        self.left -= count;
        while count > 0 {
            let rows = self.rest.take().map(Ok).or_else(|| self.batches.next());
            let rows = files.cx.unless_stopped(rows.ok_or_else(|| Problem::internal("a spool lost rows"))?)?;
            let taken = count.min(rows.num_rows());
            file.add(&rows.slice(0, taken))?;
            self.rest = (taken < rows.num_rows()).then(|| rows.slice(taken, rows.num_rows() - taken));
            count -= taken;
        }
        Ok(())
    }
}

pub struct Stage<'a> {
    pub files: Files,
    pub options: &'a Options,
    pub groups: Vec<Group>,
    pub fills_small_files: bool,
    /// Starts the id of each new group.
    pub group_prefix: String,
    pub unmapped: &'a [usize],
    pub is_committed: &'a dyn Fn(&str) -> bool,
    /// Of a row in a file, as far as is known.
    pub row_bytes: f64,
    /// Each group that was written, as it will be.
    pub written: Vec<(Slice, WriteStat)>,
}

impl Stage<'_> {
    /// `rows` has a bin for each of the `partitions`. With `fates`, its last column numbers the rows.
    pub fn load(
        &mut self,
        rows: &Spool,
        partitions: &IndexSet<String>,
        gains: &[usize],
        fates: Option<Arc<Vec<u32>>>,
    ) -> Result<()> {
        // A bin for each group and each partition that its keys go to.
        let (mut known, mut bins) = (Spool::new(&self.files.cx), IndexSet::<_, foldhash::fast::RandomState>::default());
        if let Some(fates) = fates.as_ref().filter(|fates| fates.iter().any(|fate| *fate < INSERT)) {
            for partition in 0..partitions.len() {
                for rows in rows.read(partition) {
                    let rows = self.files.cx.unless_stopped(rows)?;
                    let bin = |fate| {
                        if fate < INSERT { bins.insert_full((fate as usize, partition)).0 as u32 } else { NOWHERE }
                    };
                    known.push(rows.clone(), fates_of(&rows, fates).map(bin))?;
                }
            }
        }
        known.close()?;
        let mut by_partition = BTreeMap::<_, Vec<_>>::new();
        self.groups
            .iter()
            .enumerate()
            .for_each(|(number, group)| by_partition.entry(group.partition).or_default().push(number));
        let mut arrivals = vec![Vec::new(); partitions.len()];
        for (bin, (group, partition)) in bins.iter().enumerate() {
            arrivals[*partition].extend((self.groups[*group].partition != Some(*partition)).then_some((bin, *group)));
        }
        for (partition, path) in partitions.iter().enumerate() {
            let fates = fates.clone();
            let new = rows.read(partition).map(move |rows| match (rows?, &fates) {
                (rows, Some(fates)) => {
                    let is_new = BooleanBuffer::from_iter(fates_of(&rows, fates).map(|fate| fate == INSERT));
                    filter_record_batch(&rows, &is_new.into()).map_err(failed)
                }
                (rows, None) => Ok(rows),
            });
            let moved = arrivals[partition].iter().map(|(bin, group)| self.completed(*group, known.read(*bin)));
            let moved = moved.collect::<Result<Vec<_>>>()?.into_iter().flatten();
            let mut gains = Gains { batches: Box::new(new.chain(moved)), rest: None, left: gains[partition] };
            let own = by_partition.remove(&Some(partition)).unwrap_or_default();
            let takers = self.takers(&own);
            for number in takers.iter().chain(own.iter().filter(|number| !takers.contains(number))) {
                let updates =
                    bins.get_index_of(&(*number, partition)).map(|bin| self.completed(*number, known.read(bin)));
                self.change(*number, updates.transpose()?, Some(&mut gains).filter(|_| takers.contains(number)))?;
            }
            while gains.left > 0 {
                let id = uuid::Uuid::new_v4().to_string();
                let group = format!("{}{}-0", self.group_prefix, &id[self.group_prefix.len()..]);
                let count = gains.left.min(self.room(0).max(1));
                let mut file =
                    self.files.base(&Slice { partition: path.clone(), group, base: None, logs: Vec::new() }, count)?;
                gains.deal(count, &mut file, &self.files)?;
                self.finish(file, [count, 0, 0])?;
            }
        }
        by_partition.into_values().flatten().try_for_each(|number| self.change(number, None, None))
    }

    /// Those of a partition's groups that take new rows, the smallest first.
    fn takers(&self, numbers: &[usize]) -> Vec<usize> {
        let limit =
            if self.fills_small_files { self.options.small_file_bytes.min(self.options.file_bytes / 6 * 5) } else { 0 };
        let mut small: Vec<_> =
            numbers.iter().copied().filter(|number| self.groups[*number].slice.bytes() < limit).collect();
        small.sort_by_key(|number| self.groups[*number].slice.bytes());
        if self.files.table.is_merge_on_read() && small.len() < SMALL_GROUPS {
            small.retain(|number| {
                let group = &self.groups[*number];
                group.needs_rewrite || (group.updates == 0 && group.slice.logs.is_empty())
            });
        }
        small
    }

    /// How many rows fit a file that has so many `bytes`.
    fn room(&self, bytes: u64) -> usize {
        (self.options.file_bytes.saturating_sub(bytes) as f64 / self.row_bytes.max(1.0)) as usize
    }

    fn finish(&mut self, file: NewFile, counts: [usize; 3]) -> Result<()> {
        let (slice, stat) = file.finish(counts)?;
        self.row_bytes = row_bytes(&stat).unwrap_or(self.row_bytes);
        self.written.push((slice, stat));
        Ok(())
    }

    fn change(&mut self, number: usize, updates: Option<Batches>, gains: Option<&mut Gains>) -> Result<()> {
        let group = &self.groups[number];
        let inserts = gains.as_ref().map_or(0, |gains| gains.left.min(self.room(group.slice.bytes())));
        if inserts == 0 && !group.is_changed() {
            return Ok(());
        }
        let (slice, updated) = (group.slice.clone(), group.updates);
        let gone = group.superseded.finish_cloned().count_set_bits();
        let mut file = if self.files.table.is_merge_on_read() && inserts == 0 && !group.needs_rewrite {
            self.files.log(&slice)?
        } else {
            let (count, kept) = self.stored(number, &self.files.stored_columns(), false)?;
            let mut file = self.files.base(&slice, count - gone + updated + inserts)?;
            kept.into_iter().try_for_each(|rows| file.keep(self.files.cx.unless_stopped(rows)?.columns()))?;
            file
        };
        updates.into_iter().flatten().try_for_each(|rows| file.add(&rows?))?;
        gains.map_or(Ok(()), |gains| gains.deal(inserts, &mut file, &self.files))?;
        self.finish(file, [inserts, updated, gone - updated])
    }

    /// Rewrites every group as one base file.
    pub fn compact(&mut self) -> Result<()> {
        self.groups.iter_mut().for_each(|group| group.needs_rewrite = true);
        (0..self.groups.len()).try_for_each(|number| self.change(number, None, None))
    }

    /// How many live rows a group has, and those of them that give way, or else the others.
    fn stored(&mut self, number: usize, wanted: &SchemaRef, are_superseded: bool) -> Result<(usize, Batches)> {
        let group = &mut self.groups[number];
        let (merged, count) = group.merged(&self.files.table, self.is_committed)?;
        let (pieces, count, mut start) = (merged.pieces(wanted)?, *count, 0);
        group.superseded.resize(count);
        let marks = group.superseded.finish_cloned();
        let marks = BooleanArray::from(if are_superseded { marks } else { !&marks });
        let batches = read::in_order(pieces, self.files.cx.busy_nanos.clone()).map(move |rows| {
            let rows = rows?;
            start += rows.num_rows();
            filter_record_batch(&rows, &marks.slice(start - rows.num_rows(), rows.num_rows())).map_err(failed)
        });
        Ok((count, Box::new(batches)))
    }

    /// `rows` replace some of a group's, and take from those the columns that no field fills.
    fn completed(
        &mut self,
        number: usize,
        rows: impl Iterator<Item = Result<RecordBatch>> + 'static,
    ) -> Result<Batches> {
        if self.unmapped.is_empty() {
            return Ok(Box::new(rows));
        }
        let (unmapped, key) = (self.unmapped.to_vec(), self.files.table.fields.len());
        let wanted: Vec<_> = [2].into_iter().chain(unmapped.iter().map(|place| place + 3)).collect();
        let wanted = self.files.stored_columns().project(&wanted).map_err(failed)?.into();
        let (mut unread, mut old, mut places) = (self.stored(number, &wanted, true)?.1, Vec::new(), HashMap::new());
        Ok(Box::new(rows.map(move |rows| {
            for stored in &mut unread {
                let stored = stored?;
                let keys = stored.column(0).as_string::<i32>().iter().flatten();
                places.extend(keys.enumerate().map(|(row, key)| (Identity::of(key, 0), (old.len(), row))));
                old.push(stored);
            }
            let (schema, mut columns, _) = rows?.into_parts();
            let keys = columns[key].as_string::<i32>().iter();
            let picks: Option<Vec<_>> = keys.map(|key| places.get(&Identity::of(key?, 0)).copied()).collect();
            let picks = picks.ok_or_else(|| Problem::internal("an update lost its stored row"))?;
            for (index, place) in unmapped.iter().enumerate() {
                let values: Vec<_> = old.iter().map(|stored| stored.column(index + 1).as_ref()).collect();
                columns[*place] = interleave(&values, &picks).map_err(failed)? as ArrayRef;
            }
            RecordBatch::try_new(schema, columns).map_err(failed)
        })))
    }
}

pub fn row_bytes(file: &WriteStat) -> Option<f64> {
    let rows = file.num_writes.filter(|rows| *rows >= TELLING_ROWS && !file.is_of_log())?;
    Some(file.file_size_in_bytes? as f64 / rows as f64)
}

fn fates_of<'a>(rows: &'a RecordBatch, fates: &'a [u32]) -> impl Iterator<Item = u32> + 'a {
    rows.column(rows.num_columns() - 1).as_primitive::<UInt32Type>().values().iter().map(|row| fates[*row as usize])
}
