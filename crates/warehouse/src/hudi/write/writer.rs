//! Spools a load's rows, and stages its instants: its own, and a compaction if that makes one due.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BooleanArray, RecordBatch, UInt32Array};
use indexmap::IndexSet;
use samovar_files::parquet::ParquetOptions;
use samovar_model::{Problem, Result};
use samovar_step::codes::arrow as failed;
use samovar_step::sink::{Deed, WriteContext};
use samovar_step::target::Part;
use serde_json::json;

use super::commit::{Basis, HudiCommit, Write};
use super::files::Files;
use super::index::{Group, INSERT, Index};
use super::spool::Spool;
use super::stage::{self, Stage};
use super::{Loading, Operation, rollback};
use crate::codes;
use crate::hudi::metadata::{Commit, WriteStat};
use crate::hudi::slices::{Slice, View};
use crate::hudi::timeline::{COMMIT, COMPACTION, DELTA, REPLACE};
use crate::hudi::{self, Hudi, IS_DELETED};
use crate::write::Target;

/// A first guess at how a row shrinks in a file.
const PACKING: f64 = 0.4;

/// What a row's sequence number and its share of the bloom filter add.
const META_BYTES: f64 = 12.0;

pub struct HudiWriter {
    table: Hudi,
    loading: Loading,
    operation: Operation,
    parquet: ParquetOptions,
    cx: WriteContext,
    partitions: IndexSet<String>,
    /// A bin for each partition.
    rows: Spool,
    /// Of an update, what [`Index`] reads.
    keys: Spool,
}

fn batch(columns: impl Iterator<Item = ArrayRef>) -> Result<RecordBatch> {
    RecordBatch::try_from_iter_with_nullable(columns.map(|column| ("", column, true))).map_err(failed)
}

impl HudiWriter {
    /// The `fixed` partition is written even by no rows.
    pub fn new(
        table: &Hudi,
        loading: &Loading,
        parquet: ParquetOptions,
        fixed: Option<Vec<ArrayRef>>,
        cx: WriteContext,
    ) -> Result<Self> {
        Ok(Self {
            partitions: fixed.map(|values| table.paths().of(&values)).into_iter().collect::<Result<_>>()?,
            table: table.clone(),
            operation: loading.operation_in(cx.part),
            loading: loading.clone(),
            parquet,
            rows: Spool::new(&cx),
            keys: Spool::new(&cx),
            cx,
        })
    }

    /// As [`Hudi::arrange`] gives them.
    pub fn write(&mut self, rows: RecordBatch) -> Result<()> {
        let Some((paths, columns)) = rows.columns().split_last() else { return Ok(()) };
        let mut seen = hashbrown::HashMap::new();
        let mut number = |path: &str| self.partitions.insert_full(path.to_owned()).0 as u32;
        let bins =
            paths.as_string::<i32>().iter().flatten().map(|path| *seen.entry(path).or_insert_with(|| number(path)));
        let (bins, mut columns) = (UInt32Array::from_iter_values(bins), columns.to_vec());
        if self.operation == Operation::Upsert {
            let (first, end) = (self.keys.count(0), self.keys.count(0) + rows.num_rows());
            if end > INSERT as usize {
                return Err(Problem::new(codes::UPDATE_TOO_LARGE).arg("limit", INSERT).into());
            }
            let deletes = rows.column_by_name(IS_DELETED).filter(|marks| marks.as_boolean_opt().is_some()).cloned();
            let deletes = deletes.unwrap_or_else(|| Arc::new(BooleanArray::new_null(rows.num_rows())));
            let ordering =
                self.table.places(self.table.config.ordering())?.into_iter().map(|place| columns[place].clone());
            let keys =
                [columns[columns.len() - 1].clone(), Arc::new(bins.clone()), deletes].into_iter().chain(ordering);
            self.keys.push(batch(keys)?, std::iter::repeat_n(0, rows.num_rows()))?;
            columns.push(Arc::new(UInt32Array::from_iter_values(first as u32..end as u32)));
        }
        self.rows.push(batch(columns.into_iter())?, bins.values().iter().copied())
    }

