//! The file that a step or an entry runs.

use std::path::{Component, Path, PathBuf};

use samovar_model::template::escaped;
use samovar_model::{Problem, pipeline, workflow};
use serde_json::{Map, Value};

use super::file::Origin;
use super::values::varying;
use super::xml::Xml;
use crate::codes;
use crate::options::Converted;

/// The parameter for the folder that a repository's paths start from.
pub const REPOSITORY: &str = "Repository.Folder";
pub const PROJECT: &str = "PROJECT_HOME";

pub struct Link {
    /// The setting `run`.
    pub run: String,
    /// The original and its text, if its path is known before a run.
    pub file: Option<(PathBuf, String)>,
    pub notes: Vec<Problem>,
}

pub fn project<'a>(origin: &'a Origin) -> Option<&'a Path> {
    origin.folder().ancestors().find(|folder| folder.join("project-config.json").is_file())
}

/// A file says where in its repository it lies, and so do the folders that it names.
pub fn repository(root: Xml, origin: &Origin) -> PathBuf {
    let named = root.texts("info/directory|directory|entries/entry/directory|step/directory_path");
    let mut folders = named.iter().filter_map(|named| named.strip_prefix('/')).filter(|named| !named.is_empty());
    let marked = folders.find_map(|named| origin.folder().ancestors().find(|above| above.join(named).is_dir()));
    let described = origin.folder().ancestors().find(|above| above.join(".meta").is_dir());
    described.or(marked).unwrap_or(origin.folder()).to_owned()
}

/// Without `.` and `..`, which a folder that is missing or varies would keep the system from resolving.
fn plain(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, part| {
        match part {
            Component::ParentDir if plain.file_name().is_some_and(|name| !name.to_string_lossy().contains("${")) => {
                plain.pop();
            }
            Component::CurDir => {}
            part => plain.push(part),
        }
        plain
    })
}

impl Link {
    /// `root` is the element of the whole file.
    pub fn of(xml: Xml, root: Xml, is_job: bool, origin: &Origin) -> Converted<Self> {
        const NAME: &str = "transname|trans_name|jobname|job_name";
        xml.ignore("trans_object_id|job_object_id");
        let (method, folder, name) =
            (xml.word("specification_method"), xml.text("directory|directory_path"), xml.text(NAME));
        let is_file = name.is_empty() || (method != "rep_name" && !xml.text("filename").is_empty());
        let has_suffix = |path: &str| path.rsplit(['/', '}']).next().is_some_and(|name| name.contains('.'));
        let mut written = match is_file {
            true => xml.needed("filename")?.to_owned(),
            _ if folder.starts_with("${Internal.") => format!("{folder}/{name}"),
            _ => format!("${{{REPOSITORY}}}/{}/{name}", folder.trim_matches('/')),
        };
        xml.ignore("filename");
        written = varying(written.trim().trim_start_matches("file://")).replace('\\', "/").replace("//", "/");
        if !crate::has_foreign_name(Path::new(&written))
            && !(is_file && (written.ends_with('}') || has_suffix(&written)))
        {
            written += if is_job { ".kjb" } else { ".ktr" };
        }

        let (first, rest) = written.split_once('/').unwrap_or((&written, ""));
        let start = match first.strip_prefix("${").and_then(|name| name.strip_suffix('}')) {
            Some(REPOSITORY) => Some(repository(root, origin)),
            Some(PROJECT) => project(origin).map(Path::to_owned),
            Some(name)
                if name.starts_with("Internal.") && (name.contains(".Filename.") || name.contains(".Current.")) =>
            {
                Some(origin.folder().to_owned())
            }
            Some(_) => None,
            None if first.contains("${") => None,
            None => Some(origin.folder().join(if first.is_empty() { "/" } else { first })),
        };
        let Some(path) = start.map(|start| plain(&start.join(rest))) else {
            return Ok(Self { run: written, file: None, notes: Vec::new() });
        };
        let (is_fixed, text) = (!rest.contains("${"), crate::text(&path).ok());
        let inside = origin.imported_folder.as_ref().and_then(|folder| path.strip_prefix(folder).ok());
        let note = match (&text, inside) {
            (None, _) => is_fixed.then_some(codes::LINK_NOT_FOUND),
            (_, inside) => inside.is_none().then_some(codes::LINK_TO_ORIGINAL),
        };
        let run = match inside.filter(|inside| crate::has_foreign_name(inside)) {
            Some(inside) => {
                inside.with_extension("").to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
                    + if is_job { workflow::SUFFIX } else { pipeline::SUFFIX }
            }
            None if written.starts_with("${") => written.clone(),
            None => path.to_string_lossy().into_owned(),
        };
        let notes = Vec::from_iter(note.map(|code| Problem::new(code).arg("path", path.display())));
        Ok(Self { run, file: text.map(|text| (path, text)), notes })
    }

    /// Whether the file may have `text` in it.
    pub fn may_hold(&self, text: &str) -> bool {
        self.file.as_ref().is_none_or(|(_, whole)| whole.contains(text))
    }

    /// As a setting. A value that is empty leaves the default, and one that is never used would be refused.
    pub fn parameters<'a>(&mut self, given: impl Iterator<Item = (&'a str, String)>) -> Map<String, Value> {
        let given = given.filter(|(name, value)| !name.is_empty() && !value.is_empty());
        let (used, unused): (Vec<_>, Vec<_>) = given.partition(|(name, _)| self.may_hold(name));
        self.notes.extend(unused.iter().map(|(name, _)| Problem::new(codes::PARAMETER_NOT_PASSED).arg("name", name)));
        used.into_iter().map(|(name, value)| (escaped(name), value.into())).collect()
    }
}
