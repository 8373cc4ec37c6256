//! Which files a step names, and the fields that it adds about them.

use samovar_model::template::escaped;
use serde_json::{Map, Value, json};

use crate::draft::{extend, on, tidied};
use crate::kettle::flow::{Flow, Rows};
use crate::kettle::values::{Field, Kind, varying};
use crate::kettle::xml::Xml;
use crate::options::{self, Converted};

/// The tags that name a field about the file, in Kettle's order, each with its detail.
pub const ABOUT_FILE: [(&str, &str); 8] = [
    ("shortFileFieldName", "name"),
    ("extensionFieldName", "extension"),
    ("pathFieldName", "folder"),
    ("sizeFieldName", "size"),
    ("hiddenFieldName", "hidden"),
    ("lastModificationTimeFieldName", "modified"),
    ("uriNameFieldName", "url"),
    ("rootUriNameFieldName", "root"),
];

/// Kettle takes either slash on any system, and reaches more kinds of stores.
pub fn path(text: &str) -> Converted<String> {
    let path = varying(text).replace("${file.separator}", "/").replace('\\', "/");
    let path = path.strip_prefix("file://").filter(|rest| !rest.starts_with('/')).unwrap_or(&path);
    let scheme = path.split_once(':').map(|(scheme, _)| scheme.to_lowercase());
    match scheme.filter(|scheme| scheme.len() > 1 && scheme.chars().all(|sign| sign.is_ascii_alphanumeric())) {
        Some(scheme) if !["file", "hdfs", "s3", "s3a", "s3n"].contains(&scheme.as_str()) => {
            Err(options::lacking("filename", &format!("{scheme}:").into()))
        }
        _ => Ok(path.to_owned()),
    }
}

fn pattern(text: &str) -> Converted<Option<String>> {
    let text = varying(text);
    if !text.contains("${") && regex::Regex::new(&text).is_err() {
        return Err(options::lacking("filemask", &text.into()));
    }
    Ok(Some(text).filter(|text| !text.is_empty()))
}

/// A step's files and folders, as `file-list` has them. Kettle has all their tags in one element, and Hop one for each.
pub fn listed(own: Xml, is_optional: impl Fn(bool) -> bool, is_deep: bool) -> Converted<Vec<Value>> {
    let mut files = Vec::new();
    for file in own.all("file|files/file") {
        let [names, rest @ ..] =
            ["name", "filemask", "exclude_filemask", "file_required", "include_subfolders"].map(|tag| file.texts(tag));
        for (index, name) in names.iter().enumerate().filter(|(_, name)| !name.trim().is_empty()) {
            let [mask, except, required, deep] =
                rest.each_ref().map(|texts| texts.get(index).copied().unwrap_or_default());
            let [is_required, has_subfolders] = [required, deep].map(|flag| flag.eq_ignore_ascii_case("y"));
            files.push(tidied(json!({
                "path": path(name)?, "names": pattern(mask)?, "except": pattern(except)?,
                "subfolders": on(is_deep || has_subfolders), "optional": on(is_optional(is_required)),
            })));
        }
    }
    Ok(files)
}

/// That of the field for a detail of a file.
pub fn kind_of(detail: &str) -> Kind {
    match detail {
        "exists" | "hidden" | "readable" | "writable" => Kind::Boolean,
        "size" | "entries" | "line-feeds" | "lines" | "row" | "number" => Kind::Integer,
        "modified" => Kind::Date,
        _ => Kind::Text,
    }
}

/// A step's settings, and the fields that it gives, as they are put together.
pub struct Reader {
    settings: Value,
    details: Map<String, Value>,
    drops_input: bool,
}

impl Reader {
    /// Of the one file that `filename` names.
    pub fn of_file(flow: &mut Flow) -> Converted<Self> {
        flow.rows.is_known = true;
        Ok(Self::new(json!({ "path": path(flow.xml.needed("filename")?)? })))
    }

    /// Of the step's list of files and folders.
    pub fn of_list(flow: &mut Flow, may_be_missing: bool, is_deep: bool) -> Converted<Self> {
        let mut files = listed(flow.xml, |is_required| may_be_missing || !is_required, is_deep)?;
        files.extend(files.is_empty().then(|| json!({ "optional": true })));
        flow.rows.is_known = true;
        Ok(Self::new(json!({ "files": files })))
    }

    /// Of the files that the field at `tag` names. `search` has the other settings for them.
    pub fn of_field(flow: &mut Flow, tag: &str, mut search: Value) -> Converted<Self> {
        flow.xml
            .ignore("files|file/name|file/filemask|file/exclude_filemask|file/file_required|file/include_subfolders");
        flow.merge()?;
        let field = flow.field(flow.xml, tag)?;
        search["field"] = escaped(&field.name).into();
        flow.rows.set(field);
        Ok(Self::new(json!({ "files": [tidied(search)] })))
    }

    fn new(settings: Value) -> Self {
        Self { settings, details: Map::new(), drops_input: false }
    }

    pub fn without_input(self, flow: &mut Flow) -> Self {
        flow.rows = Rows { port: flow.rows.port.clone(), fields: Vec::new(), is_known: true };
        Self { drops_input: true, ..self }
    }

    /// Gives the field, under the name that it gets.
    pub fn detail(&mut self, flow: &mut Flow, name: &str, detail: &str) -> Field {
        let field = flow.claim(Field::new(name, kind_of(detail)));
        self.details.insert(escaped(&field.name), detail.into());
        field
    }

    /// The one that `tag` names, if it does and is wanted.
    pub fn tagged(&mut self, flow: &mut Flow, is_wanted: bool, tag: &str, detail: &str) {
        let name = flow.xml.text(tag);
        if is_wanted && !name.is_empty() {
            self.detail(flow, name, detail);
        }
    }

    pub fn name_and_number(&mut self, flow: &mut Flow, is_by_file: bool) {
        let (has_name, has_number) = (flow.xml.flag("include"), flow.xml.flag("rownum"));
        self.tagged(flow, has_name, "include_field", "path");
        self.tagged(flow, has_number, "rownum_field", if is_by_file { "row" } else { "number" });
    }

    pub fn about_file(&mut self, flow: &mut Flow) {
        ABOUT_FILE.into_iter().for_each(|(tag, detail)| self.tagged(flow, true, tag, detail));
    }

    /// Adds the step, with its other `settings`.
    pub fn add(mut self, flow: &mut Flow, settings: Value) {
        extend(&mut self.settings, &settings);
        self.settings["details"] = self.details.into();
        if flow.rows.port.is_empty() {
            flow.add_after(&[], self.settings)
        } else {
            flow.add(self.settings)
        }
        if self.drops_input {
            flow.arrange();
        }
    }
}
