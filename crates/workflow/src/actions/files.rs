//! The action that changes files.

use std::collections::HashSet;
use std::io::{self, Write};

use samovar_model::parameters::Parameters;
use samovar_model::project::Project;
use samovar_model::template::{self, Quoting};
use samovar_model::{Code, Problem, Problems, Result};
use samovar_storage::{Entry, NewFile, Place};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::action::{Action, ActionCategory, ActionContext, Outcome};
use crate::codes;

/// The files and folders that a path or a pattern names, in order. A wildcard finds no hidden ones.
pub fn matching(pattern: &str, project: &Project) -> Result<Vec<Entry>> {
    Ok(samovar_storage::matching(pattern, project)?.0)
}

/// Copies, moves, deletes or makes files.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Files {
    /// What it does.
    operation: Operation,
    /// A path. To copy, move or delete, also a pattern such as `in/*.csv`. A parameter's value is never a pattern.
    #[schemars(extend("format" = "path", "x-template" = true))]
    path: String,
    /// Where a copy or a move goes: a file, or a folder if it is one or ends in `/`.
    #[schemars(extend("x-template" = true))]
    to: Option<String>,
    /// What a new file holds.
    #[serde(default)]
    #[schemars(extend("format" = "text"))]
    text: String,
    /// Replaces a file that exists.
    #[serde(default)]
    overwrite: bool,
    /// Lets a copy or a move pass over each file whose target exists.
    #[serde(default)]
    skip_existing: bool,
    /// Fails if the folder to make exists, or if there is nothing to delete.
    #[serde(default)]
    strict: bool,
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
    /// Makes a file, unless there is one.
    Touch,
}

/// An empty value would turn `${folder}/*` into the whole disk.
fn filled(text: &str, parameters: &Parameters, escape: fn(&str) -> String) -> Result<String> {
    template::fill(text, Quoting::Text, |reference, _| match parameters.value(reference)? {
        value if value.trim().is_empty() => Err(Problem::new(codes::EMPTY_IN_PATH).arg("name", reference.name).into()),
        value => Ok(if reference.raw { value } else { escape(&value) }),
    })
}

/// A crash leaves the old file or the new.
pub fn place(to: &Place, fill: impl FnOnce(&mut NewFile) -> io::Result<()>) -> io::Result<()> {
    let staged = to.with_name(&format!(".samovar-{}", uuid::Uuid::new_v4().simple()));
    let mut file = staged.create(Default::default())?;
    let placed = fill(&mut file).and_then(|()| file.finish()).and_then(|_| staged.rename(to));
    placed.inspect_err(|_| drop(staged.remove()))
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

    fn check(&self, project: &Project, parameters: &Parameters) -> Result<()> {
        if matches!(self.operation, Operation::Copy | Operation::Move) && self.to.is_none() {
            return Err(Problem::new(samovar_model::codes::MISSING_SETTING).arg("name", "to").at("to").into());
        }
        let check = |text: &str, is_changed: bool| {
            let place = Place::of(&parameters.fill(text, Quoting::Text)?, project)?;
            if is_changed { place.refuse_read_only(project) } else { Ok(()) }
        };
        check(&self.path, self.operation != Operation::Copy).map_err(|problems| problems.at("path"))?;
        self.to.iter().try_for_each(|to| check(to, true)).map_err(|problems| problems.at("to"))
    }

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        self.check(cx.project(), &cx.parameters)?;
        let (project, at_path) = (cx.project(), |problems: Problems| problems.at("path"));
        let written = filled(&self.path, &cx.parameters, str::to_owned).map_err(at_path)?;
        let path = Place::of(&written, project).map_err(at_path)?;
        let found = match (self.operation, path.stat().map_err(|cause| path.cannot_read(cause))?) {
            (Operation::MakeFolder, Some(_)) if self.strict => {
                return Err(problem(codes::FOLDER_EXISTS, &path, project));
            }
            (Operation::MakeFolder, _) => {
                return path
                    .make_folder()
                    .map(|()| Outcome::default())
                    .map_err(|cause| path.cannot_write(cause).into());
            }
            (Operation::Write, Some(_)) if !self.overwrite => return Err(problem(codes::FILE_EXISTS, &path, project)),
            (Operation::Touch, Some(_)) => return Ok(Outcome::default()),
            (Operation::Write | Operation::Touch, _) => {
                place(&path, |staged| staged.write_all(self.text.as_bytes()))
                    .map_err(|cause| path.cannot_write(cause))?;
                return Ok(Outcome::default());
            }
            (_, Some(stat)) => vec![Entry { place: path.clone(), stat }],
            (_, None) => filled(&self.path, &cx.parameters, glob::Pattern::escape)
                .and_then(|pattern| matching(&pattern, project))
                .map_err(at_path)?,
        };
        let moves = self.plan(found, &path, cx)?;
        for (from, to) in &moves {
            if cx.stop.is_cancelled() {
                return Err(samovar_step::codes::stopped());
            }
            self.apply(from, to.as_ref()).map_err(|cause| to.as_ref().unwrap_or(from).cannot_write(cause))?;
        }
        Ok(Outcome { rows: moves.len() as u64, ..Outcome::default() })
    }
}

