//! The JSON Schema of each kind of YAML file, for text editors. It is as lenient as `settings::read`, since a valid
//! file must not be underlined.

use samovar_model::pipeline::Pipeline;
use samovar_model::workflow::Workflow;
use samovar_model::{Language, Result, settings};
use serde_json::{Value, json};

use crate::catalog::catalog;
use crate::views::StepType;

pub fn pipeline(language: Language) -> Result<Value> {
    let (catalog, mut schema) = (catalog(language)?, settings::schema::<Pipeline>());
    for (key, control) in catalog.controls["properties"].as_object().into_iter().flatten() {
        schema["properties"][key] = control.clone();
    }
    Ok(with_entries(schema, "steps", &catalog.steps))
}

pub fn workflow(language: Language) -> Result<Value> {
    Ok(with_entries(settings::schema::<Workflow>(), "actions", &catalog(language)?.actions))
}

pub fn project() -> Value {
    finished(samovar_model::project::schema())
}

fn finished(mut schema: Value) -> Value {
    loosen(&mut schema);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema
}

/// Each entry of the list has the settings of its `type`, beside the keys that all have.
fn with_entries(schema: Value, list: &str, kinds: &[StepType]) -> Value {
    let mut schema = finished(schema);
    let entry = &mut schema["properties"][list]["items"];
    let shared = Vec::from_iter(entry["properties"].as_object().into_iter().flat_map(|keys| keys.keys().cloned()));
    let case = |kind: &StepType| {
        let mut settings = kind.schema.clone();
        loosen(&mut settings);
        shared.iter().for_each(|key| settings["properties"][key] = true.into());
        json!({ "if": { "required": ["type"], "properties": { "type": { "const": kind.name } } }, "then": settings })
    };
    let choice = |kind: &StepType| json!({ "const": kind.name, "title": kind.title, "description": kind.description });
    entry["properties"]["type"] = json!({ "oneOf": Vec::from_iter(kinds.iter().map(choice)) });
    entry["allOf"] = kinds.iter().map(case).collect();
    schema
}

/// Text may stand for any single value, as `${name}` does, and one value for a list.
fn loosen(schema: &mut Value) {
    let Some(schema) = schema.as_object_mut() else { return };
    for (key, inner) in schema.iter_mut() {
        match key.as_str() {
            "items" | "additionalProperties" => loosen(inner),
            "properties" => inner.as_object_mut().into_iter().flat_map(|all| all.values_mut()).for_each(loosen),
            _ => {}
        }
    }
    // Ours name widgets, which an editor would take for standard formats.
    schema.shift_remove("format");
    let kinds = match schema.get("type").and_then(Value::as_str) {
        Some("string") => json!(["string", "number", "boolean"]),
        Some("array") => json!(["array", "string", "number", "boolean"]),
        Some("object") => json!(["object", "null"]),
        Some(kind) => json!([kind, "string"]),
        None => return,
    };
    schema.insert("type".into(), kinds);
    if let Some(Value::Array(choices)) = schema.get_mut("oneOf") {
        choices.push(json!({ "type": "string", "pattern": "\\$\\{" }));
    }
}
