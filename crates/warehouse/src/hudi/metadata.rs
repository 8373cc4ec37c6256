//! What a commit says of itself.

use std::collections::BTreeMap;

use samovar_model::Result;
use samovar_storage::Place;
use serde::{Deserialize, Serialize};

use super::{avro, broken, bytes_in};

/// In the extra metadata of our own instants. They are pending only under the table's lock, so whoever holds that knows
/// that any it finds have failed.
pub const WRITER: &str = "samovar.writer";

/// Hudi's own streamer keeps its Kafka offsets under these, the newer first.
pub const STREAMER_CHECKPOINTS: [&str; 2] = ["streamer.checkpoint.key.v2", "deltastreamer.checkpoint.key"];

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Commit {
    pub partition_to_write_stats: Option<BTreeMap<String, Vec<WriteStat>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition_to_replace_file_ids: Option<BTreeMap<String, Vec<String>>>,
    pub compacted: Option<bool>,
    pub extra_metadata: Option<BTreeMap<String, Option<String>>>,
    pub operation_type: Option<String>,
}

/// One file of a commit.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct WriteStat {
    pub file_id: Option<String>,
    /// From the table's folder.
    pub path: Option<String>,
    pub partition_path: Option<String>,
    /// The instant of the base file before, or the word `null`.
    pub prev_commit: Option<String>,
    pub num_writes: Option<u64>,
    pub num_inserts: Option<u64>,
    pub num_update_writes: Option<u64>,
    pub num_deletes: Option<u64>,
    pub total_write_bytes: Option<u64>,
    pub file_size_in_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log_version: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log_files: Option<Vec<String>>,
}

impl WriteStat {
    pub fn path(&self) -> &str {
        self.path.as_deref().unwrap_or_default()
    }

    pub fn is_of_log(&self) -> bool {
        self.path().rsplit('/').next().is_some_and(|name| name.starts_with('.'))
    }
}

impl Commit {
    pub fn read(file: &Place) -> Result<Self> {
        let bytes = bytes_in(file)?;
        let read = match bytes.first() {
            None => return Ok(Self::default()),
            Some(b'O') => serde_json::from_value(avro::read(&bytes, file)?.1),
            Some(_) => serde_json::from_slice(&bytes),
        };
        read.map_err(|cause| broken(file, cause))
    }

    pub fn extra(&self, key: &str) -> Option<&String> {
        self.extra_metadata.as_ref()?.get(key)?.as_ref()
    }

    pub fn extras(&self) -> impl Iterator<Item = (&String, &String)> {
        self.extra_metadata.iter().flatten().filter_map(|(key, value)| Some((key, value.as_ref()?)))
    }

    pub fn files(&self) -> impl Iterator<Item = (&String, &WriteStat)> {
        let partitions = self.partition_to_write_stats.iter().flatten();
        partitions.flat_map(|(partition, files)| files.iter().map(move |file| (partition, file)))
    }

    pub fn replaced(&self) -> impl Iterator<Item = (&String, &String)> {
        let partitions = self.partition_to_replace_file_ids.iter().flatten();
        partitions.flat_map(|(partition, ids)| ids.iter().map(move |id| (partition, id)))
    }

    /// Those that it changed.
    pub fn partitions(&self) -> impl Iterator<Item = &String> {
        let written = self.partition_to_write_stats.iter().flat_map(BTreeMap::keys);
        written.chain(self.partition_to_replace_file_ids.iter().flat_map(BTreeMap::keys))
    }
}
