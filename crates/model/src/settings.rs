//! From a struct to its JSON Schema, and from a document's values to that struct. The schema guides
//! one walk that fills in parameters, reads `"5"` as a number where one is wanted, and finds every fault.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::parameters::Parameters;
use crate::template::Quoting;
use crate::yaml::child;
use crate::{Code, Problem, Problems, Result, codes, names};

/// The schema of `T` in the plain form that [`read`] and the designer's form know: no references,
/// no null (an unset setting is left out), and every choice as `oneOf`.
pub fn schema<T: JsonSchema>() -> Value {
    let mut settings = SchemaSettings::draft2020_12().with_transform(RecursiveTransform(simplify));
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// Drops the null that `Option` adds, and gives every choice one form.
pub fn simplify(schema: &mut schemars::Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    if let Some(Value::Array(branches)) = schema.get_mut("anyOf") {
        branches.retain(|branch| branch["type"] != "null");
        if let [Value::Object(only)] = branches.as_mut_slice() {
            for (key, value) in std::mem::take(only) {
                schema.entry(key).or_insert(value);
            }
            schema.shift_remove("anyOf");
        }
    }
    if let Some(Value::Array(kinds)) = schema.get_mut("type") {
        kinds.retain(|kind| kind != "null");
        if kinds.len() == 1 {
            schema["type"] = kinds.remove(0);
        }
    }
    if schema.get("default").is_some_and(Value::is_null) {
        schema.shift_remove("default");
    }
    if let Some(Value::Array(choices)) = schema.shift_remove("enum") {
        let choices = choices.into_iter().filter(Value::is_string).map(|choice| json!({ "const": choice }));
        schema.insert("oneOf".into(), choices.collect());
    }
    if schema.get("oneOf").is_some_and(|choices| choices[0]["const"].is_string()) {
        schema.insert("type".into(), "string".into());
    }
}

/// Reads `value` as a `T`. Without `parameters`, `${...}` stays as it is.
pub fn read<T: DeserializeOwned>(mut value: Value, schema: &Value, parameters: Option<&Parameters>) -> Result<T> {
    let mut walk = Walk { parameters, problems: Problems::default() };
    walk.value(&mut value, schema, "");
    walk.problems.or(())?;
    serde_path_to_error::deserialize(value).map_err(|error| {
        let at = error.path().iter().map(|segment| segment.to_string().replace(['[', ']'], "")).collect::<Vec<_>>();
        Problem::because(codes::BAD_SETTING, error.inner()).at(at.join("/")).into()
    })
}

struct Walk<'a> {
    parameters: Option<&'a Parameters>,
    problems: Problems,
}

impl Walk<'_> {
    fn value(&mut self, value: &mut Value, schema: &Value, at: &str) {
        if let Err(problems) = self.fill(value, schema).and_then(|()| coerce(value, schema)) {
            return self.problems.add(if at.is_empty() { problems } else { problems.at(at) });
        }
        match value {
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.value(item, &schema["items"], &child(at, index));
                }
            }
            Value::Object(map) => self.object(map, schema, at),
            _ => {}
        }
    }

    fn object(&mut self, map: &mut Map<String, Value>, schema: &Value, at: &str) {
        let none = Map::new();
        let known = schema["properties"].as_object().unwrap_or(&none);
        // In a step, `null-text: NULL` is a slip that must not pass for no setting, and `create:` asks for the defaults.
        let is_unset = |setting: &Value| {
            self.parameters.is_none() || !matches!(setting["type"].as_str(), Some("string" | "object"))
        };
        map.retain(|key, value| !(value.is_null() && known.get(key).is_some_and(is_unset)));
        for (key, value) in map.iter_mut() {
            match known.get(key).unwrap_or(&schema["additionalProperties"]) {
                Value::Bool(false) => {
                    let problem = names::unknown(codes::UNKNOWN_SETTING, key, known.keys().map(String::as_str));
                    self.problems.add(problem.at(child(at, key)));
                }
                schema => self.value(value, schema, &child(at, key)),
            }
        }
        let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        for name in required.filter(|name| !map.contains_key(*name)) {
            self.problems.add(Problem::new(codes::MISSING_SETTING).arg("name", name).at(child(at, name)));
        }
    }

    fn fill(&self, value: &mut Value, schema: &Value) -> Result<()> {
        if let (Value::String(text), Some(parameters)) = (value, self.parameters) {
            let quoting = match schema["format"].as_str() {
                // Left to the step, which knows how to keep a value apart from the text around it.
                _ if schema["x-template"] == true => return Ok(()),
                Some("formula" | "sql" | "sort-key") => Quoting::SPARK,
                _ => Quoting::Text,
            };
            *text = parameters.fill(text, quoting)?;
        }
        Ok(())
    }
}

/// Changes `value` into the kind that `schema` wants, where that loses nothing.
fn coerce(value: &mut Value, schema: &Value) -> Result<()> {
    let text = match &*value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    };
    let expected = |code: &'static Code| Problem { value: text.clone(), ..Problem::new(code) };
    let trimmed = text.as_deref().unwrap_or_default().trim();
    *value = match schema["type"].as_str() {
        Some("string") => choose(text.as_deref().ok_or_else(|| expected(codes::EXPECTED_TEXT))?, schema)?.into(),
        Some("boolean") => {
            trimmed.to_lowercase().parse::<bool>().map_err(|_| expected(codes::EXPECTED_BOOLEAN))?.into()
        }
        Some("integer") => trimmed.parse::<u64>().map_err(|_| expected(codes::EXPECTED_COUNT))?.into(),
        Some("number") => Value::Number(trimmed.parse().map_err(|_| expected(codes::EXPECTED_NUMBER))?),
        Some("array") if text.is_some() => Value::Array(vec![value.take()]),
        Some("array") if !value.is_array() => return Err(expected(codes::EXPECTED_LIST).into()),
        Some("object") if value.is_null() => json!({}),
        Some("object") if !value.is_object() => {
            let key =
                schema["properties"].as_object().and_then(|known| known.keys().next()).map_or("name", String::as_str);
            return Err(expected(codes::EXPECTED_MAP).arg("key", key).into());
        }
        _ => return Ok(()),
    };
    Ok(())
}

fn choose<'a>(text: &'a str, schema: &'a Value) -> Result<&'a str> {
    let Some(choices) = schema["oneOf"].as_array() else { return Ok(text) };
    let choices: Vec<_> = choices.iter().filter_map(|choice| choice["const"].as_str()).collect();
    Ok(choices[names::find(text, choices.iter().copied(), codes::UNKNOWN_CHOICE)?])
}
