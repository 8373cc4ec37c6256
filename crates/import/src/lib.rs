//! Other tools' jobs as ordinary documents. Whatever cannot be given the same meaning becomes a `placeholder` step,
//! which stops the document from running.

pub mod codes;
mod connections;
mod draft;
mod formulas;
mod job;
mod kettle;
mod options;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use indexmap::IndexMap;
use samovar_model::document::Document;
use samovar_model::project::Connection;
use samovar_model::{Language, Problem, Result};

pub use self::job::{Dialect, PLUGINS, Plugin};
pub use self::kettle::{CODES as KETTLE_CODES, JOB_ENTRIES, KettleStep, kettle_steps};

const MAX_MEGABYTES: u64 = 16;

const KETTLES: [&str; 4] = ["ktr", "kjb", "hpl", "hwf"];

pub struct Imported {
    pub document: Document,
    /// For the project, from the other tool's own settings.
    pub variables: IndexMap<String, String>,
    /// Those of them that may go into no file.
    pub secrets: IndexMap<String, String>,
    /// When the job starts by itself.
    pub cron: Option<String>,
    pub unsupported: Vec<Unsupported>,
    /// What was decided, and what now works otherwise.
    pub notes: Vec<Problem>,
}

#[derive(Clone)]
pub struct Unsupported {
    pub step: String,
    /// As the other tool names it.
    pub kind: String,
    pub reason: Problem,
}

pub struct Request<'a> {
    /// Values that take their parameters' places before anything is read, as in the other tools.
    pub given: &'a BTreeMap<String, String>,
    pub dialect: Option<Dialect>,
    /// That of a placeholder's reason.
    pub language: Language,
    /// The folder that is imported whole. A link into it leads to what its file becomes, and any other to the file itself.
    pub folder: Option<&'a Path>,
    /// Whether steps of a type have the port `errors`.
    pub has_bad_rows: fn(&str) -> bool,
    /// The project's. A job's own are added, each with its password in memory only.
    pub connections: &'a mut IndexMap<String, Connection>,
}

fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn has_foreign_name(file: &Path) -> bool {
    extension(file) == "json" || KETTLES.contains(&extension(file).as_str())
}

/// By its name, or by being XML: Kettle runs a file of any name.
pub fn is_foreign(file: &Path) -> bool {
    let is_xml = || {
        std::fs::File::open(file)
            .and_then(|file| start(file, 8))
            .is_ok_and(|start| start.trim_start_matches('\u{feff}').starts_with('<'))
    };
    has_foreign_name(file) || (extension(file) != "yaml" && is_xml())
}

/// Among other files, where a JSON file may be data too.
pub fn is_job(file: &Path) -> bool {
    let is_one = |start: String| start.contains("\"job\"") && start.contains("\"reader\"");
    has_foreign_name(file)
        && (extension(file) != "json"
            || std::fs::File::open(file).and_then(|file| start(file, 1 << 20)).map_or(true, is_one))
}

fn start(file: std::fs::File, bytes: u64) -> std::io::Result<String> {
    let mut start = Vec::new();
    file.take(bytes).read_to_end(&mut start)?;
    Ok(String::from_utf8_lossy(&start).into_owned())
}

fn text(file: &Path) -> Result<String> {
    let bytes = file.metadata().map_err(|cause| Problem::cannot_read(file, cause))?.len();
    if bytes > MAX_MEGABYTES << 20 {
        return Err(Problem::new(codes::JOB_TOO_LARGE).arg("limit", MAX_MEGABYTES).into());
    }
    let bytes = std::fs::read(file).map_err(|cause| Problem::cannot_read(file, cause))?;
    Ok(kettle::decoded(&bytes).ok_or_else(|| Problem::new(codes::JOB_IN_OTHER_ENCODING))?)
}

pub fn read(file: &Path, request: Request) -> Result<Imported> {
    let imported = match extension(file).as_str() {
        "json" => text(file).and_then(|text| job::convert(&text, request)),
        _ if is_foreign(file) => text(file).and_then(|text| kettle::convert(&text, file, request)),
        _ => Err(Problem::new(codes::NOT_IMPORTABLE).into()),
    };
    imported.map_err(|problems| problems.map(|problem| problem.file(file.display())))
}
