//! A table's name and its definition, whichever catalog holds it.

use arrow::datatypes::Field;
use samovar_hive::wire::Properties;
use samovar_model::{Problem, Result, names};
use samovar_step::declared;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::codes;
use crate::text::Layout;

pub(crate) const VERSION: u64 = 1;
const MAX_NAME_BYTES: usize = 120;

/// In lower case, as Hive keeps names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableName {
    pub database: String,
    pub table: String,
}

impl TableName {
    /// A name without a database is in `usual`.
    pub fn parse(text: &str, usual: &str) -> Result<Self> {
        let lower = text.trim().to_lowercase();
        let (database, table) = lower.split_once('.').unwrap_or((usual, &lower));
        // Hive does not see files that start with `_`, and ours start with the table's name.
        let is_valid = |name: &&str| names::is_word(name) && !name.starts_with('_') && name.len() <= MAX_NAME_BYTES;
        if ![database, table].iter().all(is_valid) {
            return Err(Problem::new(codes::BAD_TABLE_NAME).arg("name", text).into());
        }
        Ok(Self { database: database.to_owned(), table: table.to_owned() })
    }

    /// Whether an integration task wrote the file: its name starts with the table's, as a word. Spark's and MapReduce's
    /// `part-00000` and `part-m-00000` are not those of a table named `part`.
    pub(crate) fn has_written(&self, file: &str) -> bool {
        let Some(rest) = file.to_lowercase().strip_prefix(&self.table).map(str::to_owned) else { return false };
        let digits = rest.trim_start_matches(['-', 'm', 'r']).bytes().take_while(u8::is_ascii_digit).count();
        let is_of_hadoop = self.table == "part" && rest.starts_with('-') && digits == 5;
        !is_of_hadoop && !rest.starts_with(char::is_alphanumeric)
    }
}

impl std::fmt::Display for TableName {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}.{}", self.database, self.table)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "TableFormat")]
pub enum Format {
    /// Parquet files.
    #[default]
    Parquet,
    /// ORC files.
    Orc,
    /// Delimited text, Hive's TEXTFILE.
    Text,
    /// An Iceberg table of Parquet files.
    Iceberg,
    /// A Hudi table, whose rows can be updated by key.
    Hudi,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "TableCompression")]
pub enum Compression {
    /// Fast. For every format.
    Snappy,
    /// Small and fast. For every format, but old clusters cannot read it.
    Zstd,
    /// Small and slow. For Parquet, Iceberg, Hudi and text.
    Gzip,
    /// Small and slow. For ORC and text.
    Zlib,
    /// Smallest and slowest. For text.
    Bzip2,
    /// For text, as `lzop` writes it. The cluster needs the LZO codec.
    Lzo,
    /// For text, as bare LZO blocks. The cluster needs the LZO codec.
    #[serde(rename = "lzo_deflate")]
    LzoDeflate,
    /// For text. The same as snappy.
    HadoopSnappy,
    /// No compression.
    None,
}

/// As a setting is written.
pub(crate) fn word(choice: impl Serialize) -> String {
    serde_json::to_value(choice).ok().and_then(|word| word.as_str().map(str::to_owned)).unwrap_or_default()
}

impl Format {
    pub(crate) fn usual_compression(self) -> Compression {
        if self == Self::Text { Compression::None } else { Compression::Snappy }
    }

    /// The table property that names the compression.
    pub(crate) fn compression_key(self) -> &'static str {
        match self {
            Self::Parquet => "parquet.compression",
            Self::Orc => "orc.compress",
            Self::Text => "samovar.compression",
            Self::Iceberg => "write.parquet.compression-codec",
            Self::Hudi => "hoodie.parquet.compression.codec",
        }
    }

    pub(crate) fn allows(self, compression: Compression) -> Result<Compression> {
        match (self, compression) {
            (Self::Text, _)
            | (Self::Orc, Compression::Zlib)
            | (Self::Parquet | Self::Iceberg | Self::Hudi, Compression::Gzip) => Ok(compression),
            (_, Compression::Snappy | Compression::Zstd | Compression::None) => Ok(compression),
            _ => Err(Problem::new(codes::OTHER_COMPRESSION)
                .arg("name", word(compression))
                .arg("format", word(self))
                .into()),
        }
    }

    /// As a property or a Hadoop parameter names it.
    pub(crate) fn compression_named(self, name: &str) -> Option<Compression> {
        self.allows(serde_json::from_value(name.to_lowercase().replace("uncompressed", "none").into()).ok()?).ok()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "StoredColumn", into = "StoredColumn")]
