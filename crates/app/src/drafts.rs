//! Edits that have not been saved, kept so that they outlive a crash; and whether a document's file has changed.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;

use samovar_model::project::Project;
use samovar_model::{Problem, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use twox_hash::XxHash3_64;

use crate::documents;

const FOLDER: &str = "drafts";

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    path: String,
    draft: Value,
}

fn hash(bytes: &[u8]) -> String {
    format!("{:016x}", XxHash3_64::oneshot(bytes))
}

/// `None` if the file is gone.
pub fn stamp(path: &str, project: &Project) -> Result<Option<String>> {
    let file = documents::place(path, ".yaml", project)?;
    match fs::read(&file) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        read => Ok(Some(hash(&read.map_err(|cause| Problem::cannot_read(&file, cause))?))),
    }
}

/// Without a draft, deletes the one that there is.
pub fn save(path: String, draft: Option<Value>, project: &Project) -> Result<()> {
    let file = project.state_folder().join(FOLDER).join(hash(path.as_bytes()) + ".json");
    let done = match draft {
        Some(draft) => {
            samovar_engine::make_state_folder(project)?;
            let text = serde_json::to_string(&Stored { version: 1, path, draft }).map_err(Problem::internal)?;
            documents::replace(&file, &text, false)
        }
        None if file.exists() => fs::remove_file(&file),
        None => Ok(()),
    };
    Ok(done.map_err(|cause| Problem::cannot_write(&file, cause))?)
}

pub fn all(project: &Project) -> BTreeMap<String, Value> {
    let files =
        fs::read_dir(project.state_folder().join(FOLDER)).into_iter().flatten().flatten().map(|entry| entry.path());
    let files = files.filter(|file| file.extension().is_some_and(|ending| ending == "json"));
    let stored = files.filter_map(|file| serde_json::from_slice::<Stored>(&fs::read(file).ok()?).ok());
    stored.map(|stored| (stored.path, stored.draft)).collect()
}
