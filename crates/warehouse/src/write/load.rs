//! The commit of a load, file by file and under the table's lock: statistics are dropped, the new files moved in, the
//! old ones removed, and the partitions registered. Each step can be done twice.

use samovar_hive::wire::Struct;
use samovar_hive::{Cluster, Engine};
use samovar_model::project::Project;
use samovar_model::{Problem, Problems, Result};
use samovar_step::sink::{Deed, DeedContext};
use samovar_storage::{Entry, Place};
use serde::{Deserialize, Serialize};

use crate::catalog::descriptor::{
    self, LOCATION, PARAMETERS, PARTITION_PARAMETERS, PARTITION_STORAGE, without_statistics,
};
use crate::catalog::{self, Catalog, Found, embedded};
use crate::table::{Table, TableName};
use crate::{codes, partition};

/// A partition's name, what the metastore has of it, and the count and the bytes of its files if they are known.
type Registered<'a> = (&'a str, Option<Struct>, Option<(usize, u64)>);

/// Storage answers slowly, but to many at once.
const THREADS: usize = 8;

/// Which old files go.
#[derive(Clone, Serialize, Deserialize)]
pub struct Replacing {
    /// Only those that integration tasks wrote to this table.
    pub only_of: Option<TableName>,
    /// What the names of the files of a load's earlier epochs hold.
    pub spared: Option<String>,
}

impl Replacing {
    pub fn removes(&self, file: &str) -> bool {
        self.only_of.as_ref().is_none_or(|table| table.has_written(file))
            && !self.spared.as_ref().is_some_and(|mark| file.contains(mark))
    }
}

/// The files of one partition. They wait in the staging folder's subfolder of its number.
#[derive(Serialize, Deserialize)]
pub struct Staged {
    pub partition: String,
    pub files: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Target {
    pub cluster: Option<Cluster>,
    pub name: TableName,
    /// On a cluster.
    pub folder: Option<Place>,
    /// What the files were written for.
    pub table: Table,
    /// Set if the table is to be created.
    pub new: Option<Engine>,
    /// In whose name the table is locked.
    pub holder: String,
    pub staged: Vec<Staged>,
    pub replacing: Option<Replacing>,
}

impl Target {
    pub fn folder(&self, project: &Project) -> Place {
        self.folder.clone().unwrap_or_else(|| embedded::folder(&self.name, project).into())
    }

    pub fn claims(&self, project: &Project) -> Vec<Place> {
        let claim = |Staged { partition, files }: &Staged| {
            let folder = self.folder(project).join(partition);
            files.first().filter(|_| self.replacing.is_none()).map_or(folder.clone(), |file| folder.join(file))
        };
        self.staged.iter().map(claim).collect()
    }

    pub fn changed(&self) -> Problems {
        Problem::new(codes::TABLE_CHANGED).arg("name", &self.name).into()
    }

    /// Locks the table, and creates it if it is new. `None` if it has gone.
    pub fn take<'a>(&self, project: &'a Project) -> Result<(Catalog<'a>, Option<Found>)> {
        let mut catalog = Catalog::open(self.cluster.as_ref(), project)?;
        if let Some(metastore) = catalog.metastore() {
            metastore.lock(&self.name.database, &self.name.table, &self.holder)?;
            self.new.map(|engine| catalog.create(&self.name, &self.table, engine)).transpose()?;
        }
        let found = catalog.find(&self.name)?;
        Ok((catalog, found))
    }

