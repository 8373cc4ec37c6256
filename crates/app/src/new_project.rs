//! A new project: empty, or a copy of the samples. No file that exists is replaced.

#![allow(clippy::disallowed_methods, reason = "`Embed` calls `canonicalize` in a debug build")]

use std::fs;
use std::path::Path;

use samovar_model::project::Project;
use samovar_model::{Problem, Result};

use crate::project_file;

#[derive(rust_embed::Embed)]
#[folder = "../../samples"]
struct Samples;

pub fn empty(folder: &Path) -> Result<()> {
    match folder.join(samovar_model::project::FILE).exists() {
        true => Ok(()),
        false => project_file::write(&Project::bare(&std::path::absolute(folder).map_err(Problem::internal)?)?),
    }
}

pub fn with_samples(folder: &Path) -> Result<()> {
    // What a run of the samples in the source tree may have left.
    let is_output = |name: &str| [".samovar/", "out/", "warehouse/"].iter().any(|start| name.starts_with(start));
    for name in Samples::iter().filter(|name| !is_output(name)) {
        let file = folder.join(&*name);
        let Some(sample) = Samples::get(&name).filter(|_| !file.exists()) else { continue };
        let written = fs::create_dir_all(file.parent().unwrap_or(folder)).and_then(|()| fs::write(&file, sample.data));
        written.map_err(|cause| Problem::cannot_write(&file, cause))?;
    }
    Ok(())
}
