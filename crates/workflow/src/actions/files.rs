//! The actions that look for files, and that change them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use samovar_model::parameters::Parameters;
use samovar_model::project::Project;
use samovar_model::template::{self, Quoting};
use samovar_model::{Problem, Problems, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::action::{Action, ActionCategory, ActionContext, Outcome, seconds};
use crate::codes;

/// The files and folders that a path or a pattern names, in order. A wildcard finds no hidden ones.
pub fn matching(pattern: &str, project: &Project) -> Result<Vec<PathBuf>> {
    if project.root.join(pattern).symlink_metadata().is_ok() {
        return Ok(vec![project.root.join(pattern)]);
    }
    let full = Path::new(&glob::Pattern::escape(&project.root.to_string_lossy())).join(pattern);
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let found = glob::glob_with(&full.to_string_lossy(), options)
        .map_err(|cause| Problem::because(codes::BAD_GLOB, cause.msg))?;
    found.map(|path| path.map_err(|error| Problem::cannot_read(error.path(), error.error()).into())).collect()
}

/// True if a file or a folder exists.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FileExists {
    /// A path, or a pattern such as `in/*.csv`.
    #[schemars(extend("format" = "path"))]
    path: String,
}

impl Action for FileExists {
    const TYPE: &str = "file-exists";
    const TITLE: &str = "File exists";
    const CATEGORY: ActionCategory = ActionCategory::Condition;
    const ALIASES: &[&str] = &["检查文件是否存在"];

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        Ok(Outcome::answer(!matching(&self.path, cx.project()).map_err(|problems| problems.at("path"))?.is_empty()))
    }
}

/// Waits until a file exists and has stopped changing. Set `timeout-seconds` to give up.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct WaitForFile {
    /// A path, or a pattern such as `in/*.csv`.
    #[schemars(extend("format" = "path"))]
    path: String,
    /// How long it waits between two looks. A file has stopped changing when two find it the same.
    #[serde(default = "poll_seconds")]
    poll_seconds: f64,
}

fn poll_seconds() -> f64 {
    2.0
}

impl Action for WaitForFile {
    const TYPE: &str = "wait-for-file";
    const TITLE: &str = "Wait for file";
    const CATEGORY: ActionCategory = ActionCategory::Control;
    const ALIASES: &[&str] = &["等待文件"];

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        let mut before = Vec::new();
        loop {
            let look = |path: PathBuf| fs::metadata(&path).ok().map(|found| (path, found.len(), found.modified().ok()));
            let now: Vec<_> = matching(&self.path, cx.project())
                .map_err(|problems| problems.at("path"))?
                .into_iter()
                .filter_map(look)
                .collect();
            if !now.is_empty() && now == before {
                return Ok(Outcome::default());
            }
            before = now;
            samovar_engine::sleep(seconds(self.poll_seconds.max(0.01)), &cx.stop)?;
        }
    }
}

/// Copies, moves, deletes or makes files.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Files {
    /// What it does.
    operation: Operation,
    /// A path. To copy, move or delete, also a pattern such as `in/*.csv`. A parameter's value is never a pattern.
    #[schemars(extend("format" = "path", "x-template" = true))]
    path: String,
    /// Where a copy or a move goes: a file, or a folder if it is one or ends in `/`.
    #[schemars(extend("x-template" = true))]
    to: Option<String>,
    /// What is written.
    #[serde(default)]
    #[schemars(extend("format" = "text"))]
    text: String,
    /// Replaces a file that exists.
    #[serde(default)]
    overwrite: bool,
    /// Also moves or deletes folders, with all that they hold.
    #[serde(default)]
    folders: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Operation {
    /// Copies files. A copy appears whole.
    Copy,
    /// Moves or renames files.
    Move,
    /// Deletes files. That there are none is no failure.
    Delete,
    /// Makes a folder, and those above it.
    MakeFolder,
    /// Writes a text file.
    Write,
}

/// An empty value would turn `${folder}/*` into the whole disk.
fn filled(text: &str, parameters: &Parameters, escape: fn(&str) -> String) -> Result<String> {
    template::fill(text, Quoting::Text, |reference, _| match parameters.value(reference)? {
        value if value.trim().is_empty() => Err(Problem::new(codes::EMPTY_IN_PATH).arg("name", reference.name).into()),
        value => Ok(if reference.raw { value } else { escape(&value) }),
    })
}

/// A crash leaves the old file or the new.
pub fn place(to: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    let folder = to.parent().unwrap_or(to);
    fs::create_dir_all(folder)?;
    let staged = tempfile::Builder::new().prefix(".samovar-").make_in(folder, |path| fs::File::create_new(path))?;
    fill(staged.path())?;
    staged.as_file().sync_all()?;
    Ok(staged.persist(to).map(drop)?)
}

impl Action for Files {
    const TYPE: &str = "files";
    const TITLE: &str = "Files";
    const CATEGORY: ActionCategory = ActionCategory::Task;
    const ALIASES: &[&str] = &[
        "Copy files",
        "Move files",
        "Delete files",
        "Create a folder",
        "Write to file",
        "复制文件",
        "移动文件",
        "删除文件",
    ];

