//! `hoodie.properties`, and the table properties that a new one is made from.

use samovar_hive::wire::Properties;
use samovar_model::{Problem, Result, names};
use samovar_step::codes::UNKNOWN_COLUMN;
use samovar_storage::Place;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{broken, bytes_in, exists};
use crate::table::{Table, TableName};
use crate::{catalog, codes};

const TYPE: &str = "hoodie.table.type";
const KEYS: &str = "hoodie.table.recordkey.fields";
const PARTITIONS: &str = "hoodie.table.partition.fields";
const ORDERING: &str = "hoodie.table.precombine.field";
const PAYLOAD: &str = "hoodie.compaction.payload.class";
const GENERATOR: &str = "hoodie.table.keygenerator.class";
const GENERATOR_TYPE: &str = "hoodie.table.keygenerator.type";
const HIVE_STYLE: &str = "hoodie.datasource.write.hive_style_partitioning";
const ESCAPED: &str = "hoodie.datasource.write.partitionpath.urlencode";
pub const CREATE_SCHEMA: &str = "hoodie.table.create.schema";

const BY_ORDERING: &str = "DefaultHoodieRecordPayload";
const BY_ARRIVAL: &str = "OverwriteWithLatestAvroPayload";

/// As Spark's SQL spells it in a definition, as `hoodie.properties` does, and as a writer's option.
const NAMES: [[&str; 3]; 4] = [
    ["type", TYPE, "hoodie.datasource.write.table.type"],
    ["primaryKey", KEYS, "hoodie.datasource.write.recordkey.field"],
    ["preCombineField", ORDERING, "hoodie.datasource.write.precombine.field"],
    ["payloadClass", PAYLOAD, "hoodie.datasource.write.payload.class"],
];

/// What a new table has unless its properties say otherwise. The last three keep Spark from making it one that cannot
/// be written here.
const USUAL: [(&str, &str); 6] = [
    ("type", "mor"),
    (HIVE_STYLE, "true"),
    (ESCAPED, "true"),
    ("hoodie.write.table.version", "6"),
    ("hoodie.write.auto.upgrade", "false"),
    ("hoodie.metadata.enable", "false"),
];

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "HudiKind")]
pub enum Kind {
    /// Updates go to log files, which readers merge. Quicker to write.
    MergeOnRead,
    /// Updates rewrite their files. Quicker to read.
    CopyOnWrite,
}

/// A key as Spark's SQL spells it.
fn spelled_key(key: &str) -> &str {
    let found = NAMES.iter().find(|names| names.iter().any(|name| name.eq_ignore_ascii_case(key)));
    found.map_or(key, |[spelled, ..]| spelled)
}

/// Those of `properties` that define a Hudi table, with the usual ones that are missing. A later one counts.
pub fn definition<'a>(properties: impl Iterator<Item = (&'a String, &'a String)>) -> Properties {
    let own = properties.map(|(key, value)| match (spelled_key(key), value.to_lowercase().as_str()) {
        ("type", "copy_on_write" | "cow") => ("type", "cow"),
        ("type", "merge_on_read" | "mor") => ("type", "mor"),
        (key, _) => (key, value.as_str()),
    });
    let own = own.filter(|(key, _)| key.starts_with("hoodie.") || NAMES.iter().any(|[name, ..]| name == key));
    USUAL.into_iter().chain(own).map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
}

#[derive(Clone, PartialEq)]
pub struct Config(pub Properties);

fn file(folder: &Place) -> Place {
    folder.join(".hoodie/hoodie.properties")
}

fn items(list: &str) -> Vec<&str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty()).collect()
}

impl Config {
    pub fn read(folder: &Place) -> Result<Option<Self>> {
        // Hudi deletes the file for a moment when it changes it.
        for file in [file(folder), file(folder).with_name("hoodie.properties.backup")] {
            if exists(&file)? {
                let read = java_properties::read(&*bytes_in(&file)?).map_err(|cause| broken(&file, cause))?;
                return Ok(Some(Self(read.into_iter().collect())));
            }
        }
        Ok(None)
    }