    pub fn prepare(mut self, target: Target) -> Result<Arc<dyn Deed>> {
        self.rows.close().and_then(|()| self.keys.close())?;
        self.cx.turns.wait(&self.table.folder.identity().to_string_lossy())?;
        let stored = Hudi::stored(&self.table.folder, self.table.properties.clone())?;
        let table = stored.as_ref().unwrap_or(&self.table);
        table.refuse_to_write()?;
        if table.shape() != self.table.shape() {
            return Err(target.changed());
        }
        let (view, options, is_upsert) = (View::of(table)?, &self.loading.options, self.operation == Operation::Upsert);
        rollback::failed_writes(&view, options, &[])?;
        let (zone, is_global) =
            (table.timeline_zone(self.loading.zone), is_upsert && options.index != hudi::Index::Bloom);
        let (time, completed) = (view.timeline.next_time("", zone), view.timeline.completed());
        let is_committed = |other: &str| other == time || completed(other);

        let reads = self.operation != Operation::BulkInsert || target.replacing.is_some();
        let mut read = Vec::from_iter(self.partitions.iter().filter(|_| reads).cloned());
        let mut slices = view.slices(&if is_global { view.partitions(&|_| true)? } else { read.clone() })?;
        // The groups of a load's earlier epochs are known by their ids.
        let group_prefix =
            if let Part::Epoch { copy, .. } = self.cx.part { format!("{copy:08x}") } else { String::new() };
        let is_replaced = |slice: &mut Slice| {
            target.replacing.is_some() && (group_prefix.is_empty() || !slice.group.starts_with(&group_prefix))
        };
        let replaced: Vec<_> = slices.extract_if(.., is_replaced).collect();
        let mut groups: Vec<_> = slices.into_iter().map(|slice| Group::new(slice, &self.partitions)).collect();

        let mut gains =
            Vec::from_iter((0..self.partitions.len()).map(|bin| if is_upsert { 0 } else { self.rows.count(bin) }));
        let (keys, carries) =
            (std::mem::replace(&mut self.keys, Spool::new(&self.cx)), !self.loading.unmapped.is_empty());
        let index = Index { table, keys: &keys, is_global, carries, is_committed: &is_committed, cx: &self.cx };
        let fates = is_upsert.then(|| index.judge(&mut groups, &mut gains).map(Arc::new)).transpose()?;
        drop(keys);

        let files = Files {
            table: table.clone(),
            time: time.clone(),
            cx: self.cx.clone(),
            options: self.parquet,
            bloom_error_rate: options.bloom_error_rate,
            finisher: Arc::default(),
            count: 0,
        };
        let known = view.timeline.newest(|commit| commit.files().find_map(|(_, file)| stage::row_bytes(file)))?;
        let guess =
            META_BYTES + PACKING * self.rows.bytes as f64 / self.rows.counts.iter().sum::<usize>().max(1) as f64;
        let mut stage = Stage {
            files,
            options,
            groups,
            fills_small_files: self.operation != Operation::BulkInsert,
            group_prefix,
            unmapped: &self.loading.unmapped,
            is_committed: &is_committed,
            row_bytes: known.unwrap_or(guess),
            written: Vec::new(),
        };
        stage.load(&self.rows, &self.partitions, &gains, fates)?;
        let durable =
            |stage: &Stage| stage.files.finisher.lock().wait().map_err(|cause| table.folder.cannot_write(cause));
        durable(&stage)?;
        let written = std::mem::take(&mut stage.written);
        let mut writes = vec![self.own_write(&time, &written, target.replacing.as_ref().map(|_| replaced.as_slice()))];

        let due = self.due_for_compaction(&view, &written, &replaced)?;
        if !due.is_empty() {
            let operations = due.iter().map(compaction_of).collect();
            read.extend(due.iter().map(|slice| slice.partition.clone()));
            stage.groups = due.into_iter().map(|slice| Group::new(slice, &self.partitions)).collect();
            stage.files.time = view.timeline.next_time(&time, zone);
            stage.compact()?;
            durable(&stage)?;
            let commit = Commit { compacted: Some(true), ..commit_of(&stage.written, "COMPACT") };
            writes.push(Write { time: stage.files.time.clone(), action: COMPACTION.into(), commit, operations });
        }
        self.cx.staging.sync().map_err(|cause| table.folder.cannot_write(cause))?;
        let seen = view.timeline.commits().map(|instant| instant.time.clone()).collect();
        let basis = Basis { shape: table.shape(), seen, read: (!is_global).then(|| read.into_iter().collect()) };
        Ok(Arc::new(HudiCommit { target, basis, options: options.clone(), zone: zone.name().to_owned(), writes }))
    }