pub struct Column {
    pub field: Field,
    pub comment: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredColumn {
    name: String,
    #[serde(rename = "type")]
    kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    comment: Option<String>,
}

impl Column {
    pub(crate) fn parse(name: &str, kind: &str, comment: Option<String>) -> Result<Self> {
        let unknown = || Problem::new(codes::TYPE_NOT_KNOWN).arg("type", kind).field(name);
        Ok(Self { field: declared::parse(&name.to_lowercase(), kind).ok_or_else(unknown)?, comment })
    }

    pub fn name(&self) -> &str {
        self.field.name()
    }

    pub fn declared(&self) -> String {
        declared::spell(&self.field, |name| if names::is_word(name) { name.to_owned() } else { format!("`{name}`") })
    }
}

/// Whether files that fit one fit the other.
impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        names::same(self.name(), other.name()) && names::same(&self.declared(), &other.declared())
    }
}

impl TryFrom<StoredColumn> for Column {
    type Error = samovar_model::Problems;

    fn try_from(stored: StoredColumn) -> Result<Self> {
        Self::parse(&stored.name, &stored.kind, stored.comment)
    }
}

impl From<Column> for StoredColumn {
    fn from(column: Column) -> Self {
        Self { name: column.name().to_owned(), kind: column.declared(), comment: column.comment }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    pub(crate) version: u64,
    pub format: Format,
    pub compression: Compression,
    pub columns: Vec<Column>,
    /// Of an Iceberg table, the columns that it is partitioned by as they are.
    pub partitions: Vec<Column>,
    #[serde(default, skip_serializing_if = "Layout::is_usual")]
    pub(crate) text: Layout,
    /// Of a Hudi table its type, its keys and its options, as Spark's SQL names them.
    #[serde(default, skip_serializing_if = "Properties::is_empty")]
    pub(crate) hudi: Properties,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
}

impl Table {
    /// `properties` are the table's and its SerDe's.
    pub(crate) fn new(
        format: Format,
        columns: Vec<Column>,
        partitions: Vec<Column>,
        properties: &Properties,
    ) -> Result<Self> {
        let named = properties.get(format.compression_key()).and_then(|name| format.compression_named(name));
        Ok(Self {
            version: VERSION,
            format,
            compression: named.unwrap_or(format.usual_compression()),
            columns,
            partitions,
            text: if format == Format::Text { Layout::of(properties)? } else { Layout::default() },
            hudi: if format == Format::Hudi { crate::hudi::definition(properties.iter()) } else { Properties::new() },
            comment: properties.get("comment").cloned(),
        })
    }

    pub(crate) fn all_columns(&self) -> impl Iterator<Item = &Column> + Clone {
        self.columns.iter().chain(&self.partitions)
    }

    /// Whether the same files fit both.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        (self.format, &self.columns, &self.partitions, &self.text)
            == (other.format, &other.columns, &other.partitions, &other.text)
    }

    /// Those that a new table gets, besides its comment and its SerDe's.
    pub(crate) fn properties(&self) -> Properties {
        let name = match (self.format, word(self.compression)) {
            (Format::Text, _) if self.compression == Compression::None => None,
            (Format::Text, name) => Some(name),
            (Format::Orc, name) => Some(name.to_uppercase()),
            (Format::Parquet, name) => Some(name.replace("none", "uncompressed").to_uppercase()),
            (Format::Iceberg | Format::Hudi, name) => Some(name.replace("none", "uncompressed")),
        };
        self.hudi.clone().into_iter().chain(name.map(|name| (self.format.compression_key().to_owned(), name))).collect()
    }
}
