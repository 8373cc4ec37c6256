//! The `hoodie.*` options that a writer heeds.

use samovar_model::{Problem, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Hudi;
use crate::codes;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "HudiIndex")]
pub enum Index {
    /// A key is unique within its partition.
    #[default]
    Bloom,
    /// A key is unique in the table, and moves with its row to another partition.
    GlobalBloom,
    /// Gives the same rows as global-bloom, and by its means. HBase is not used.
    Hbase,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Options {
    pub index: Index,
    pub file_bytes: u64,
    /// A file below this takes new rows.
    pub small_file_bytes: u64,
    pub bloom_error_rate: f64,
    pub compacts: bool,
    /// How many delta commits a log waits for.
    pub compaction_commits: usize,
    pub cleans: bool,
    /// Of how many commits the files stay for their readers.
    pub retained_commits: usize,
    pub archives: bool,
    pub least_commits: usize,
    pub most_commits: usize,
    /// Whether any other program's unfinished write counts as failed, however young.
    pub rolls_back_eagerly: bool,
    /// Whether the one field of a complex key is written without its name, in a table that has no key yet.
    pub has_bare_keys: bool,
}

impl Options {
    /// As the table's own properties set them.
    pub fn of(table: &Hudi) -> Self {
        let mut options = Self {
            index: Index::Bloom,
            file_bytes: 120 << 20,
            small_file_bytes: 100 << 20,
            bloom_error_rate: 1e-6,
            compacts: true,
            compaction_commits: 5,
            cleans: true,
            retained_commits: 10,
            archives: true,
            least_commits: 20,
            most_commits: 30,
            rolls_back_eagerly: false,
            has_bare_keys: false,
        };
        // Another program may have stored a value that means nothing here.
        table.config.0.iter().chain(&table.properties).for_each(|(key, value)| drop(options.set(key, value)));
        options
    }

    /// False if it is not an option, and does not repeat what `table` says either.
    pub fn heed(&mut self, key: &str, value: &str, table: &Hudi) -> Result<bool> {
        let is_of_table = ["hoodie.table.", "hoodie.datasource.write.", "hoodie.compaction.payload"];
        let is_of_table = is_of_table.iter().any(|start| key.starts_with(start)) || !key.starts_with("hoodie.");
        Ok(self.set(key, value)? || (is_of_table && table.config.says(key, value)))
    }

    fn set(&mut self, key: &str, value: &str) -> Result<bool> {
        let bad = |expected: &str| Problem::new(codes::BAD_OPTION).arg("expected", expected).value(value);
        let word = value.trim().to_lowercase();
        let flag = || word.parse::<bool>().map_err(|_| bad("true, false"));
        let count = || word.parse().ok().filter(|count| *count > 0).ok_or_else(|| bad("1, 2, 3…"));
        let size = |least: u64| {
            let size = parse_size::Config::new().with_binary().parse_size(&word).ok();
            size.filter(|size| (least..=4 << 30).contains(size)).ok_or_else(|| bad(&format!("{least}…4G")))
        };
        match (key.replace("hoodie.cleaner.", "hoodie.clean.").as_str(), word.as_str()) {
            ("hoodie.index.type", "bloom" | "simple") => self.index = Index::Bloom,
            ("hoodie.index.type", "global_bloom" | "global_simple" | "record_index") => self.index = Index::GlobalBloom,
            ("hoodie.index.type", "hbase") => self.index = Index::Hbase,
            ("hoodie.index.type", _) => return Err(bad("BLOOM, GLOBAL_BLOOM, HBASE").into()),
            ("hoodie.parquet.max.file.size", _) => self.file_bytes = size(1 << 10)?,
            ("hoodie.parquet.small.file.limit", _) => self.small_file_bytes = size(0)?,
            ("hoodie.index.bloom.fpp", _) => {
                let rate = word.parse().ok().filter(|rate| (1e-12..=0.5).contains(rate));
                self.bloom_error_rate = rate.ok_or_else(|| bad("1e-12…0.5"))?;
            }
            ("hoodie.compact.inline", _) => self.compacts = flag()?,
            ("hoodie.compact.inline.max.delta.commits", _) => self.compaction_commits = count()?,
            ("hoodie.clean.automatic", _) => self.cleans = flag()?,
            ("hoodie.clean.commits.retained", _) => self.retained_commits = count()?,
            ("hoodie.archive.automatic", _) => self.archives = flag()?,
            ("hoodie.keep.min.commits", _) => self.least_commits = count()?,
            ("hoodie.keep.max.commits", _) => self.most_commits = count()?,
            ("hoodie.clean.policy.failed.writes" | "hoodie.clean.failed.writes.policy", "eager" | "lazy") => {
                self.rolls_back_eagerly = word == "eager"
            }
            ("hoodie.write.complex.keygen.new.encoding", _) => self.has_bare_keys = flag()?,
            ("hoodie.clean.policy", "keep_latest_commits")
            | ("hoodie.bloom.index.update.partition.path", "true")
            | ("hoodie.write.table.version", "6")
            | ("hoodie.metadata.enable" | "hoodie.write.auto.upgrade", "false") => {}
            _ => return Ok(false),
        }
        Ok(true)
    }
}
