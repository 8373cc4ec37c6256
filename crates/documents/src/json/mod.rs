//! JSON and YAML by paths, and JSON in a field.

mod extract;
mod parse;
mod path;
mod to_json;
mod yaml;

pub use parse::ParseJson;
pub use to_json::ToJson;
pub use yaml::YamlInput;
