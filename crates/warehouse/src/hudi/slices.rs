//! The files of a table, by partition and by file group.

use std::collections::{BTreeMap, HashSet};

use samovar_model::Result;
use samovar_storage::Place;

use super::timeline::{REPLACE, Timeline};
use super::{Hudi, list};
use crate::write::each;

/// Marks a folder as a partition.
pub const PARTITION_FILE: &str = ".hoodie_partition_metadata";

#[derive(Clone)]
pub struct DataFile {
    pub place: Place,
    pub bytes: u64,
    pub group: String,
    /// The instant in its name. For a log of version 6, that of its base file.
    pub time: String,
    /// A log's number.
    pub log: Option<u32>,
}

impl DataFile {
    pub fn of(place: Place, bytes: u64) -> Option<Self> {
        let name = place.name();
        let (group, time, log) = match name.strip_prefix('.') {
            Some(hidden) if !name.ends_with(".crc") && !name.ends_with(".cdc") => {
                let ((group, time), number) =
                    hidden.split_once(".log.").and_then(|(stem, rest)| Some((stem.rsplit_once('_')?, rest)))?;
                (group, time, Some(number.split('_').next()?.parse().ok()?))
            }
            Some(_) => return None,
            None => {
                let (rest, time) = name.strip_suffix(".parquet")?.rsplit_once('_')?;
                (rest.rsplit_once('_')?.0, time, None)
            }
        };
        Some(Self { group: group.to_owned(), time: time.to_owned(), log, place, bytes })
    }
}

/// The present state of a file group.
#[derive(Clone)]
pub struct Slice {
    pub partition: String,
    pub group: String,
    pub base: Option<DataFile>,
    /// In the order that they were written. They may hold blocks that were never committed.
    pub logs: Vec<DataFile>,
}

impl Slice {
    pub fn bytes(&self) -> u64 {
        self.base.iter().chain(&self.logs).map(|file| file.bytes).sum()
    }

    /// The instant that a new log is named after.
    pub fn time(&self) -> &str {
        self.base.as_ref().or(self.logs.first()).map_or("", |file| &file.time)
    }
}

/// A table at one moment.
pub struct View {
    pub table: Hudi,
    pub timeline: Timeline,
    /// The partition and the id of each group that an overwrite has removed.
    replaced: HashSet<(String, String)>,
}

impl View {
    pub fn of(table: &Hudi) -> Result<Self> {
        let (timeline, mut replaced) = (Timeline::read(&table.folder, &table.config)?, HashSet::new());
        for instant in timeline.commits().filter(|instant| instant.action == REPLACE) {
            replaced.extend(instant.commit()?.replaced().map(|(partition, id)| (partition.clone(), id.clone())));
        }
        Ok(Self { table: table.clone(), timeline, replaced })
    }

    /// Every partition whose path passes `is_wanted`, which is also asked about the folders above one.
    pub fn partitions(&self, is_wanted: &dyn Fn(&str) -> bool) -> Result<Vec<String>> {
        let (mut level, mut found, folder) = (vec![String::new()], Vec::new(), &self.table.folder);
        if self.table.config.partitions().is_empty() {
            return Ok(level);
        }
        while !level.is_empty() {
            let listed = each(0..level.len(), |index| list(&folder.join(&level[index])))?;
            for (path, entries) in std::mem::take(&mut level).into_iter().zip(listed) {
                if !path.is_empty() && entries.iter().any(|entry| entry.place.name().starts_with(PARTITION_FILE)) {
                    found.push(path);
                    continue;
                }
                let names = entries.iter().filter(|entry| entry.stat.is_folder).map(|entry| entry.place.name());
                let names = names.filter(|name| name != ".hoodie" && !name.starts_with(".samovar-"));
                let paths = names.map(|name| if path.is_empty() { name } else { format!("{path}/{name}") });
                level.extend(paths.filter(|path| is_wanted(path)));
            }
        }
        Ok(found)
    }

    /// All the data files of each of the partitions, committed or not.
    pub fn files(&self, partitions: &[String]) -> Result<Vec<Vec<DataFile>>> {
        let folder = &self.table.folder;
        each(0..partitions.len(), |index| {
            let entries = list(&folder.join(&partitions[index]))?.into_iter().filter(|entry| !entry.stat.is_folder);
            Ok(entries.filter_map(|entry| DataFile::of(entry.place, entry.stat.bytes)).collect())
        })
    }

    pub fn slices(&self, partitions: &[String]) -> Result<Vec<Slice>> {
        let mut slices = Vec::new();
        for (partition, files) in partitions.iter().zip(self.files(partitions)?) {
            let mut groups = BTreeMap::<_, Vec<_>>::new();
            files.into_iter().for_each(|file| groups.entry(file.group.clone()).or_default().push(file));
            groups.retain(|group, _| !self.replaced.contains(&(partition.clone(), group.clone())));
            slices.extend(groups.into_iter().filter_map(|(group, files)| self.slice(partition, group, files)));
        }
        Ok(slices)
    }

    fn slice(&self, partition: &str, group: String, files: Vec<DataFile>) -> Option<Slice> {
        let (mut logs, mut bases): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| file.log.is_some());
        bases.retain(|file| self.timeline.completion(&file.time).is_some());
        let base = bases.into_iter().max_by(|one, other| one.time.cmp(&other.time));
        // From version 8 on a log is named after its own commit, and belongs to the base file before that completed.
        let when = |log: &DataFile| match self.table.config.version() {
            ..8 => Some(log.time.clone()),
            _ => self.timeline.completion(&log.time).map(str::to_owned),
        };
        logs.retain(|log| when(log).is_some_and(|when| base.as_ref().is_none_or(|base| when >= base.time)));
        logs.sort_by_cached_key(|log| (when(log), log.log));
        (base.is_some() || !logs.is_empty()).then(|| Slice { partition: partition.to_owned(), group, base, logs })
    }
}
