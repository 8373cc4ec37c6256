//! What transformations and jobs have in common: parameters, notes, and named things at places on a canvas.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use samovar_model::document::Document;
use samovar_model::pipeline::Pipeline;
use samovar_model::template::escaped;
use samovar_model::workflow::Workflow;
use samovar_model::{Language, Problem, Result, names};
use serde_json::{Map, Value, json};

use super::databases::servers::{Servers, Variables};
use super::fields::system;
use super::flow::Rows;
use super::values::varying;
use super::xml::{self, Asked, Xml};
use super::{graph, jobs, links};
use crate::draft::{placeholder, tidied};
use crate::{Imported, Request, Unsupported, codes};

pub const MAX_STEPS: usize = 2000;
/// It leaves room for a number.
const NAME_LENGTH: usize = 48;
/// Samovar's steps are larger.
const SCALE: i64 = 2;
const STEP_HEIGHT: i64 = 70;

/// The file that is converted, and how.
#[derive(Clone)]
pub struct Origin<'a> {
    /// Absolute.
    pub file: PathBuf,
    pub imported_folder: Option<PathBuf>,
    pub given: &'a BTreeMap<String, String>,
    pub language: Language,
    pub has_bad_rows: fn(&str) -> bool,
    /// While a sub-transformation is read for its fields: the rows that enter it, and how deep it lies.
    pub entering: Option<(Rows, usize)>,
}

/// The steps or the actions so far.
#[derive(Default)]
pub struct Canvas {
    entries: Vec<Value>,
    layout: Map<String, Value>,
    pub unsupported: Vec<Unsupported>,
    pub notes: Vec<Problem>,
    /// Further keys of the document.
    pub keys: Map<String, Value>,
    pub cron: Option<String>,
}

pub fn identifier(name: &str) -> String {
    let words = name.split(|sign: char| !sign.is_alphanumeric()).filter(|word| !word.is_empty());
    let joined = String::from_iter(Vec::from_iter(words).join("_").chars().take(NAME_LENGTH));
    if joined.starts_with(char::is_alphabetic) { joined } else { format!("step_{joined}") }
}

fn place(xml: Xml, below: usize) -> Value {
    let [x, y] = ["GUI/xloc|xloc", "GUI/yloc|yloc"]
        .map(|path| xml.number(path).ok().flatten().unwrap_or_default().clamp(-100_000, 100_000) * SCALE);
    json!({ "x": x, "y": y + STEP_HEIGHT * below as i64 })
}

impl Origin<'_> {
    pub fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    /// The settings of what stands for `xml`.
    pub fn placeholder(&self, xml: Xml, reason: &Problem) -> Value {
        let mut settings = placeholder(xml.text("type"), &reason.reason(self.language), &xml.settings());
        settings["label"] = xml.text("name").into();
        settings
    }
}

impl Canvas {
    /// All that `xml` has become, one below the other.
    pub fn draw(&mut self, xml: Xml, entries: Vec<Value>, from_row: usize) {
        for (below, entry) in entries.into_iter().enumerate() {
            self.layout.insert(entry["name"].as_str().unwrap_or_default().to_owned(), place(xml, from_row + below));
            self.entries.push(tidied(entry));
        }
    }

    pub fn refuse(&mut self, name: &str, xml: Xml, reason: Problem) {
        self.unsupported.push(Unsupported { step: name.to_owned(), kind: xml.text("type").to_owned(), reason });
    }

    pub fn note(&mut self, xml: Xml, notes: Vec<Problem>) {
        self.notes.extend(notes.into_iter().map(|note| note.arg("step", xml.text("name"))));
    }
}

