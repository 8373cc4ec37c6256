//! Changes to `samovar.yaml`.

use indexmap::IndexMap;
use samovar_model::project::{self, Project};
use samovar_model::{Problem, Result, names, yaml};
use serde_json::{Value, json};

use crate::{codes, documents};

pub fn word(name: &str) -> Result<&str> {
    let is_plain = names::is_word(&name.replace(['-', '.', ' '], "_")) && name.trim() == name;
    if is_plain { Ok(name) } else { Err(Problem::new(codes::BAD_NAME).value(name).at("name").into()) }
}

/// Puts `value` under `name`, in the place of the entry `replaces`.
pub fn put<T>(all: &mut IndexMap<String, T>, name: &str, replaces: Option<&str>, value: T) -> Result<()> {
    let (name, place) = (word(name)?, replaces.and_then(|old| all.shift_remove_full(old)).map(|(place, ..)| place));
    all.shift_insert(place.unwrap_or(all.len()), name.to_owned(), value);
    Ok(())
}

/// Rewrites only the keys that have changed, so that the comments elsewhere stay.
pub fn write(project: &Project) -> Result<()> {
    let path = project.root.join(project::FILE);
    let mut text = match std::fs::read_to_string(&path) {
        Err(_) if !path.exists() => yaml::write(&json!({ "version": 1, "time-zone": project.zone.name() }))?,
        text => text.map_err(|cause| Problem::cannot_read(&path, cause))?,
    };
    let read =
        |text: &str| yaml::parse(text, project::FILE).map(|(value, _)| value.as_object().cloned().unwrap_or_default());
    let mut whole = read(&text)?;
    let values = [
        ("variables", json!(project.variables)),
        ("connections", json!(project.connections)),
        ("environments", json!(project.environments)),
        ("schedules", json!(project.schedules)),
        ("default-environment", json!(project.default_environment)),
    ];
    for (key, value) in values {
        let value = Some(value).filter(|value| !value.is_null() && *value != json!({}));
        if whole.get(key) == value.as_ref() {
            continue;
        }
        text = with_block(
            &text,
            key,
            &value.as_ref().map_or(Ok(String::new()), |value| yaml::write(&json!({ key: value })))?,
        );
        match value {
            Some(value) => whole.insert(key.to_owned(), value),
            None => whole.shift_remove(key),
        };
    }
    if read(&text).ok().as_ref() != Some(&whole) {
        text = yaml::write(&Value::Object(whole))?;
    }
    documents::replace(&path, &text, false).map_err(|cause| Problem::cannot_write(&path, cause).into())
}

/// `text` with `block` in the place of a top-level key's lines, or else after them all.
fn with_block(text: &str, key: &str, block: &str) -> String {
    let mut lines: Vec<_> = text.lines().collect();
    let start = lines
        .iter()
        .position(|line| line.strip_prefix(key).is_some_and(|rest| rest.starts_with(':')))
        .unwrap_or(lines.len());
    let length =
        lines.iter().skip(start + 1).take_while(|line| line.is_empty() || line.starts_with([' ', '\t'])).count();
    lines.splice(start..lines.len().min(start + 1 + length), block.lines());
    lines.join("\n") + "\n"
}
