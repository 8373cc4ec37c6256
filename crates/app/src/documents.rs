//! A project's files. Paths come from the designer, so none may lead outside the project.

use std::fs;
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use samovar_model::project::Project;
use samovar_model::{Problem, Result, yaml};
use samovar_model::{pipeline, project, workflow};
use samovar_warehouse::catalog::embedded;
use samovar_warehouse::table::Column;

use crate::codes;
use crate::views::{self, ProjectTree};

const DATA_EXTENSIONS: [&str; 21] = [
    "xlsx", "xlsm", "xls", "ods", "xml", "yaml", "yml", "csv", "tsv", "txt", "dat", "tbl", "json", "jsonl", "ndjson",
    "conf", "gz", "parquet", "orc", "sql", "hql",
];

/// Bounds on the listing, in case the project is a home folder.
const MAX_FILES: usize = 500;
const MAX_FOLDERS: usize = 2000;

pub fn tree(project: &Project) -> ProjectTree {
    let (mut documents, mut files) = (Vec::new(), Vec::new());
    let mut folders = std::collections::VecDeque::from([project.root.clone()]);
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = folders.pop_front() else { break };
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().to_lowercase());
            if name.starts_with('.') || path == project.root.join(embedded::FOLDER) {
                continue;
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push_back(path);
            } else if name.ends_with(pipeline::SUFFIX) || name.ends_with(workflow::SUFFIX) {
                documents.push(project.shown(&path));
            } else if files.len() < MAX_FILES
                && name != project::FILE
                && name.rsplit_once('.').is_some_and(|(_, extension)| DATA_EXTENSIONS.contains(&extension))
            {
                files.push(project.shown(&path));
            }
        }
    }
    documents.sort();
    files.sort();
    let fields = |columns: Vec<Column>| {
        columns
            .into_iter()
            .map(|column| views::Field { name: column.name().to_owned(), kind: column.declared() })
            .collect()
    };
    let tables = embedded::tables(project).into_iter().filter_map(|name| {
        let table = embedded::read(&name, project).ok()??;
        Some(views::Table {
            name: name.to_string(),
            columns: fields(table.columns),
            partitions: fields(table.partitions),
        })
    });
    let environments = project.environments.iter();
    let environments = environments
        .map(|(name, chosen)| views::Environment { name: name.clone(), variables: chosen.variables.clone() });
    ProjectTree {
        name: project.name.clone(),
        root: project.root.display().to_string(),
        documents,
        files,
        tables: tables.collect(),
        connections: crate::connections::list(project),
        schedules: crate::schedules::list(project),
        variables: project
            .variables
            .iter()
            .map(|(name, value)| (name.clone(), samovar_model::secrets::masked(value)))
            .collect(),
        environments: environments.collect(),
        default_environment: project.default_environment.clone(),
    }
}

/// The one data file with this name and size. A browser tells no more of a file that is dropped on it.
pub fn locate(name: &str, size: u64, project: &Project) -> Option<String> {
    let mut files = tree(project).files;
    files.retain(|path| {
        path.rsplit('/').next() == Some(name)
            && fs::metadata(project.root.join(path)).is_ok_and(|file| file.len() == size)
    });
    files.pop().filter(|_| files.is_empty())
}

pub fn place(path: &str, ending: &str, project: &Project) -> Result<PathBuf> {
    let found = inside(path, project).filter(|_| path.ends_with(ending));
    found.ok_or_else(|| Problem::new(codes::BAD_DOCUMENT_PATH).arg("path", path).arg("ending", ending).into())
}

pub fn data_file(path: &str, project: &Project) -> Result<PathBuf> {
    inside(path, project).ok_or_else(|| Problem::new(codes::OUTSIDE_PROJECT).arg("path", path).into())
}

fn inside(path: &str, project: &Project) -> Option<PathBuf> {
    let full = project.root.join(path);
    let is_plain = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    // Through any links, as far as the path exists.
    let real = full.ancestors().find_map(|part| samovar_model::real_path(part).ok());
    (is_plain && real?.starts_with(&project.root)).then(|| samovar_model::real_path(&full).unwrap_or(full))
}

/// A crash leaves the old file or the new.
pub fn replace(path: &Path, text: &str, is_new: bool) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut staged = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    fs::metadata(path).map_or(Ok(()), |old| staged.as_file().set_permissions(old.permissions()))?;
    staged.write_all(text.as_bytes())?;
    staged.as_file().sync_all()?;
    Ok(if is_new { staged.persist_noclobber(path) } else { staged.persist(path) }.map(drop)?)
}

pub fn delete(path: &str, project: &Project) -> Result<()> {
    place(path, workflow::SUFFIX, project).or_else(|_| place(path, pipeline::SUFFIX, project))?;
    // A link goes, and not what it leads to.
    let own = project.root.join(path);
    fs::remove_file(&own).map_err(|cause| Problem::cannot_write(&own, cause).into())
}

/// With `create`, one that exists is an error.
pub fn save(path: &str, ending: &str, document: &impl serde::Serialize, create: bool, project: &Project) -> Result<()> {
    let (full, text) = (place(path, ending, project)?, yaml::write(document)?);
    match replace(&full, &text, create) {
        Ok(()) => Ok(()),
        Err(_) if create && full.exists() => Err(Problem::new(codes::DOCUMENT_EXISTS).arg("path", path).into()),
        Err(cause) => Err(Problem::cannot_write(&full, cause).into()),
    }
}