/// Those of the variables that the tools set by themselves which the document needs.
fn built_in(root: Xml, text: &str, is_job: bool, origin: &Origin) -> Map<String, Value> {
    let (mut all, shown) = (Map::new(), |path: &Path| path.to_string_lossy().into_owned());
    let mut add = |name: &str, value: Option<String>, is_local: bool| {
        // What a job sets is for the transformations that it runs too.
        let is_inherited = name == "Internal.Job.Filename.Directory" && text.contains("\"run\":");
        if let Some(value) = value.filter(|_| text.contains(name) || is_inherited) {
            all.insert(name.to_owned(), json!({ "default": escaped(&value), "local": is_local }));
        }
    };
    let own = if is_job { ["Job", "Workflow"] } else { ["Transformation", "Pipeline"] };
    let folders =
        [format!("{}.Filename.Directory", own[0]), "Entry.Current.Directory".into(), "Entry.Current.Folder".into()];
    for name in
        folders
            .into_iter()
            .chain([if is_job { "Workflow.Filename.Folder" } else { "Pipeline.Filename.Directory" }.into()])
    {
        add(&format!("Internal.{name}"), Some(shown(origin.folder())), true);
    }
    for kind in own {
        add(&format!("Internal.{kind}.Name"), Some(root.text("info/name|name").to_owned()), true);
        add(&format!("Internal.{kind}.Filename.Name"), origin.file.file_name().map(|name| shown(name.as_ref())), true);
    }
    // An argument that is not given is NULL.
    let asked = root.texts("step/fields/field/type|transform/fields/field/type");
    for (_, parameter) in system::arguments().filter(|(kind, _)| asked.contains(&kind.as_str())) {
        add(&parameter, Some(String::new()), false);
    }
    add(links::REPOSITORY, Some(shown(&links::repository(root, origin))), false);
    add(links::PROJECT, links::project(origin).map(shown), false);
    add("java.io.tmpdir", Some(shown(&std::env::temp_dir())), false);
    add("user.home", std::env::home_dir().as_deref().map(shown), false);
    all
}

fn declared(root: Xml, servers: &Servers) -> impl Iterator<Item = (String, Value)> {
    let named = root.all("info/parameters/parameter|parameters/parameter").into_iter();
    named.filter(|parameter| !parameter.text("name").is_empty()).map(|parameter| {
        let default = (!servers.is_secret(parameter.text("name"))).then(|| varying(parameter.text("default_value")));
        let description = Some(parameter.text("description")).filter(|text| !text.is_empty());
        (parameter.text("name").to_owned(), json!({ "default": default, "description": description }))
    })
}

pub fn convert(text: &str, file: &Path, request: Request) -> Result<Imported> {
    let (parsed, asked) = (xml::parse(text)?, Asked::default());
    let is_job = match parsed.root_element().tag_name().name() {
        "transformation" | "pipeline" => false,
        "job" | "workflow" => true,
        _ => return Err(Problem::new(codes::NOT_IMPORTABLE).into()),
    };
    let (root, real) = (Xml::of(parsed.root_element(), &asked), |path: &Path| {
        samovar_model::real_path(path).map_err(|cause| Problem::cannot_read(path, cause))
    });
    let Request { given, language, has_bad_rows, folder, connections, .. } = request;
    let imported_folder = folder.map(real).transpose()?;
    let origin = Origin { file: real(file)?, imported_folder, given, language, has_bad_rows, entering: None };
    let mut servers = Servers::new(root, file, given, connections);
    let Canvas { entries, layout, unsupported, mut notes, keys: mut whole, cron } = if is_job {
        jobs::convert(root, &mut servers, &origin)?
    } else {
        graph::convert(root, &mut servers, &origin)?.0
    };

    let pad = |pad: Xml| {
        let mut note = place(pad, 0);
        note["text"] = pad.text("note").into();
        note
    };
    let mut parameters = Map::from_iter(declared(root, &servers));
    let used = json!([entries, parameters]).to_string();
    parameters.extend(built_in(root, &used, is_job, &origin));
    whole.extend(
        [
            ("version", json!(1)),
            ("description", json!(Some(root.text("info/description|description")).filter(|text| !text.is_empty()))),
            (if is_job { "actions" } else { "steps" }, entries.into()),
            ("layout", layout.into()),
            ("notes", root.all("notepads/notepad").into_iter().map(pad).collect()),
        ]
        .map(|(key, value)| (key.to_owned(), value)),
    );
    for (name, value) in given {
        let known = parameters.keys().find(|known| names::same(known, name)).unwrap_or(name).clone();
        let parameter = parameters.entry(known).or_insert(json!({}));
        if !servers.is_secret(name) {
            parameter["default"] = escaped(value).into();
        }
    }
    whole.insert("parameters".to_owned(), parameters.into());
    let document = match is_job {
        true => Document::Workflow(Workflow::from_value(whole.into())?),
        false => Document::Pipeline(Pipeline::from_value(whole.into())?),
    };

    let Variables { plain: mut variables, secret: secrets } = servers.variables();
    if variables.get("KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL").is_some_and(|value| value.eq_ignore_ascii_case("y")) {
        notes.push(Problem::new(codes::EMPTY_TEXT_DIFFERED));
    }
    variables.retain(|name, _| !name.starts_with("KETTLE_"));
    notes.extend(servers.take_notes());
    Ok(Imported { document, variables, secrets, cron, unsupported, notes })
}
