//! The commit of a load to an Iceberg table: one snapshot on top of whichever is current under the table's lock. Its id
//! is chosen before, so a second try can tell whether the first succeeded.

use std::collections::{HashMap, HashSet};

use arrow::array::ArrayRef;
use iceberg::spec::{
    DataFile, FormatVersion, MAIN_BRANCH, ManifestContentType, ManifestEntryRef, ManifestFile, ManifestListWriter,
    ManifestWriter, ManifestWriterBuilder, Operation, Snapshot, SnapshotSummaryCollector, Struct, Summary,
    TableMetadata, read_data_files_from_avro,
};
use iceberg::{Error, ErrorKind};
use samovar_model::project::Project;
use samovar_model::{Problems, Result};
use samovar_step::progress::{self, Checkpoints};
use samovar_step::sink::{Deed, DeedContext};
use samovar_storage::Place;
use serde::{Deserialize, Serialize};

use super::{Iceberg, failed, wait};
use crate::catalog::descriptor::{self, METADATA_LOCATION, PARAMETERS};
use crate::catalog::{Catalog, Found};
use crate::write::{self, Replacing, Target};

pub const DESCRIPTIONS: &str = "files.avro";

/// Each total of a snapshot's summary, with what adds to it and what takes from it.
const TOTALS: [[&str; 3]; 3] = [
    ["total-records", "added-records", "deleted-records"],
    ["total-data-files", "added-data-files", "deleted-data-files"],
    ["total-files-size", "added-files-size", "removed-files-size"],
];

/// The files that an overwrite removes.
struct Scope<'a> {
    replacing: &'a Replacing,
    partitions: HashSet<Struct>,
}

impl Iceberg {
    /// Those of the latest snapshot that has any. `None` if there is no snapshot.
    pub fn checkpoints(&self) -> Option<Checkpoints> {
        let line = std::iter::successors(Some(self.metadata.current_snapshot()?), |own| {
            self.metadata.snapshot_by_id(own.parent_snapshot_id()?)
        });
        let mut kept = line.map(|snapshot| {
            let properties = snapshot.summary().additional_properties.iter();
            properties
                .filter_map(|(key, value)| Some((key.strip_prefix(progress::KEY_PREFIX)?.to_owned(), value.clone())))
                .collect()
        });
        Some(kept.find(|kept: &Checkpoints| !kept.is_empty()).unwrap_or_default())
    }

    async fn manifests(&self) -> iceberg::Result<Vec<ManifestFile>> {
        let Some(snapshot) = self.metadata.current_snapshot() else { return Ok(Vec::new()) };
        Ok(self.opened()?.manifest_list_reader(snapshot).load().await?.consume_entries().into_iter().collect())
    }

    /// The live files of a manifest: those that go, and those that stay.
    async fn sift(
        &self,
        manifest: &ManifestFile,
        scope: &Scope<'_>,
    ) -> iceberg::Result<(Vec<ManifestEntryRef>, Vec<ManifestEntryRef>)> {
        // Deletes apply to older rows only, so they can stay.
        if manifest.content != ManifestContentType::Data {
            return Ok(Default::default());
        }
        let mut entries = self.opened()?.manifest_reader().read(manifest).await?.into_parts().0;
        entries.retain(|entry| entry.is_alive());
        let is_whole = self.metadata.default_partition_spec().is_unpartitioned();
        if !is_whole && !entries.is_empty() && manifest.partition_spec_id != self.metadata.default_partition_spec_id() {
            let cause = "some files were partitioned in another way, and may hold rows of the partitions to overwrite; rewrite them first";
            return Err(Error::new(ErrorKind::FeatureUnsupported, cause));
        }
        Ok(entries.into_iter().partition(|entry| {
            (is_whole || scope.partitions.contains(entry.data_file().partition()))
                && scope.replacing.removes(entry.file_path().rsplit('/').next().unwrap_or_default())
        }))
    }

    fn going(&self, scope: &Scope) -> Result<Vec<ManifestEntryRef>> {
        wait(async {
            let mut going = Vec::new();
            for manifest in self.manifests().await? {
                going.extend(self.sift(&manifest, scope).await?.0);
            }
            Ok(going)
        })
    }

