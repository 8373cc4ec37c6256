//! An object of a job's settings that remembers which were asked for. One that was not has no counterpart.

use std::cell::RefCell;
use std::collections::HashSet;

use samovar_model::{Problem, secrets};
use serde_json::Value;

use crate::codes;

/// The problem says why a part becomes a placeholder.
pub type Converted<T> = Result<T, Problem>;

pub struct Options<'a> {
    value: &'a Value,
    asked: RefCell<HashSet<String>>,
}

pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.iter().all(is_blank),
        Value::Object(members) => members.values().all(is_blank),
        _ => false,
    }
}

pub fn text(value: &Value) -> Option<String> {
    (!value.is_null()).then(|| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}

/// A single value is a list of one.
pub fn list(value: &Value) -> Vec<&Value> {
    value
        .as_array()
        .map_or(vec![value], |items| items.iter().collect())
        .into_iter()
        .filter(|item| !is_blank(item))
        .collect()
}

/// Without passwords and keys.
pub fn masked(name: &str, value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| masked(name, item)).collect(),
        _ if secrets::is_secret(name)
            || ["accesskey", "privatekey", "jaas", "credential", "authorization"]
                .iter()
                .any(|word| name.to_lowercase().replace(['.', '_', '-'], "").contains(word)) =>
        {
            secrets::MASK.into()
        }
        Value::Object(members) => members.iter().map(|(name, member)| (name, masked(name, member))).collect(),
        Value::String(text) => secrets::masked(text).into(),
        other => other.clone(),
    }
}

pub fn lacking(name: &str, value: &Value) -> Problem {
    let text = masked(name, value).to_string();
    Problem::new(codes::OPTION_LACKING).arg("name", name).arg("text", String::from_iter(text.chars().take(80)))
}

impl<'a> Options<'a> {
    pub fn of(value: &'a Value) -> Self {
        Self { value, asked: RefCell::default() }
    }

    /// For settings that change no row.
    pub fn ignore(&self, names: &str) {
        self.asked.borrow_mut().extend(names.split('|').map(str::to_owned));
    }

    /// The first of the `names`, with `|` between them, that is given.
    pub fn get(&self, names: &str) -> &'a Value {
        self.ignore(names);
        let mut found = names.split('|').map(|name| &self.value[name]);
        found.clone().find(|value| !is_blank(value)).or(found.next()).unwrap_or(&Value::Null)
    }

    pub fn text(&self, names: &str) -> Option<String> {
        text(self.get(names)).filter(|text| !text.is_empty())
    }

    pub fn word(&self, names: &str) -> String {
        self.text(names).unwrap_or_default().trim().to_lowercase()
    }

    pub fn flag(&self, names: &str) -> bool {
        self.word(names) == "true"
    }

    pub fn needed(&self, names: &str) -> Converted<String> {
        self.text(names)
            .ok_or_else(|| Problem::new(codes::OPTION_NEEDED).arg("name", names.split('|').next().unwrap_or(names)))
    }

    pub fn texts(&self, names: &str) -> Vec<String> {
        list(self.get(names)).into_iter().filter_map(text).collect()
    }

    pub fn number(&self, names: &str) -> Converted<Option<f64>> {
        self.text(names).map(|text| text.trim().parse().map_err(|_| self.lacking(names))).transpose()
    }

    pub fn lacking(&self, names: &str) -> Problem {
        lacking(names.split('|').find(|name| !is_blank(&self.value[name])).unwrap_or(names), self.get(names))
    }

    /// Fails for the first setting that is given, and not switched off, but was never asked for.
    pub fn finish(&self) -> Converted<()> {
        let Some(members) = self.value.as_object() else {
            return if is_blank(self.value) { Ok(()) } else { Err(lacking("…", self.value)) };
        };
        let is_left = |(name, value): &(&String, &Value)| {
            !self.asked.borrow().contains(*name) && !is_blank(value) && text(value).as_deref() != Some("false")
        };
        members.iter().find(is_left).map_or(Ok(()), |(name, value)| Err(lacking(name, value)))
    }
}
