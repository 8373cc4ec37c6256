//! The files beside a document in which Kettle and Hop keep connections and variables.

use std::io::Read;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde_json::Value;

use crate::kettle::xml;

const MAX_BYTES: u64 = 16 << 20;

/// The folder of a document.
pub struct Surroundings(pub PathBuf);

/// Java's own files are Latin-1, and many are written as UTF-8 all the same.
pub fn read(file: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    let opened = std::fs::File::open(Some(file).filter(|file| file.is_file())?).ok()?;
    opened.take(MAX_BYTES).read_to_end(&mut bytes).ok()?;
    Some(xml::decoded(&bytes).unwrap_or_else(|| bytes.iter().copied().map(char::from).collect()))
}

impl Surroundings {
    pub fn of(file: &Path) -> Self {
        Self(std::path::absolute(file).ok().and_then(|file| Some(file.parent()?.to_owned())).unwrap_or_default())
    }

    /// The nearest file of that name: in the folder or one above, or in the `.kettle` of one of those or of a home.
    pub fn find(&self, name: &str) -> Option<PathBuf> {
        let above = self.0.ancestors().flat_map(|folder| [folder.to_owned(), folder.join(".kettle")]);
        let homes = std::env::var_os("KETTLE_HOME").map(PathBuf::from).into_iter().chain(std::env::home_dir());
        let folders = above.chain(homes.map(|home| home.join(".kettle")));
        folders.map(|folder| folder.join(name)).find(|file| file.is_file())
    }

    /// As Kettle does, it goes on without a line that is malformed.
    pub fn properties(&self, name: &str) -> IndexMap<String, String> {
        let text = self.find(name).and_then(|file| read(&file)).unwrap_or_default();
        let lines = java_properties::PropertiesIter::new_with_encoding(text.as_bytes(), encoding_rs::UTF_8);
        let pair = |line: java_properties::Line| match line.consume_content() {
            java_properties::LineContent::KVPair(key, value) => Some((key, value)),
            java_properties::LineContent::Comment(_) => None,
        };
        lines.flatten().filter_map(pair).collect()
    }

    pub fn json(&self, name: &str) -> Option<Value> {
        serde_json::from_str(&read(&self.find(name)?)?).ok()
    }

    /// Those of `kettle.properties`, and of Hop's project.
    pub fn variables(&self) -> IndexMap<String, String> {
        let project = self.json("project-config.json").unwrap_or_default();
        let of_hop = project["config"]["variables"].as_array().into_iter().flatten();
        let of_hop = of_hop.filter_map(|entry| Some((entry["name"].as_str()?.into(), entry["value"].as_str()?.into())));
        self.properties("kettle.properties").into_iter().chain(of_hop).collect()
    }
}
