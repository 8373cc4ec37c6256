//! Other tools' jobs, as a project's documents and connections.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use samovar_import::{Dialect, Imported, Request, codes};
use samovar_model::document::{Document, Mentions};
use samovar_model::graph::ERRORS;
use samovar_model::project::{self, Project};
use samovar_model::schedule::Schedule;
use samovar_model::template::escaped;
use samovar_model::yaml::Places;
use samovar_model::{Language, Problem, Problems, Result, names};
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

fn has_bad_rows(kind: &str) -> bool {
    crate::steps::kinds().iter().any(|known| known.name == kind && known.ports.contains(&ERRORS))
}

/// The project's own variables stand.
fn add_variables(variables: impl IntoIterator<Item = (String, String)>, project: &mut Project) {
    for (name, value) in variables {
        if !project.variables.keys().any(|known| names::same(known, &name)) {
            project.variables.insert(name, value);
        }
    }
}

/// For running it as it stands: its connections and variables are added to `project`, and nothing is written.
fn convert(file: &Path, given: &BTreeMap<String, String>, project: &mut Project) -> Result<Imported> {
    let (language, connections) = (Language::default(), &mut project.connections);
    let imported = samovar_import::read(
        file,
        Request { given, dialect: None, language, folder: None, has_bad_rows, connections },
    )?;
    let secrets = imported.secrets.iter().map(|(name, value)| (name.clone(), escaped(value)));
    add_variables(imported.variables.clone().into_iter().chain(secrets), project);
    Ok(imported)
}

/// Another tool's file, unless a part of it has no counterpart.
pub fn open(file: &Path, given: &BTreeMap<String, String>, project: &mut Project) -> Result<Document> {
    let Imported { document, unsupported, .. } = convert(file, given, project)?;
    let refusals = unsupported.into_iter().map(|part| part.reason.step(part.step).file(file.display()));
    Problems::from(Vec::from_iter(refusals)).or(document)
}

/// One of our documents, or another tool's file with its placeholders.
pub fn read(file: &Path, project: &mut Project) -> Result<(Document, Places)> {
    match samovar_import::is_foreign(file) {
        true => Ok((convert(file, &BTreeMap::new(), project)?.document, Places::default())),
        false => Document::read(file),
    }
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
    fn file(&self, source: &Path, folder: Option<&Path>, project: &mut Project) -> Result<FileReport> {
        let mut changed = project.clone();
        let request = Request {
            given: &self.given,
            dialect: self.dialect,
            language: self.language,
            folder,
            has_bad_rows,
            connections: &mut changed.connections,
        };
        let Imported { document: mut content, variables, secrets, cron, unsupported, mut notes } =
            samovar_import::read(source, request)?;
        // A job's given values stand in the document now.
        content.parameters_mut().retain(|_, parameter| parameter.default.is_some());
        add_variables(variables, &mut changed);
        let mentions = Mentions::of(&content, &changed);
        let needed = secrets.keys().filter(|name| mentions.has(name));
        notes.extend(needed.map(|name| Problem::new(codes::SECRET_VARIABLE_LEFT_OUT).arg("name", name)));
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
        let name = folder.and_then(|folder| source.strip_prefix(folder).ok()).or(source.file_name().map(Path::new));
        let name = name.unwrap_or(source).with_extension("").to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let document = name.clone() + content.suffix();
        if let Some(cron) = cron {
            let (time_zone, parameters, environment, engine, missed, overlap) = Default::default();
            let schedule = Schedule {
                run: document.clone(),
                cron,
                time_zone,
                parameters,
                environment,
                engine,
                missed,
                overlap,
                enabled: false,
            };
            changed.schedules.entry(name.replace(|sign: char| !sign.is_alphanumeric(), "_")).or_insert(schedule);
        }
        documents::save(&document, content.suffix(), &content, true, &changed)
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
            .and_then(|()| samovar_model::real_path(target))
            .map_err(|cause| Problem::cannot_write(target, cause))?;
        let mut project = Project::around(&root)?;
        if !root.join(project::FILE).exists() {
            project = Project { zone: project.zone, ..Project::bare(&root)? };
        }
        let report = |file: &PathBuf| {
            let report =
                self.file(file, is_folder.then_some(source), &mut project).or_else(|problems| match is_folder {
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
