//! The record of unfinished runs. Paths inside the project are stored from its folder, so that a copied project never
//! touches the original.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use samovar_model::Result;
use samovar_step::sink::Prepared;
use samovar_storage::Place;
use serde::{Deserialize, Serialize};

use crate::progress::Record;
use crate::state::{State, json};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Entry {
    pub staging: Vec<Place>,
    /// Empty until every sink has prepared. Once it is stored without a doubt, the commit will happen.
    #[serde(flatten)]
    pub prepared: Prepared,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Doubt>,
    /// Of the records that it moves.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<String>,
}

/// A commit that happens if, and only if, another system holds this receipt.
#[derive(Clone, Serialize, Deserialize)]
pub struct Doubt {
    /// Empty if no receipt is kept, so that nobody can tell.
    pub job: String,
    pub commit: String,
    /// The progress that it makes.
    pub records: Vec<Record>,
}

impl Entry {
    fn with_paths(mut self, change: impl Fn(&Path) -> PathBuf) -> Self {
        let moved = self.prepared.changes.iter_mut().flat_map(|moved| [&mut moved.from, &mut moved.to]);
        for place in
            self.staging.iter_mut().chain(moved).chain(self.prepared.deeds.iter_mut().map(|(staging, _)| staging))
        {
            if let Place::Local(path) = place {
                *path = change(path);
            }
        }
        self
    }

    /// Until a run has promised anything, there is only what it has noted in its `lock` file, to be cleaned up.
    pub fn read(state: &mut State, run: &str, lock: &File) -> Result<Self> {
        let entry: Option<Self> = state.read("select entry from journal where run = ?", run)?.pop();
        let entry = entry.or_else(|| serde_json::from_reader(BufReader::new(lock)).ok());
        Ok(entry.unwrap_or_default().with_paths(|path| state.root.join(path)))
    }

    pub fn spelled(&self, root: &Path) -> Result<String> {
        json(&self.clone().with_paths(|path| path.strip_prefix(root).unwrap_or(path).to_owned()))
    }

    /// Stores the entry and `records` at once. The entries of runs whose folder has gone mean nothing, and go now.
    pub fn write(&self, state: &mut State, run: &str, records: &[Record]) -> Result<()> {
        let mut ended: Vec<String> = state.read("select json_quote(run) from journal where run <> ?", run)?;
        ended.retain(|other| matches!(state.runs.join(other).try_exists(), Ok(false)));
        let ended = ended.into_iter().map(|other| ("delete from journal where run = ?", vec![other]));
        let own = ("replace into journal (run, entry) values (?, ?)", vec![run.to_owned(), self.spelled(&state.root)?]);
        state.write(records.iter().map(Record::statement).chain(ended.chain([own]).map(Ok)).collect::<Result<_>>()?)
    }
}