fn problem(code: &'static Code, place: &Place, project: &Project) -> Problems {
    Problem::new(code).arg("path", place.shown(project)).into()
}

/// A link to a folder is none.
fn is_folder(entry: &Entry) -> bool {
    entry.stat.is_folder && !entry.place.local().is_some_and(std::path::Path::is_symlink)
}

fn real(place: &Place) -> std::path::PathBuf {
    place.local().and_then(|path| samovar_model::real_path(path).ok()).unwrap_or_else(|| place.identity())
}

impl Files {
    /// Each file with where it goes. Whatever can be refused is refused before any is touched.
    fn plan(&self, mut found: Vec<Entry>, written: &Place, cx: &ActionContext) -> Result<Vec<(Place, Option<Place>)>> {
        let (project, mut targets) = (cx.project(), HashSet::new());
        let takes_folders = self.folders && self.operation != Operation::Copy;
        if found.iter().any(|entry| is_folder(entry) && !takes_folders && entry.place == *written) {
            let cause = format!("a copy takes files, such as {}/*", written.shown(project));
            return Err(match self.operation {
                Operation::Copy => Problem::because(samovar_model::codes::BAD_SETTING, cause).at("path").into(),
                _ => problem(codes::IS_A_FOLDER, written, project),
            });
        }
        found.retain(|entry| takes_folders || !is_folder(entry));
        if found.is_empty() && (self.strict || self.operation != Operation::Delete) {
            return Err(problem(codes::NO_FILE, written, project).at("path"));
        }
        let stat = |place: &Place| place.stat().map_err(|cause| place.cannot_read(cause));
        let destination = |to: &String| {
            let to = filled(to, &cx.parameters, str::to_owned)?;
            let place = Place::of(&to, project)?;
            Ok((to.ends_with(std::path::is_separator) || stat(&place)?.is_some_and(|stat| stat.is_folder), place))
        };
        let to = self.to.as_ref().filter(|_| self.operation != Operation::Delete).map(destination);
        let to = to.transpose().map_err(|problems: Problems| problems.at("to"))?;
        let step = |entry: Entry| {
            let (from, real_from) = (entry.place.clone(), real(&entry.place));
            let holds_all = is_folder(&entry) && (project.root.starts_with(&real_from) || from.parent().is_none());
            if self.operation != Operation::Copy && (holds_all || real_from.starts_with(project.state_folder())) {
                return Err(problem(codes::PATH_PROTECTED, &from, project));
            }
            let Some((is_into, to)) = &to else { return Ok(Some((from, None))) };
            let to = if *is_into { to.join(&from.name()) } else { to.clone() };
            match stat(&to)? {
                _ if !targets.insert(to.clone()) => Err(problem(codes::SEVERAL_TO_ONE, &to, project)),
                Some(_) if real(&to) == real_from => Err(problem(codes::PATH_PROTECTED, &to, project)),
                Some(_) if self.skip_existing => Ok(None),
                Some(_) if !self.overwrite => Err(problem(codes::FILE_EXISTS, &to, project)),
                _ => Ok(Some((from, Some(to)))),
            }
        };
        found.into_iter().map(step).filter_map(Result::transpose).collect()
    }

    fn apply(&self, from: &Place, to: Option<&Place>) -> io::Result<()> {
        let copy = |to: &Place| {
            place(to, |staged| io::copy(&mut io::BufReader::with_capacity(1 << 20, from.stream()?), staged).map(drop))?;
            from.local()
                .zip(to.local())
                .map_or(Ok(()), |(from, to)| std::fs::set_permissions(to, from.metadata()?.permissions()))
        };
        match to {
            None => from.remove(),
            Some(to) if self.operation == Operation::Copy => copy(to),
            Some(to) => match from.rename(to) {
                Err(cause) if cause.kind() == io::ErrorKind::CrossesDevices => copy(to).and_then(|()| from.remove()),
                moved => moved,
            },
        }
    }
}
