//! Other tools' jobs, as a project's documents and connections.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use samovar_import::{Dialect, Imported, Request, codes};
use samovar_model::pipeline::{self, Pipeline};
use samovar_model::project::{self, Project};
use samovar_model::{Language, Problem, Problems, Result};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{connections, documents, project_file};

/// Links can make a folder hold itself, and are not followed; this only bounds the rest.
const MAX_DEPTH: usize = 64;

pub struct Import {
    pub given: BTreeMap<String, String>,
    pub dialect: Option<Dialect>,
    /// Whether the jobs' passwords go into the system's keyring.
    pub keeps_passwords: bool,
    pub language: Language,
}

#[derive(Default, Serialize, JsonSchema)]
#[schemars(rename = "ImportedFile")]
pub struct FileReport {
    pub source: String,
    /// From the project's folder. None if there is an `error`.
    pub document: Option<String>,
    pub unsupported: Vec<Unsupported>,
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Unsupported {
    pub step: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub reason: String,
}

/// For running it as it stands: its connections are added to `project`, and nothing is written.
pub fn open(file: &Path, given: &BTreeMap<String, String>, project: &mut Project) -> Result<Pipeline> {
    let Imported { pipeline, unsupported, .. } = samovar_import::read(
        file,
        Request { given, dialect: None, language: Language::default(), connections: &mut project.connections },
    )?;
    let refusals = unsupported.into_iter().map(|part| part.reason.step(part.step).file(file.display()));
    Problems::from(Vec::from_iter(refusals)).or(pipeline)
}

fn jobs(folder: &Path, depth: usize, found: &mut Vec<PathBuf>) -> Result<()> {
    let entries = std::fs::read_dir(folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    for entry in entries.map_err(|cause| Problem::cannot_read(folder, cause))? {
        let (path, is_hidden) = (entry.path(), entry.file_name().to_string_lossy().starts_with('.'));
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) && !is_hidden && depth < MAX_DEPTH {
            jobs(&path, depth + 1, found)?;
        } else if !is_hidden && path.is_file() && samovar_import::is_job(&path) {
            found.push(path);
        }
    }
    Ok(())
}

impl Import {
    /// `project` changes only if the document is written.
    fn file(&self, source: &Path, name: &Path, project: &mut Project) -> Result<FileReport> {
        let mut changed = project.clone();
        let request = Request {
            given: &self.given,
            dialect: self.dialect,
            language: self.language,
            connections: &mut changed.connections,
        };
        let Imported { mut pipeline, unsupported, mut notes } = samovar_import::read(source, request)?;
        // A job's given values stand in the document now.
        pipeline.parameters.retain(|_, parameter| parameter.default.is_some());
        let passwords = changed
            .connections
            .iter_mut()
            .filter_map(|(name, connection)| Some((name.clone(), connection.password.take()?.0)));
        for (name, password) in Vec::from_iter(passwords) {
            let connection = &mut changed.connections[&name];
            if self.keeps_passwords && !password.contains("${") {
                connection.keyring = true;
                connections::store_password(&name, &password, &changed)?;
            } else if let Some(variable) = connection.password_env.as_ref().filter(|_| !connection.keyring) {
                notes.push(Problem::new(codes::PASSWORD_LEFT_OUT).arg("name", &name).arg("variable", variable));
            }
        }
        let document = format!(
            "{}{}",
            name.with_extension("").to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
            pipeline::SUFFIX
        );
        documents::save(&document, pipeline::SUFFIX, &pipeline, true, &changed)
            .and_then(|()| project_file::write(&changed))?;
        *project = changed;
        let worded = |part: samovar_import::Unsupported| Unsupported {
            step: part.step,
            kind: part.kind,
            reason: part.reason.reason(self.language),
        };
        let notes = notes.iter().map(|note| note.reason(self.language)).collect();
        Ok(FileReport {
            document: Some(document),
            unsupported: unsupported.into_iter().map(worded).collect(),
            notes,
            ..FileReport::default()
        })
    }

    /// `target` becomes a project, unless it is one. Of a folder, a file that fails is only reported.
    pub fn run(&self, source: &Path, target: &Path) -> Result<Vec<FileReport>> {
        let (is_folder, mut files) =
            (source.metadata().map_err(|cause| Problem::cannot_read(source, cause))?.is_dir(), Vec::new());
        if is_folder {
            jobs(source, 0, &mut files)?
        } else {
            files.push(source.to_owned())
        }
        files.sort();
        let root = std::fs::create_dir_all(target)
            .and_then(|()| target.canonicalize())
            .map_err(|cause| Problem::cannot_write(target, cause))?;
        let mut project = Project::around(&root)?;
        if !root.join(project::FILE).exists() {
            project = Project { zone: project.zone, ..Project::bare(&root)? };
        }
        let report = |file: &PathBuf| {
            let name = if is_folder {
                file.strip_prefix(source).unwrap_or(file)
            } else {
                Path::new(file.file_name().unwrap_or_default())
            };
            let report = self.file(file, name, &mut project).or_else(|problems| match is_folder {
                true => Ok(FileReport {
                    error: Some(
                        Vec::from_iter(problems.into_iter().map(|problem| problem.text(self.language))).join(" "),
                    ),
                    ..FileReport::default()
                }),
                false => Err(problems),
            });
            Ok(FileReport { source: file.display().to_string(), ..report? })
        };
        files.iter().map(report).collect()
    }
}
