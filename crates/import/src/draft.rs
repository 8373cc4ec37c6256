//! A pipeline that is being put together, step after step.

use samovar_model::document::Document;
use samovar_model::names::Unique;
use samovar_model::pipeline::Pipeline;
use samovar_model::template::escaped;
use samovar_model::{Language, Problem, Result};
use serde_json::{Map, Value, json};

use crate::options::{self, Converted};
use crate::{Imported, Unsupported};

const STEP_WIDTH: usize = 220;
const STEP_HEIGHT: usize = 110;

#[derive(Clone, Default)]
pub struct Draft {
    steps: Vec<Value>,
    /// The steps whose rows the next one takes.
    ends: Vec<String>,
    layout: Map<String, Value>,
    column: usize,
    language: Language,
    pub controls: Map<String, Value>,
    notes: Vec<Problem>,
    unsupported: Vec<Unsupported>,
}

/// With its name, type and inputs first, and without the settings that are null or empty.
pub fn tidied(step: Value) -> Value {
    // `create: {}` and `null-text: ""` say something.
    let is_set =
        |key: &str, value: &Value| !value.is_null() && *value != json!([]) && (key == "create" || *value != json!({}));
    let mut settings = Vec::from_iter(step.as_object().into_iter().flatten().filter(|(key, value)| is_set(key, value)));
    settings
        .sort_by_key(|(key, _)| ["name", "type", "from", "after"].iter().position(|first| first == key).unwrap_or(4));
    settings.into_iter().map(|(key, value)| (key.clone(), value.clone())).collect()
}

/// For a setting that is left out where it is off.
pub fn on(is_on: bool) -> Option<bool> {
    is_on.then_some(true)
}

/// Gives `settings` each of `more`.
pub fn extend(settings: &mut Value, more: &Value) {
    more.as_object().into_iter().flatten().for_each(|(key, value)| settings[key] = value.clone());
}

pub fn placeholder(kind: &str, reason: &str, settings: &str) -> Value {
    let [kind, reason, settings] = [kind, reason, settings].map(escaped);
    json!({ "type": samovar_model::placeholder::TYPE, "original": kind, "reason": reason, "settings": settings })
}

impl Draft {
    pub fn new(language: Language) -> Self {
        Self { language, ..Self::default() }
    }

    fn push(&mut self, name: &str, mut settings: Value, from: Vec<String>) {
        let name = Unique::after(self.layout.keys().map(String::as_str)).take(name);
        (settings["name"], settings["from"]) =
            (json!(name), if let [only] = from.as_slice() { json!(only) } else { json!(from) });
        self.layout.insert(name.clone(), json!({ "x": STEP_WIDTH * self.column, "y": STEP_HEIGHT * self.ends.len() }));
        self.steps.push(tidied(settings));
        self.ends.push(name);
    }

    /// One of the inputs, which come before all else. A null setting is an unset one.
    pub fn input(&mut self, settings: Value) {
        self.push("reader", settings, Vec::new());
    }

    /// After the step before, or after all the inputs, one after another.
    pub fn then(&mut self, name: &str, settings: Value) {
        if self.ends.len() > 1 && settings["type"] != "union" {
            self.then("all", json!({ "type": "union", "mapping": "by-position" }));
        }
        self.column += usize::from(!self.ends.is_empty());
        let from = std::mem::take(&mut self.ends);
        self.push(name, settings, from);
    }

    pub fn note(&mut self, note: Problem) {
        self.notes.push(note.warning());
    }

    /// Adds all that `convert` adds, or else a placeholder with the `original` settings.
    pub fn attempt(
        &mut self,
        name: &str,
        kind: &str,
        original: &Value,
        convert: impl FnOnce(&mut Self) -> Converted<()>,
    ) {
        let mut tried = self.clone();
        let Err(reason) = convert(&mut tried) else { return *self = tried };
        let (settings, worded) = (format!("{:#}", options::masked("", original)), reason.reason(self.language));
        self.then(name, placeholder(kind, &worded, &settings));
        self.unsupported.push(Unsupported { step: self.ends.concat(), kind: kind.to_owned(), reason });
    }

    pub fn finish(mut self) -> Result<Imported> {
        self.controls.extend(
            [("version", json!(1)), ("steps", self.steps.into()), ("layout", self.layout.into())]
                .map(|(key, value)| (key.to_owned(), value)),
        );
        Ok(Imported {
            document: Document::Pipeline(Pipeline::from_value(self.controls.into())?),
            variables: Default::default(),
            secrets: Default::default(),
            cron: None,
            unsupported: self.unsupported,
            notes: self.notes,
        })
    }
}