    /// For each of the partitions, the files that an overwrite would take out of the table.
    pub fn doomed<'a>(
        &self,
        partitions: impl Iterator<Item = &'a Vec<ArrayRef>>,
        replacing: &Replacing,
        project: &Project,
    ) -> Result<Vec<Vec<String>>> {
        let partitions = partitions.map(|values| self.partition(values)).collect::<Result<Vec<_>>>()?;
        let mut files = HashMap::<_, Vec<_>>::new();
        for entry in self.going(&Scope { replacing, partitions: partitions.iter().cloned().collect() })? {
            let own = if partitions.len() == 1 { &partitions[0] } else { entry.data_file().partition() };
            files.entry(own.clone()).or_default().push(self.files.place(entry.file_path())?.shown(project));
        }
        Ok(partitions.iter().map(|partition| files.remove(partition).unwrap_or_default()).collect())
    }

    fn manifest_writer(&self, snapshot: i64, number: usize, spec: i32) -> iceberg::Result<ManifestWriter> {
        let output = self.files.io().new_output(format!("{}/metadata/{snapshot}-m{number}.avro", self.url()))?;
        let spec = self.metadata.partition_spec_by_id(spec).unwrap_or(self.metadata.default_partition_spec());
        let builder = ManifestWriterBuilder::new(
            output,
            Some(snapshot),
            self.metadata.current_schema().clone(),
            spec.as_ref().clone(),
        );
        Ok(if self.metadata.format_version() == FormatVersion::V1 {
            builder.build_v1()
        } else {
            builder.build_v2_data()
        })
    }

    /// Writes the manifests of the snapshot `id`, and gives the metadata in which it is current.
    async fn with_snapshot(
        &self,
        id: i64,
        added: Vec<DataFile>,
        scope: Option<Scope<'_>>,
        checkpoints: &Checkpoints,
    ) -> iceberg::Result<TableMetadata> {
        let (metadata, mut manifests, mut changes) = (&self.metadata, Vec::new(), SnapshotSummaryCollector::default());
        let (schema, spec, sequence) =
            (metadata.current_schema(), metadata.default_partition_spec(), metadata.next_sequence_number());
        for manifest in self
            .manifests()
            .await?
            .into_iter()
            .filter(|manifest| manifest.has_added_files() || manifest.has_existing_files())
        {
            let (going, staying) =
                if let Some(scope) = &scope { self.sift(&manifest, scope).await? } else { Default::default() };
            if going.is_empty() {
                manifests.push(manifest);
                continue;
            }
            let mut writer = self.manifest_writer(id, manifests.len() + 1, manifest.partition_spec_id)?;
            for entry in going {
                let own = metadata.partition_spec_by_id(manifest.partition_spec_id).unwrap_or(spec);
                changes.remove_file(entry.data_file(), schema.clone(), own.clone());
                writer.add_delete_file(
                    entry.data_file().clone(),
                    entry.sequence_number().unwrap_or(0),
                    entry.file_sequence_number,
                )?;
            }
            for entry in staying {
                let (snapshot, sequence) =
                    (entry.snapshot_id().unwrap_or(manifest.added_snapshot_id), entry.sequence_number().unwrap_or(0));
                writer.add_existing_file(entry.data_file().clone(), snapshot, sequence, entry.file_sequence_number)?;
            }
            manifests.push(writer.write_manifest_file().await?);
        }
        if !added.is_empty() {
            let mut writer = self.manifest_writer(id, 0, spec.spec_id())?;
            for file in added {
                changes.add_file(&file, schema.clone(), spec.clone());
                // Below zero it is that of the snapshot.
                writer.add_file(file, -1)?;
            }
            manifests.insert(0, writer.write_manifest_file().await?);
        }

        let (list, parent) = (format!("{}/metadata/snap-{id}.avro", self.url()), metadata.current_snapshot());
        let (output, parent_id) = (self.files.io().new_output(&list)?.writer().await?, metadata.current_snapshot_id());
        let mut writer = match metadata.format_version() {
            FormatVersion::V1 => ManifestListWriter::v1(output, id, parent_id),
            _ => ManifestListWriter::v2(output, id, parent_id, sequence),
        };
        writer.add_manifests(manifests.into_iter())?;
        writer.close().await?;

        let mut summary = changes.build();
        for [total, added, removed] in TOTALS {
            let number = |all: &HashMap<String, String>, key: &str| all.get(key)?.parse::<u64>().ok();
            let before = parent.map_or(Some(0), |parent| number(&parent.summary().additional_properties, total));
            let now = before.and_then(|before| {
                (before + number(&summary, added).unwrap_or(0)).checked_sub(number(&summary, removed).unwrap_or(0))
            });
            summary.extend(now.map(|now| (total.to_owned(), now.to_string())));
        }
        // Every snapshot repeats them, so that expiring older ones never loses them.
        let checkpoints = self.checkpoints().into_iter().flatten().chain(checkpoints.clone());
        summary.extend(checkpoints.map(|(name, value)| (progress::key(&name), value)));
        let operation = if scope.is_some() { Operation::Overwrite } else { Operation::Append };
        let snapshot =
            Snapshot::builder().with_snapshot_id(id).with_parent_snapshot_id(parent_id).with_sequence_number(sequence);
        let snapshot = snapshot
            .with_timestamp_ms(chrono::Utc::now().timestamp_millis().max(metadata.last_updated_ms()))
            .with_manifest_list(list);
        let snapshot = snapshot
            .with_summary(Summary { operation, additional_properties: summary })
            .with_schema_id(schema.schema_id())
            .build();
        let builder = TableMetadata::clone(metadata).into_builder(self.location.clone()).set_location(self.url());
        Ok(builder.set_branch_snapshot(snapshot, MAIN_BRANCH)?.build()?.metadata)
    }
}

