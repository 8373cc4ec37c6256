//! What `npm run generate` turns into the designer's types and the reference pages.

use samovar_model::{Language, Result, settings};
use samovar_step::formula::functions::{SECTIONS, overloads};
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::{catalog, commands};

pub fn reference() -> Result<Value> {
    let mut generator = SchemaSettings::draft07().into_generator();
    let commands = commands::schemas(&mut generator);
    let mut api = json!({ "title": "Commands", "type": "object", "required": commands.keys().collect::<Vec<_>>(), "properties": commands });
    api["definitions"] = generator.take_definitions(true).into();
    api["definitions"]["Problem"]["properties"]["message"] =
        json!({ "type": "string", "description": "The whole text, in English." });
    api["definitions"]["Problem"]["required"] = json!(["code", "severity", "args", "message"]);
    leave_out_unset(&mut api);

    let functions = SECTIONS.iter().map(|section| json!({ "title": section.0, "usages": overloads(section).map(|overload| overload.usage()).collect::<Vec<_>>() }));
    let step = |plugin: &samovar_import::Plugin| json!({ "names": plugin.names, "reader": plugin.reader.map(|(step, _)| step), "writer": plugin.writer.map(|(step, _)| step) });
    let plugins = Vec::from_iter(samovar_import::PLUGINS.iter().map(step));
    let kettle = Vec::from_iter(
        samovar_import::kettle_steps().map(|step| json!({ "names": step.names, "becomes": step.becomes })),
    );
    let entries = Vec::from_iter(
        samovar_import::JOB_ENTRIES.iter().map(|entry| json!({ "names": entry.names, "becomes": entry.becomes })),
    );
    let catalog = catalog::catalog(Language::En)?;
    Ok(
        json!({ "api": api, "plugins": plugins, "kettle": kettle, "entries": entries, "steps": catalog.steps, "actions": catalog.actions, "controls": catalog.controls, "functions": functions.collect::<Vec<_>>() }),
    )
}

/// An optional property is absent when unset, never null. A null in a list stays.
fn leave_out_unset(schema: &mut Value) {
    let Some(schema) = schema.as_object_mut() else { return };
    for property in schema
        .get_mut("properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(|properties| properties.values_mut())
    {
        <&mut schemars::Schema>::try_from(property).into_iter().for_each(settings::simplify);
    }
    schema.values_mut().for_each(leave_out_unset);
}