    pub fn new(name: &TableName, table: &Table, schema: &str) -> Result<Self> {
        let get = |key: &str| table.hudi.get(key).map_or("", String::as_str);
        let columns = |key: &str, at: &str| {
            let known = table.all_columns().map(|column| column.name());
            let spelled = |name| Ok(known.clone().nth(names::find(name, known.clone(), UNKNOWN_COLUMN)?));
            let found: Result<Vec<_>> = items(get(key)).into_iter().map(spelled).collect();
            found.map(|found| Vec::from_iter(found.into_iter().flatten())).map_err(|problems| problems.at(at))
        };
        let (keys, ordering) = (columns("primaryKey", "create/keys")?, columns("preCombineField", "create/ordering")?);
        let partitions: Vec<_> = table.partitions.iter().map(|column| column.name()).collect();
        let generator = match (keys.len(), partitions.len()) {
            (_, 0) => "Nonpartitioned",
            (0 | 1, 1) => "Simple",
            _ => "Complex",
        };
        let kind = match get("type") {
            "mor" => "MERGE_ON_READ",
            "cow" => "COPY_ON_WRITE",
            other => other,
        };
        let payload = match get("payloadClass") {
            "" => {
                format!("org.apache.hudi.common.model.{}", if ordering.is_empty() { BY_ARRIVAL } else { BY_ORDERING })
            }
            own => own.to_owned(),
        };
        let own_generator = table.hudi.get("hoodie.datasource.write.keygenerator.class").cloned();
        let fixed = [
            ("hoodie.table.name", name.table.clone()),
            ("hoodie.database.name", name.database.clone()),
            ("hoodie.table.checksum", crc32fast::hash(name.to_string().as_bytes()).to_string()),
            ("hoodie.table.version", "6".into()),
            ("hoodie.timeline.layout.version", "1".into()),
            ("hoodie.archivelog.folder", "archived".into()),
            ("hoodie.compaction.record.merger.strategy", "eeb8d96f-b1e4-49fd-bbf8-28ac514178e5".into()),
            ("hoodie.datasource.write.drop.partition.columns", "false".into()),
            (TYPE, kind.into()),
            (KEYS, keys.join(",")),
            (PARTITIONS, partitions.join(",")),
            (ORDERING, ordering.join(",")),
            (PAYLOAD, payload),
            (GENERATOR, own_generator.unwrap_or(format!("org.apache.hudi.keygen.{generator}KeyGenerator"))),
            (CREATE_SCHEMA, schema.to_owned()),
        ];
        let mut properties = table.hudi.clone();
        properties.retain(|key, _| key.starts_with("hoodie.") && !key.starts_with("hoodie.table.metadata."));
        properties.extend(fixed.map(|(key, value)| (key.to_owned(), value)));
        properties.retain(|_, value| !value.is_empty());
        Ok(Self(properties))
    }

    pub fn store(&self, folder: &Place) -> Result<()> {
        let (file, mut bytes) = (file(folder), Vec::new());
        let mut writer = java_properties::PropertiesWriter::new(&mut bytes);
        let written = self.0.iter().try_for_each(|(key, value)| writer.write(key, value));
        written.and_then(|()| writer.finish()).map_err(|cause| file.cannot_write(cause))?;
        drop(writer);
        for name in ["archived", ".aux"] {
            file.with_name(name).make_folder().map_err(|cause| file.cannot_write(cause))?;
        }
        catalog::replace(&file, &bytes)
    }

    pub fn get(&self, key: &str) -> &str {
        self.0.get(key).map_or("", |value| value.trim())
    }

    fn is(&self, key: &str) -> bool {
        self.get(key).eq_ignore_ascii_case("true")
    }

    /// Whether a writer's option only repeats what the table says.
    pub fn says(&self, key: &str, value: &str) -> bool {
        let stored =
            NAMES.iter().find(|[spelled, ..]| *spelled == spelled_key(key)).map_or(key, |[_, stored, _]| stored);
        let is_same = |known: &str| names::same(&items(known).join(","), &items(value).join(","));
        is_same(self.get(stored))
            || (key == "hoodie.datasource.write.keygenerator.class" && is_same(self.get(GENERATOR)))
            || (stored == TYPE && is_same(if self.is_merge_on_read() { "mor" } else { "cow" }))
            || (key == "hoodie.datasource.write.partitionpath.field" && is_same(self.get(PARTITIONS)))
    }

    pub fn version(&self) -> u32 {
        self.get("hoodie.table.version").parse().unwrap_or(0)
    }

    pub fn is_merge_on_read(&self) -> bool {
        self.get(TYPE) == "MERGE_ON_READ"
    }

    pub fn keys(&self) -> Vec<&str> {
        items(self.get(KEYS))
    }

    /// A custom key generator adds a type to each.
    pub fn partitions(&self) -> Vec<&str> {
        items(self.get(PARTITIONS)).into_iter().filter_map(|field| field.split(':').next()).collect()
    }

    pub fn ordering(&self) -> Vec<&str> {
        items(
            Some(self.get("hoodie.table.ordering.fields")).filter(|all| !all.is_empty()).unwrap_or(self.get(ORDERING)),
        )
    }

