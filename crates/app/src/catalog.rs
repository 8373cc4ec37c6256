//! The steps and the problems in one language. English comes from the code's doc comments, Chinese from `texts/zh`.

use samovar_model::controls::Controls;
use samovar_model::{Language, Result, yaml};
use samovar_step::{Inputs, StepKind};
use samovar_workflow::ActionKind;
use serde_json::Value;

use crate::steps::{codes, kinds};
use crate::views::{Catalog, Category, StepType};

/// For each step type, each action and the run controls: `.`, each setting and each choice, as [title, description].
/// A file may use the anchors of those before it.
const CHINESE: &str = concat!(
    include_str!("../texts/zh/databases.yaml"),
    include_str!("../texts/zh/files.yaml"),
    include_str!("../texts/zh/documents.yaml"),
    include_str!("../texts/zh/transforms.yaml"),
    include_str!("../texts/zh/connectors.yaml"),
    include_str!("../texts/zh/running.yaml"),
    include_str!("../texts/zh/nesting.yaml"),
);

pub fn catalog(language: Language) -> Result<Catalog> {
    let texts = language.pick(Ok(Value::Null), yaml::parse(CHINESE, "zh.yaml").map(|(texts, _)| texts))?;
    let messages = codes().map(|code| (code.id, language.pick(code.en, code.zh)));
    let mut controls = Controls::schema().clone();
    word(&mut controls, "Run controls", ".", &texts["controls"]);
    Ok(Catalog {
        controls,
        steps: kinds().iter().map(|kind| step_type(kind, &texts[kind.name])).collect(),
        actions: samovar_workflow::kinds().iter().map(|kind| action_type(kind, &texts)).collect(),
        messages: messages.collect(),
    })
}

fn step_type(kind: &StepKind, texts: &Value) -> StepType {
    entry(
        kind.name,
        kind.title,
        Category::Step(kind.category),
        kind.aliases,
        (kind.inputs, &kind.ports),
        &kind.schema,
        texts,
    )
}

/// The settings that every action has are worded once, as `action`.
fn action_type(kind: &ActionKind, texts: &Value) -> StepType {
    let both = [&texts["action"], &texts["actions"][kind.name]].into_iter().filter_map(Value::as_object).flatten();
    let (texts, inputs) = (both.map(|(path, text)| (path, text.clone())).collect(), Inputs { min: 0, max: None });
    entry(
        kind.name,
        kind.title,
        Category::Action(kind.category),
        kind.aliases,
        (inputs, kind.ports),
        &kind.schema,
        &texts,
    )
}

fn entry(
    name: &'static str,
    title: &'static str,
    category: Category,
    aliases: &[&'static str],
    (inputs, ports): (Inputs, &[&'static str]),
    schema: &Value,
    texts: &Value,
) -> StepType {
    let mut schema = schema.clone();
    word(&mut schema, title, ".", texts);
    let text = |key: &str| schema[key].as_str().unwrap_or_default().to_owned();
    let aliases = [title].into_iter().chain(aliases.iter().copied()).collect();
    StepType {
        name,
        category,
        title: text("title"),
        description: text("description"),
        aliases,
        inputs,
        ports: ports.to_vec(),
        schema,
    }
}

/// Gives `schema` and all its settings and choices a title and a description. `texts` has them by paths such as `load/append`.
fn word(schema: &mut Value, english: &str, path: &str, texts: &Value) {
    let described = schema["description"].as_str().unwrap_or_default().replace('\n', " ");
    schema["title"] = texts[path][0].as_str().unwrap_or(english).into();
    schema["description"] = texts[path][1].as_str().unwrap_or(&described).into();
    word_parts(schema, path, texts);
}

/// Those of a list's items and of a map's values go under the path of the list or the map.
fn word_parts(schema: &mut Value, path: &str, texts: &Value) {
    for key in ["items", "additionalProperties"] {
        schema.get_mut(key).into_iter().for_each(|inner| word_parts(inner, path, texts));
    }
    let below = |key: &str| if path == "." { key.to_owned() } else { format!("{path}/{key}") };
    for (key, setting) in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten() {
        word(setting, &title(key), &below(key), texts);
    }
    for choice in schema.get_mut("oneOf").and_then(Value::as_array_mut).into_iter().flatten() {
        let key = choice["const"].as_str().unwrap_or_default().to_owned();
        word(choice, &title(&key), &below(&key), texts);
    }
}

/// `null-text` as `NULL text`. A name in another style is one that users know as it is.
fn title(key: &str) -> String {
    if key.contains(char::is_uppercase) || ["loadtype", "oformat", "sortby", "desc", "noheader"].contains(&key) {
        return key.to_owned();
    }
    let words: Vec<_> = key
        .split(['-', '_'])
        .map(|word| {
            if ["null", "sql", "crlf", "ddl", "url", "json", "orc", "lzo", "csv", "cql", "uuid", "tsv", "gml", "id"]
                .contains(&word)
            {
                word.to_uppercase()
            } else {
                word.to_owned()
            }
        })
        .collect();
    let mut title = words.join(" ");
    title.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    title
}