    fn own_write(&self, time: &str, written: &[(Slice, WriteStat)], replaced: Option<&[Slice]>) -> Write {
        let usual = if self.table.is_merge_on_read() { DELTA } else { COMMIT };
        let (action, operation) = match (self.operation, replaced) {
            (_, Some(_)) => (REPLACE, "INSERT_OVERWRITE"),
            (Operation::Insert, _) => (usual, "INSERT"),
            (Operation::BulkInsert, _) => (usual, "BULK_INSERT"),
            (Operation::Upsert, _) => (usual, "UPSERT"),
        };
        let mut commit = commit_of(written, operation);
        if let Some(replaced) = replaced {
            let ids = commit.partition_to_replace_file_ids.insert(BTreeMap::new());
            replaced.iter().for_each(|slice| ids.entry(slice.partition.clone()).or_default().push(slice.group.clone()));
        }
        Write { time: time.to_owned(), action: action.into(), commit, operations: Vec::new() }
    }

    /// The groups that have logs, as they will be after this load, once the oldest of those has waited long enough.
    fn due_for_compaction(
        &self,
        view: &View,
        written: &[(Slice, WriteStat)],
        replaced: &[Slice],
    ) -> Result<Vec<Slice>> {
        let options = &self.loading.options;
        if !self.table.is_merge_on_read() || !options.compacts {
            return Ok(Vec::new());
        }
        let (mut partitions, mut waited) = (BTreeSet::new(), 1);
        for (age, instant) in view.timeline.commits().rev().take_while(|instant| instant.action != COMMIT).enumerate() {
            for (partition, _) in instant.commit()?.files().filter(|(_, file)| file.is_of_log()) {
                waited = age + 2;
                partitions.insert(partition.clone());
            }
        }
        if waited < options.compaction_commits {
            return Ok(Vec::new());
        }
        let key = |slice: &Slice| (slice.partition.clone(), slice.group.clone());
        let slices =
            view.slices(&Vec::from_iter(partitions))?.into_iter().chain(written.iter().map(|(slice, _)| slice.clone()));
        let mut slices: HashMap<_, _> = slices.map(|slice| (key(&slice), slice)).collect();
        replaced.iter().for_each(|slice| drop(slices.remove(&key(slice))));
        Ok(slices.into_values().filter(|slice| !slice.logs.is_empty()).collect())
    }
}

fn commit_of(written: &[(Slice, WriteStat)], operation: &str) -> Commit {
    let mut stats = BTreeMap::<_, Vec<_>>::new();
    written.iter().for_each(|(slice, stat)| stats.entry(slice.partition.clone()).or_default().push(stat.clone()));
    Commit {
        partition_to_write_stats: Some(stats),
        compacted: Some(false),
        operation_type: Some(operation.into()),
        ..Commit::default()
    }
}

fn compaction_of(slice: &Slice) -> serde_json::Value {
    json!({
        "baseInstantTime": slice.time(),
        "deltaFilePaths": Vec::from_iter(slice.logs.iter().map(|log| log.place.name())),
        "dataFilePath": slice.base.as_ref().map(|base| base.place.name()),
        "fileId": slice.group,
        "partitionPath": slice.partition,
        "metrics": {},
    })
}