    pub fn is_hive_style(&self) -> bool {
        self.is(HIVE_STYLE)
    }

    pub fn escapes_partitions(&self) -> bool {
        self.is(ESCAPED)
    }

    fn class(&self, key: &str) -> &str {
        self.get(key).trim_start_matches("org.apache.hudi.common.model.").trim_start_matches("org.apache.hudi.keygen.")
    }

    /// Hudi 1 names it by a type, and no longer by its class.
    fn generator(&self) -> String {
        let name = [self.class(GENERATOR), self.get(GENERATOR_TYPE)].into_iter().find(|name| !name.is_empty());
        ["keygenerator", "avro", "_"]
            .iter()
            .fold(name.unwrap_or_default().to_lowercase(), |name, word| name.replace(word, ""))
    }

    pub fn has_complex_keys(&self) -> bool {
        self.generator() == "complex"
    }

    /// Whether a stored row gives way only to one whose ordering value is at least its own, and not to any later row.
    /// Fails where a program of the table's own decides.
    pub fn merges_by_ordering(&self) -> Result<bool> {
        let (mode, payload) = (self.get("hoodie.record.merge.mode"), self.class(PAYLOAD));
        match (mode, payload) {
            _ if !self.get("hoodie.table.partial.update.mode").is_empty() => {
                Err(self.refusal(codes::HUDI_UNKNOWN, "hoodie.table.partial.update.mode").into())
            }
            ("COMMIT_TIME_ORDERING", _) | ("", BY_ARRIVAL) => Ok(false),
            ("EVENT_TIME_ORDERING", _) | ("", BY_ORDERING | "EventTimeAvroPayload" | "") => {
                Ok(!self.ordering().is_empty())
            }
            _ => Err(self.refusal(codes::HUDI_UNKNOWN, PAYLOAD).into()),
        }
    }

    fn refusal(&self, code: &'static samovar_model::Code, key: &str) -> Problem {
        Problem::new(code).arg("cause", format!("{key}={}", self.get(key)))
    }

    /// Fails for a table whose files do not simply hold its rows.
    pub fn refuse_to_read(&self) -> Result<()> {
        let unknown = [
            ("hoodie.table.version", !(5..=9).contains(&self.version())),
            ("hoodie.table.base.file.format", !["", "PARQUET"].contains(&self.get("hoodie.table.base.file.format"))),
            ("hoodie.bootstrap.base.path", !self.get("hoodie.bootstrap.base.path").is_empty()),
            (
                "hoodie.datasource.write.drop.partition.columns",
                self.is("hoodie.datasource.write.drop.partition.columns"),
            ),
            (TYPE, !["MERGE_ON_READ", "COPY_ON_WRITE", ""].contains(&self.get(TYPE))),
        ];
        let found = unknown.into_iter().find(|(_, is)| *is);
        found.map_or(Ok(()), |(key, _)| Err(self.refusal(codes::HUDI_UNKNOWN, key).into()))
    }

    pub fn refuse_to_write(&self) -> Result<()> {
        if self.version() != 6 {
            return Err(Problem::new(codes::HUDI_VERSION).arg("version", self.version()).into());
        }
        let metadata = ["hoodie.table.metadata.partitions", "hoodie.table.metadata.partitions.inflight"];
        if let Some(key) = metadata.into_iter().find(|key| !self.get(key).is_empty()) {
            return Err(self.refusal(codes::HUDI_METADATA_TABLE, key).into());
        }
        let is_known = ["simple", "complex", "nonpartitioned", "nonpartition"].contains(&self.generator().as_str());
        let unknown = [
            (if self.get(GENERATOR).is_empty() { GENERATOR_TYPE } else { GENERATOR }, !is_known),
            ("hoodie.populate.meta.fields", self.get("hoodie.populate.meta.fields").eq_ignore_ascii_case("false")),
            ("hoodie.table.cdc.enabled", self.is("hoodie.table.cdc.enabled")),
            ("hoodie.index.type", self.get("hoodie.index.type").eq_ignore_ascii_case("bucket")),
            ("hoodie.partition.metafile.use.base.format", self.is("hoodie.partition.metafile.use.base.format")),
            (
                "hoodie.datasource.write.slash.separated.date.partitioning",
                self.is("hoodie.datasource.write.slash.separated.date.partitioning"),
            ),
            (PAYLOAD, self.merges_by_ordering().is_err()),
            (ORDERING, self.ordering().len() > 1),
        ];
        let found = unknown.into_iter().find(|(_, is)| *is);
        found.map_or(Ok(()), |(key, _)| Err(self.refusal(codes::HUDI_NOT_WRITTEN, key).into()))
    }
}
