//! A file of saved bad rows: JSON lines, of which the first says where they came from. It holds one step's rows of one
//! commit, as text, so that a person can correct them.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use chrono::{DateTime, Utc};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Problem, Result, codes};

pub const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Heading {
    pub version: u64,
    pub step: String,
    /// When the run began, which gives its `${bizdate}`.
    pub started: DateTime<Utc>,
    /// Without their passwords.
    pub parameters: BTreeMap<String, String>,
    /// The name and type of each field.
    pub fields: IndexMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct Line {
    pub row: IndexMap<String, Option<String>>,
    /// A line of a file that could not be cut into these fields. While it is there the row stays bad.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub malformed: Option<String>,
    #[serde(default)]
    pub error: Reason,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reason {
    pub code: String,
    pub reason: String,
    pub reason_zh: String,
    pub field: Option<String>,
    pub value: Option<String>,
    pub file: Option<String>,
    pub line: Option<u64>,
}

/// A file's name says what has become of its rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "BadRowsState")]
pub enum State {
    /// The rest of their run was committed.
    Pending,
    Replayed,
    /// Their run committed nothing, so the next one reads them again.
    Failed,
}

impl State {
    fn ending(self) -> &'static str {
        match self {
            Self::Pending => ".jsonl",
            Self::Replayed => ".replayed.jsonl",
            Self::Failed => ".failed.jsonl",
        }
    }

    pub fn of(name: &str) -> Option<Self> {
        [Self::Replayed, Self::Failed, Self::Pending].into_iter().find(|state| name.ends_with(state.ending()))
    }

    /// The name that the pending file `name` has in this state.
    pub fn rename(self, name: &str) -> String {
        name.trim_end_matches(Self::Pending.ending()).to_owned() + self.ending()
    }
}

impl Heading {
    /// The heading, and the file at its first row.
    pub fn read<R: Read>(file: io::Result<R>, path: impl Display) -> Result<(Self, BufReader<R>)> {
        let (mut first, cannot_read) =
            (String::new(), |cause| Problem::cannot_read(Path::new(&path.to_string()), cause));
        let mut file = BufReader::new(file.map_err(cannot_read)?);
        file.read_line(&mut first).map_err(cannot_read)?;
        match serde_json::from_str::<Self>(first.trim_start_matches('\u{feff}')) {
            Ok(heading) if heading.version == VERSION => Ok((heading, file)),
            _ => Err(Problem::new(codes::NOT_BAD_ROWS).arg("path", path).into()),
        }
    }
}