    fn check(&self, _: &Project, parameters: &Parameters) -> Result<()> {
        if matches!(self.operation, Operation::Copy | Operation::Move) && self.to.is_none() {
            return Err(Problem::new(samovar_model::codes::MISSING_SETTING).arg("name", "to").at("to").into());
        }
        parameters.fill(&self.path, Quoting::Text).map(drop).map_err(|problems| problems.at("path"))
    }

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        let (project, at_path) = (cx.project(), |problems: Problems| problems.at("path"));
        let written = filled(&self.path, &cx.parameters, str::to_owned).map_err(at_path)?;
        let (path, problem) =
            (cx.path(&written), |code, path: &Path| Problem::new(code).arg("path", project.shown(path)));
        let found = match self.operation {
            Operation::MakeFolder => {
                return fs::create_dir_all(&path)
                    .map(|()| Outcome::default())
                    .map_err(|cause| Problem::cannot_write(&path, cause).into());
            }
            Operation::Write if path.exists() && !self.overwrite => {
                return Err(problem(codes::FILE_EXISTS, &path).into());
            }
            Operation::Write => {
                place(&path, |staged| fs::write(staged, &self.text))
                    .map_err(|cause| Problem::cannot_write(&path, cause))?;
                return Ok(Outcome::default());
            }
            _ if path.symlink_metadata().is_ok() => vec![path],
            _ => filled(&self.path, &cx.parameters, glob::Pattern::escape)
                .and_then(|pattern| matching(&pattern, project))
                .map_err(at_path)?,
        };
        let moves = self.plan(found, &written, cx)?;
        for (from, to) in &moves {
            if cx.stop.is_cancelled() {
                return Err(samovar_step::codes::stopped());
            }
            self.apply(from, to.as_deref())
                .map_err(|cause| Problem::cannot_write(to.as_ref().unwrap_or(from), cause))?;
        }
        Ok(Outcome { rows: moves.len() as u64, ..Outcome::default() })
    }
}

fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

impl Files {
    /// Each file with where it goes. Whatever can be refused is refused before any is touched.
    fn plan(
        &self,
        mut found: Vec<PathBuf>,
        written: &str,
        cx: &ActionContext,
    ) -> Result<Vec<(PathBuf, Option<PathBuf>)>> {
        let (project, mut targets) = (cx.project(), HashSet::new());
        let problem = |code, path: &Path| Problems::from(Problem::new(code).arg("path", project.shown(path)));
        let takes_folders = self.folders && self.operation != Operation::Copy;
        if let Some(folder) = found.iter().find(|path| is_folder(path) && !takes_folders && **path == cx.path(written))
        {
            let cause = format!("a copy takes files, such as {}/*", project.shown(folder));
            return Err(match self.operation {
                Operation::Copy => Problem::because(samovar_model::codes::BAD_SETTING, cause).at("path").into(),
                _ => problem(codes::IS_A_FOLDER, folder),
            });
        }
        found.retain(|path| takes_folders || !is_folder(path));
        if found.is_empty() && self.operation != Operation::Delete {
            return Err(problem(codes::NO_FILE, Path::new(written)).at("path"));
        }
        let to = self
            .to
            .as_ref()
            .filter(|_| self.operation != Operation::Delete)
            .map(|to| filled(to, &cx.parameters, str::to_owned));
        let to = to.transpose().map_err(|problems| problems.at("to"))?;
        let step = |from: PathBuf| {
            let real = from.canonicalize().unwrap_or_else(|_| from.clone());
            let holds_project = is_folder(&from) && project.root.starts_with(&real);
            if self.operation != Operation::Copy && (holds_project || real.starts_with(project.state_folder())) {
                return Err(problem(codes::PATH_PROTECTED, &from));
            }
            let Some(to) = &to else { return Ok((from, None)) };
            let is_into = to.ends_with(std::path::is_separator) || cx.path(to).is_dir();
            let to = if is_into { cx.path(to).join(from.file_name().unwrap_or_default()) } else { cx.path(to) };
            match to.canonicalize() {
                _ if !targets.insert(to.clone()) => Err(problem(codes::SEVERAL_TO_ONE, &to)),
                Ok(existing) if existing == real => Err(problem(codes::PATH_PROTECTED, &to)),
                Ok(_) if !self.overwrite => Err(problem(codes::FILE_EXISTS, &to)),
                _ => Ok((from, Some(to))),
            }
        };
        found.into_iter().map(step).collect()
    }

    fn apply(&self, from: &Path, to: Option<&Path>) -> io::Result<()> {
        let copy = |to| place(to, |staged| fs::copy(from, staged).map(drop));
        match to {
            // A folder that went before may have held it.
            None if from.symlink_metadata().is_err() => Ok(()),
            None if is_folder(from) => fs::remove_dir_all(from),
            None => fs::remove_file(from),
            Some(to) if self.operation == Operation::Copy => copy(to),
            Some(to) => match fs::create_dir_all(to.parent().unwrap_or(to)).and_then(|()| fs::rename(from, to)) {
                Err(cause) if cause.kind() == io::ErrorKind::CrossesDevices => {
                    copy(to).and_then(|()| fs::remove_file(from))
                }
                moved => moved,
            },
        }
    }
}