    /// Moves the files of the partition `index` into `folder`, and removes those that are `replaced`. Gives the count and
    /// the bytes of the files there; or `None`, and changes nothing, if another program has removed some of the new ones.
    pub fn publish(
        &self,
        index: usize,
        folder: &Place,
        replaced: Option<&Replacing>,
        staging: &Place,
    ) -> Result<Option<(usize, u64)>> {
        let (files, failed) = (&self.staged[index].files, |cause| folder.cannot_write(cause));
        // Listed first: what another load moves in meanwhile is never removed.
        let (mut there, mut waiting) =
            (catalog::visible(folder)?, catalog::visible(&staging.join(&index.to_string()))?);
        let has = |entries: &[Entry], name: &String| entries.iter().any(|entry| entry.place.name() == *name);
        if !files.iter().all(|name| has(&there, name) || has(&waiting, name)) {
            return Ok(None);
        }
        waiting.retain(|new| !has(&there, &new.place.name()));
        waiting.iter().try_for_each(|new| new.place.rename(&folder.join(&new.place.name()))).map_err(failed)?;
        folder
            .ancestors()
            .take(self.table.partitions.len() + 4)
            .try_for_each(|folder| folder.sync())
            .map_err(failed)?;
        let is_old = |old: &mut Entry| {
            replaced.is_some_and(|replaced| replaced.removes(&old.place.name())) && !files.contains(&old.place.name())
        };
        there
            .extract_if(.., is_old)
            .try_for_each(|old| old.place.remove())
            .and_then(|()| folder.sync())
            .map_err(failed)?;
        Ok(Some((there.len() + waiting.len(), there.iter().chain(&waiting).map(|entry| entry.stat.bytes).sum())))
    }

    pub fn lost(&self, index: usize) -> Problem {
        Problem::new(codes::FILES_LOST)
            .arg("name", format!("{} {}", self.name, self.staged[index].partition).trim_end())
    }
}

