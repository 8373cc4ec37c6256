//! Every step and every problem is worded in both languages.

use std::collections::BTreeSet;

use samovar_app::App;
use serde_json::{Value, json};

use crate::harness::Sandbox;

fn catalog(language: &str) -> Value {
    let sandbox = Sandbox::new();
    let app = App::open(&sandbox.cx.project.root).unwrap();
    tokio::runtime::Builder::new_current_thread()
        .build()
        .unwrap()
        .block_on(app.call("catalog", json!({ "language": language })))
        .unwrap()
}

fn descriptions(schema: &Value) -> Vec<&str> {
    let settings = [schema, &schema["items"], &schema["additionalProperties"]].into_iter().flat_map(|schema| {
        let settings = schema["properties"].as_object().into_iter().flat_map(|settings| settings.values());
        settings.chain(schema["oneOf"].as_array().into_iter().flatten())
    });
    let below = settings.flat_map(descriptions);
    [schema["description"].as_str().unwrap()].into_iter().chain(below).collect()
}

fn is_chinese(text: &str) -> bool {
    text.chars().any(|character| ('\u{4e00}'..='\u{9fff}').contains(&character))
}

#[test]
fn every_step_action_setting_and_choice_is_described_in_both_languages() {
    for (language, chinese) in [("en", false), ("zh", true)] {
        let catalog = catalog(language);
        for step in ["steps", "actions"].into_iter().flat_map(|kind| catalog[kind].as_array().unwrap()) {
            for text in descriptions(&step["schema"]) {
                assert!(!text.is_empty() && is_chinese(text) == chinese, "{}: {text:?}", step["type"]);
            }
        }
    }
}

#[test]
fn both_wordings_of_a_problem_have_the_same_arguments() {
    let holes = |text: &Value| -> BTreeSet<String> {
        text.as_str().unwrap().split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0.to_owned())).collect()
    };
    let (english, chinese) = (catalog("en"), catalog("zh"));
    for (code, text) in english["messages"].as_object().unwrap() {
        assert!(is_chinese(chinese["messages"][code].as_str().unwrap()), "{code}");
        assert_eq!(holes(text), holes(&chinese["messages"][code]), "{code}");
    }
}
