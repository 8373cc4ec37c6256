//! A source that can go on from where an earlier commit left it. The engine stores the place, with the commit.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use arrow::datatypes::DataType;
use serde::{Deserialize, Serialize};

pub struct Tracked {
    /// The database, table and column. It is part of a watermark's identity, and holds no secret.
    pub source: String,
    /// The type of the column.
    pub kind: DataType,
    /// Whether the place outlasts the copy, as a watermark.
    pub is_watermark: bool,
    /// If targets are to keep the place too, a name for each of its parts.
    pub checkpoints: Vec<String>,
    /// Set if the source makes its pipeline a stream, which waits so long when it has caught up.
    pub stream_seconds: Option<f64>,
}

/// Parts of places, by name.
pub type Checkpoints = BTreeMap<String, String>;

/// Between the parts in a mark's value.
pub const PART_SEPARATOR: &str = ";";

pub const KEY_PREFIX: &str = "samovar.checkpoint.";

/// Among the properties of a table's commit.
pub fn key(checkpoint: &str) -> String {
    format!("{KEY_PREFIX}{checkpoint}")
}

/// A target that stores checkpoints in the commit of its rows.
pub trait Keeper: Send + Sync {
    /// Those of `names` that it has. `None` if nothing has ever been committed to it.
    fn kept(&self, names: &[String]) -> samovar_model::Result<Option<Checkpoints>>;
}

/// Every row below `value` has been read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mark {
    pub value: Option<String>,
    /// The fingerprints of the rows read at `value`. Without them, all those have been read too.
    pub ties: Option<String>,
    /// The fingerprints of the rows read whose column is NULL.
    pub nulls: Option<String>,
    /// The columns that the fingerprints are made of.
    pub columns: Vec<String>,
}

/// One read from a mark.
pub struct Cursor {
    /// `None` at the very beginning.
    pub from: Option<Mark>,
    /// About how many rows to read, if not all.
    pub rows: Option<u64>,
    /// Set by the source when it has given its last row.
    pub reached: OnceLock<Reached>,
}

pub struct Reached {
    pub mark: Mark,
    /// Whether no row lay beyond it.
    pub is_end: bool,
}