/// `work` for each index, several at once.
pub fn each<T: Send>(indices: std::ops::Range<usize>, work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    if indices.len() == 1 {
        return indices.map(work).collect();
    }
    let (indices, work) = (Vec::from_iter(indices), &work);
    std::thread::scope(|scope| {
        let shares = indices.chunks(indices.len().div_ceil(THREADS).max(1));
        let threads: Vec<_> = shares
            .map(|share| scope.spawn(move || share.iter().map(|index| work(*index)).collect::<Result<Vec<_>>>()))
            .collect();
        let shares: Vec<_> = threads
            .into_iter()
            .map(|thread| thread.join().map_err(|_| Problem::internal("a commit's thread was lost"))?)
            .collect();
        Ok(shares.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    })
}

/// A partition that is registered may lie anywhere.
pub fn folder_of(catalog: &Catalog, table: &Place, partition: &str, described: Option<&Struct>) -> Result<Place> {
    described.map_or_else(
        || Ok(table.join(partition)),
        |described| catalog.place(&described.at(PARTITION_STORAGE).text(LOCATION)),
    )
}

#[derive(Serialize, Deserialize)]
pub struct Load(pub Target);

impl Load {
    fn fits(&self, found: &Found, project: &Project) -> bool {
        found.table.is_like(&self.0.table) && found.folder.identity() == self.0.folder(project).identity()
    }

    /// The partitions from `start` on, as far as they are registered.
    fn batch(&self, start: usize, catalog: &mut Catalog) -> Result<Vec<Option<Struct>>> {
        let names: Vec<_> =
            self.0.staged[start..].iter().take(partition::BATCH).map(|staged| staged.partition.clone()).collect();
        partition::described(catalog, &self.0.name, &names)
    }

    /// Drops the statistics of `partitions`, or if the table has none its own. With the `files` that each now has, it also
    /// gives them the table's present columns and format, and adds those that are missing.
    fn register(&self, catalog: &mut Catalog, table: &mut Struct, partitions: Vec<Registered>) -> Result<()> {
        let (TableName { database, table: name }, folder) =
            (&self.0.name, table.at(descriptor::STORAGE).text(LOCATION));
        let Some(metastore) = catalog.metastore() else { return Ok(()) };
        metastore.keep_lock()?;
        let own = partitions.iter().find(|(partition, ..)| partition.is_empty()).and_then(|(.., files)| *files);
        if let altered = without_statistics(table, PARAMETERS, own)
            && altered != *table
        {
            *table = altered;
            metastore.alter_table(table.clone(), None)?;
        }
        let (mut added, mut altered) = (Vec::new(), Vec::new());
        for (partition, described, files) in partitions.into_iter().filter(|(partition, ..)| !partition.is_empty()) {
            match (described, files) {
                (Some(old), None) => {
                    altered.extend(Some(without_statistics(&old, PARTITION_PARAMETERS, None)).filter(|new| *new != old))
                }
                (Some(old), files) => {
                    let storage = descriptor::storage_at(table, &old.at(PARTITION_STORAGE).text(LOCATION));
                    altered.push(without_statistics(
                        &old.with(PARTITION_STORAGE, storage),
                        PARTITION_PARAMETERS,
                        files,
                    ));
                }
                (None, Some(_)) => {
                    let new = descriptor::new_partition(
                        table,
                        partition::values(partition),
                        &format!("{}/{partition}", folder.trim_end_matches('/')),
                    );
                    added.push(without_statistics(&new, PARTITION_PARAMETERS, files));
                }
                (None, None) => {}
            }
        }
        metastore.alter_partitions(database, name, altered)?;
        metastore.add_partitions(database, name, added)
    }
}

#[typetag::serde(name = "hive-load")]
impl Deed for Load {
    fn claims(&self, project: &Project) -> Vec<Place> {
        self.0.claims(project)
    }

    fn verify(&self, cx: &DeedContext) -> Result<()> {
        let (Self(target), mut catalog) = (self, Catalog::open(self.0.cluster.as_ref(), cx.project)?);
        let found = match catalog.find(&target.name)? {
            None if target.new.is_some() => return Ok(()),
            found => found.filter(|found| self.fits(found, cx.project)).ok_or_else(|| target.changed())?,
        };
        let Some(table) = &found.described else { return Ok(()) };
        let keeps_files = target.replacing.as_ref().is_none_or(|replacing| replacing.only_of.is_some());
        for start in (0..target.staged.len()).step_by(partition::BATCH) {
            for (Staged { partition, .. }, described) in
                target.staged[start..].iter().zip(self.batch(start, &mut catalog)?)
            {
                let Some(storage) = described.as_ref().map(|described| described.at(PARTITION_STORAGE)) else {
                    continue;
                };
                // Its old files must still be read right once it has the table's columns.
                let agrees = descriptor::table(table, storage).is_ok_and(|own| {
                    own.format == found.table.format
                        && own.text == found.table.text
                        && found.table.columns.starts_with(&own.columns)
                });
                if !catalog.place(&storage.text(LOCATION))?.shares_store_with(cx.staging) {
                    return Err(Problem::new(codes::PARTITION_ELSEWHERE)
                        .arg("partition", partition)
                        .arg("path", storage.text(LOCATION))
                        .into());
                } else if keeps_files && !agrees {
                    return Err(Problem::new(codes::PARTITION_OF_OTHER_FORMAT).arg("partition", partition).into());
                }
            }
        }
        Ok(())
    }

    fn apply(&self, cx: &DeedContext) -> Result<Problems> {
        let (Self(target), mut lost) = (self, Problems::default());
        let (mut catalog, found) = target.take(cx.project)?;
        let Some(found) = found.filter(|found| self.fits(found, cx.project)) else { return Ok(target.changed()) };
        let mut table = found.described.unwrap_or_default();
        for start in (0..target.staged.len()).step_by(partition::BATCH) {
            let described = self.batch(start, &mut catalog)?;
            let partitions =
                || target.staged[start..].iter().map(|staged| staged.partition.as_str()).zip(described.iter().cloned());
            self.register(
                &mut catalog,
                &mut table,
                partitions().map(|(name, described)| (name, described, None)).collect(),
            )?;
            let folders =
                partitions().map(|(name, described)| folder_of(&catalog, &found.folder, name, described.as_ref()));
            let folders = folders.collect::<Result<Vec<_>>>()?;
            let publish =
                |index: usize| target.publish(index, &folders[index - start], target.replacing.as_ref(), cx.staging);
            let files = each(start..start + folders.len(), publish)?;
            lost.add(Vec::from_iter(
                (start..).zip(&files).filter(|(_, files)| files.is_none()).map(|(index, _)| target.lost(index)),
            ));
            self.register(
                &mut catalog,
                &mut table,
                partitions().zip(files).map(|((name, described), files)| (name, described, files)).collect(),
            )?;
        }
        Ok(lost)
    }
}
