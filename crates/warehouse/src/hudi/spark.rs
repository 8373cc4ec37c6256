//! What a load through Spark must know of a table.

use samovar_model::{Problem, Result, names};

use super::timeline::Timeline;
use super::{Hudi, Index, Options};
use crate::codes;

impl Hudi {
    pub fn keys(&self) -> Vec<&str> {
        self.config.keys()
    }

    pub fn partition_keys(&self) -> Vec<&str> {
        self.config.partitions()
    }

    pub fn ordering_keys(&self) -> Vec<&str> {
        self.config.ordering()
    }

    /// Whether it orders the rows, or is their whole key.
    pub fn refuses_null(&self, column: &str) -> bool {
        let key = Some(self.keys()).filter(|keys| keys.len() == 1).unwrap_or_default();
        key.iter().chain(&self.ordering_keys()).any(|own| names::same(own, column))
    }

    /// Whether a commit that is not yet archived has this among its extra metadata.
    pub fn has_commit(&self, key: &str, value: &str) -> Result<bool> {
        let timeline = Timeline::read(&self.folder, &self.config)?;
        Ok(timeline.newest(|commit| commit.extra(key).filter(|own| *own == value).map(drop))?.is_some())
    }

    /// They keep Spark from upgrading the table, and from adding a metadata table.
    pub fn settings_for_spark(&self, index: Index) -> Result<Vec<(String, String)>> {
        let has_metadata = !self.config.get("hoodie.table.metadata.partitions").is_empty();
        let mut settings = vec![
            ("hoodie.write.table.version", self.config.version().to_string()),
            ("hoodie.write.auto.upgrade", "false".to_owned()),
            ("hoodie.metadata.enable", has_metadata.to_string()),
        ];
        let own = self.properties.get("hoodie.index.type").map_or(self.config.get("hoodie.index.type"), String::as_str);
        if own.eq_ignore_ascii_case("bucket") && index != Index::Bloom {
            return Err(Problem::new(codes::BAD_OPTION).arg("expected", "bloom").at("index").into());
        } else if index != Options::of(self).index || index == Index::Hbase {
            // Files that Spark has written may have no bloom filters.
            settings
                .push(("hoodie.index.type", if index == Index::Bloom { "SIMPLE" } else { "GLOBAL_SIMPLE" }.to_owned()));
        }
        Ok(settings.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }
}