#[derive(Serialize, Deserialize)]
pub struct NewSnapshot {
    target: Target,
    id: i64,
    /// Of the table that the files were written for, unless it had no metadata yet.
    uuid: Option<String>,
    spec: i32,
}

impl NewSnapshot {
    pub(super) fn new(table: &Iceberg, target: Target) -> Self {
        let (id, uuid) = (
            (uuid::Uuid::new_v4().as_u64_pair().0 >> 1) as i64,
            table.location.as_ref().map(|_| table.metadata.uuid().to_string()),
        );
        Self { target, id, uuid, spec: table.metadata.default_partition_spec_id() }
    }

    /// Its columns may have changed, since files name them by id.
    fn fitting<'a>(&self, found: Option<&'a Found>) -> Option<&'a Iceberg> {
        let (found, table) = found.and_then(|found| Some((found, found.iceberg.as_ref()?)))?;
        let is_same = self
            .uuid
            .as_ref()
            .map_or_else(|| found.table.is_like(&self.target.table), |uuid| *uuid == table.metadata.uuid().to_string());
        (is_same && table.metadata.default_partition_spec_id() == self.spec).then_some(table)
    }

    /// The files that have rows, and what they replace. An empty one only stands for its partition.
    fn described(&self, table: &Iceberg, staging: &Place) -> Result<(Vec<DataFile>, Option<Scope<'_>>)> {
        let (file, metadata) = (staging.join(DESCRIPTIONS), &table.metadata);
        let bytes = file.read().map_err(|cause| file.cannot_read(cause))?;
        let files = read_data_files_from_avro(
            &mut &*bytes,
            metadata.current_schema(),
            self.spec,
            metadata.default_partition_type(),
            FormatVersion::V2,
        );
        let mut files = files.map_err(failed)?;
        let partitions = files.iter().map(|file| file.partition().clone()).collect();
        files.retain(|file| file.record_count() > 0);
        Ok((files, self.target.replacing.as_ref().map(|replacing| Scope { replacing, partitions })))
    }
}

#[typetag::serde(name = "iceberg-snapshot")]
impl Deed for NewSnapshot {
    fn claims(&self, project: &Project) -> Vec<Place> {
        self.target.claims(project)
    }

    fn verify(&self, cx: &DeedContext) -> Result<()> {
        let found = Catalog::open(self.target.cluster.as_ref(), cx.project)?.find(&self.target.name)?;
        if found.is_none() && self.target.new.is_some() {
            return Ok(());
        }
        let table = self.fitting(found.as_ref()).ok_or_else(|| self.target.changed())?;
        self.described(table, cx.staging)?
            .1
            .map_or_else(|| wait(table.manifests()).map(drop), |scope| table.going(&scope).map(drop))
    }

    fn apply(&self, cx: &DeedContext) -> Result<Problems> {
        let (mut catalog, found) = self.target.take(cx.project)?;
        let Some(table) = self.fitting(found.as_ref()) else { return Ok(self.target.changed()) };
        if table.metadata.snapshot_by_id(self.id).is_some() {
            return table.write_hint(table.location.as_deref().unwrap_or_default()).map(|()| Problems::default());
        }
        let ((files, scope), data) = (self.described(table, cx.staging)?, table.folder()?.join("data"));
        if files.is_empty() && scope.is_none() && table.location.is_some() && cx.checkpoints.is_empty() {
            return Ok(Problems::default());
        }
        let staged = if files.is_empty() { &[] } else { self.target.staged.as_slice() };
        for start in (0..staged.len()).step_by(crate::partition::BATCH) {
            let publish = |index: usize| {
                Ok((index, self.target.publish(index, &data.join(&staged[index].partition), None, cx.staging)?))
            };
            let moved = write::each(start..staged.len().min(start + crate::partition::BATCH), publish)?;
            if let Some((index, _)) = moved.iter().find(|(_, files)| files.is_none()) {
                return Ok(self.target.lost(*index).into());
            }
            catalog.metastore().map_or(Ok(()), |metastore| metastore.keep_lock())?;
        }
        let location = table.store(&wait(table.with_snapshot(self.id, files, scope, cx.checkpoints))?)?;
        if let Some((metastore, described)) =
            catalog.metastore().zip(found.as_ref().and_then(|found| found.described.as_ref()))
        {
            let mut parameters = descriptor::without_statistics(described, PARAMETERS, None).properties(PARAMETERS);
            parameters.retain(|key, _| {
                !key.starts_with("current-snapshot-")
                    && !["snapshot-count", "numFiles", "totalSize"].contains(&key.as_str())
            });
            let before = parameters.insert(METADATA_LOCATION.to_owned(), location).unwrap_or_default();
            parameters.insert("previous_metadata_location".to_owned(), before.clone());
            // For writers that take no lock.
            let expected = Some((METADATA_LOCATION, before.as_str()));
            metastore.keep_lock()?;
            metastore.alter_table(described.clone().with(PARAMETERS, parameters), expected)?;
        }
        Ok(Problems::default())
    }
}
